//! Reading a target's saved values, with what a person or a test has changed about them.

use serde_json::Value as Json;

use super::source::Node;
use capgen_core::__internals::{
    Bytes, Catalog, Changes, Condition, Form, Level, Operator, Origin, Part, Property, PropertyId,
    Read, TargetEvidence, TargetReport, Value, Version, VersionReading, nearest, paste::Reader,
};

pub(super) struct Editor<'a> {
    pub catalog: &'static Catalog,
    pub level: &'static Level,
    pub node: &'a mut Node,
    /// What knows the spelling of the printed values.
    pub reader: Option<&'static Reader>,
}

impl Editor<'_> {
    /// A name that the catalog lacks may be a later release's, and is passed over.
    pub fn read(
        &mut self,
        target: Option<&TargetReport>,
        evidence: &TargetEvidence,
    ) -> Result<(), String> {
        let (scope, mut edited, mut printed) = (self.level.scope, Vec::new(), Vec::new());
        for property in self.catalog.all_properties().filter(|property| property.scope == scope) {
            let listed = target.and_then(|target| target.properties.get(property.name()));
            match (listed.or(evidence.unlisted.get(property.name())), &property.origin) {
                (None, Origin::Derived(..)) => {
                    printed.extend(self.printed(property, evidence).map(|json| (property, json)));
                }
                // What can't be read stays unanswered.
                (None, _) => {
                    if let Some(json) = self.printed(property, evidence) {
                        _ = self.store(property, &json);
                    }
                }
                (Some(json), Origin::Derived(..)) => edited.push((property, json)),
                (Some(json), _) => self.store(property, json)?,
            }
        }
        for (property, json) in printed {
            _ = self.assign(property, &json);
        }
        // Unedited derived properties are worked out again, so that they follow edits of their
        // sources.
        let has_no_sources =
            |property: &Property| property.cases().is_some_and(|cases| cases.is_empty());
        edited.retain(|(property, json)| {
            has_no_sources(property) || evidence.derived.get(property.name()) != Some(json)
        });
        edited.retain(|(property, _)| !self.is_a_name(*property));
        edited.into_iter().try_for_each(|(property, json)| self.assign(property, json))?;
        if let Some(target) = target {
            self.settle_name(target, evidence);
            self.settle_version(target);
        }
        Ok(())
    }

    /// Whether a property is what this call of the target's level reads.
    fn is_read_by(&self, property: Property, call: Option<&Read>) -> bool {
        let Some((own, id)) = property.query() else { return false };
        let key = |read: &Read, id| (std::ptr::from_ref(read.call), id, read.part);
        property.scope == self.level.scope
            && call.is_some_and(|call| key(call, call.id) == key(own, id))
    }

    fn is_a_name(&self, property: Property) -> bool {
        (property.name() == "name" && property.scope == self.level.scope)
            || self.is_read_by(property, self.level.name)
    }

    /// A report has the name in several places, and an edit of any one counts for all.
    fn settle_name(&mut self, target: &TargetReport, evidence: &TargetEvidence) {
        let properties = self.catalog.all_properties().filter(|known| self.is_a_name(*known));
        let saved = properties.filter_map(|known| target.properties.get(known.name())?.as_str());
        let original = evidence.derived.get("name").and_then(Json::as_str);
        let mut names = [target.name.as_str()].into_iter().chain(saved);
        let name = names.find(|name| Some(*name) != original).unwrap_or(&target.name);
        // A name that a tool has cut short is only for show.
        if !name.is_empty() && !evidence.faults.contains_key("name") {
            self.rename(name);
        }
    }

    fn rename(&mut self, name: &str) {
        self.node.name = Some(name.to_owned());
        for property in self.catalog.all_properties() {
            let is_worked_out = property.cases().is_some_and(|cases| !cases.is_empty());
            if self.is_a_name(property) && !(is_worked_out && self.level.name.is_some()) {
                self.node.values.insert(property.name(), Value::Text(name.to_owned()));
            }
        }
    }

    /// The version follows an edit of the text that it was read from.
    fn settle_version(&mut self, target: &TargetReport) {
        let (call, mut properties) = (self.level.version.first(), self.catalog.all_properties());
        let source = properties.find(|property| self.is_read_by(*property, call.copied()));
        let text = source.and_then(|source| target.properties.get(source.name())?.as_str());
        if let Some((text, original)) = text.zip(target.version_text.as_deref())
            && text != original
        {
            self.node.version = Some(VersionReading::of_text(text.to_owned(), self.level));
        }
    }

    pub fn change(&mut self, changes: &Changes) -> Result<(), String> {
        for (name, json) in &changes.set {
            self.assign(self.own_property(name)?, json)?;
        }
        for (name, revision) in &changes.advertise {
            let revision = revision.as_deref().map(str::parse::<Version>).transpose();
            self.list(name, revision.map_err(|error| error.to_string())?)?;
            let functions = self
                .catalog
                .extension(name)
                .into_iter()
                .flat_map(|extension| extension.functions());
            self.node.edited_symbols.extend(functions.map(|function| (function.name(), true)));
        }
        changes.remove.iter().try_for_each(|name| self.remove(name))
    }

    fn own_property(&self, name: &str) -> Result<Property, String> {
        let mut known = self.catalog.all_properties().map(|property| property.name());
        match (self.catalog.property(name), nearest(name, &mut known)) {
            (Some(property), _) if property.scope == self.level.scope => Ok(property),
            (Some(property), _) => Err(format!("`{name}` is a property of a {}", property.scope)),
            (_, Some(meant)) => {
                Err(format!("no property is named `{name}`; did you mean `{meant}`?"))
            }
            _ => Err(format!("no property is named `{name}`")),
        }
    }

    fn store(&mut self, property: Property, json: &Json) -> Result<(), String> {
        let value = Value::from_json(property.form(), json).ok_or_else(|| {
            format!("`{}` must be {}, and is {json}", property.name(), property.form().in_json())
        })?;
        if !fits(property, &value) {
            return Err(format!("`{}` is {json}, which does not fit its type", property.name()));
        }
        self.node.values.insert(property.name(), value);
        Ok(())
    }

    /// What a tool has printed for a property, under any of its query's names, as a report has it.
    fn printed(&self, property: Property, evidence: &TargetEvidence) -> Option<Json> {
        let query = |property: Property| {
            let (read, id) = property.query().filter(|(_, id)| *id != 0)?;
            Some((property.scope, std::ptr::from_ref(read.call), id, read.part))
        };
        let own = query(property).filter(|_| !evidence.printed.is_empty());
        let others = own.iter().flat_map(|_| self.catalog.all_properties());
        let names = [property].into_iter().chain(others.filter(|other| query(*other) == own));
        let texts = names.filter_map(|namesake| evidence.printed.get(namesake.name()));
        let may_be_cut = evidence.cut_off.contains_key(property.name());
        let texts = texts.filter(|text| !(may_be_cut && self.ends_within_a_name(text)));
        let form = property.form();
        let mut readings = texts.flat_map(|text| {
            let by_the_tool = self.reader.and_then(|reader| (reader.value)(form, text));
            [by_the_tool, Some(text.as_str().into()), text.parse().ok()].into_iter().flatten()
        });
        readings
            .find(|json| Value::from_json(form, json).is_some_and(|value| fits(property, &value)))
    }

    /// Whether the last word of a list is no known name, and is the start of one.
    fn ends_within_a_name(&self, list: &str) -> bool {
        let Some(last) = list.split_whitespace().next_back() else { return false };
        let known = self.catalog.names();
        !known.contains(&last) && known.iter().any(|name| name.starts_with(last))
    }

    /// Sets a property, and those that it is plainly made of, so that a program sees one machine
    /// by either name.
    pub fn assign(&mut self, property: Property, json: &Json) -> Result<(), String> {
        self.store(property, json)?;
        let value = self.node.values[property.name()].clone();
        if self.is_a_name(property) {
            self.rename(&value.to_string());
        }
        let Some(cases) = property.cases() else { return Ok(()) };
        let numbers = match &value {
            Value::Version(version) => {
                version.numbers().iter().map(|&number| number.into()).collect()
            }
            _ => vec![json.clone()],
        };
        // A source of another type keeps what it had.
        let mut follow = |source: PropertyId, json: &Json| {
            let source = property.at(source);
            if !self.is_a_name(source) {
                let _ = self.store(source, json);
            }
        };
        let catalog = property.catalog;
        for case in cases.row {
            match (&catalog[case.when], &catalog[case.parts]) {
                (&[Condition::Compare(source, operator, word)], &[Part::Number(number)])
                    if value.integer() == Some(catalog[number].into()) =>
                {
                    let word = catalog.text(word);
                    match operator {
                        Operator::Has => follow(source, &Json::from([word])),
                        Operator::Equal => follow(source, &Json::from(word)),
                        _ => {}
                    }
                }
                ([], &[Part::Value(source)]) => follow(source, json),
                ([], parts) if parts.len() == numbers.len() => {
                    for (part, number) in parts.iter().zip(&numbers) {
                        if let Part::Value(source) = *part {
                            follow(source, number);
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Says that the target advertises nothing, unless it is known to advertise something.
    pub fn start_list(&mut self) {
        if let Some(list) = self.level.advertised.first().map(|&list| self.catalog.at(list)) {
            self.node.values.entry(list.name()).or_insert_with(|| empty(list));
        }
    }

    /// Adds a name to the target's first list, and its revision to each list of those.
    pub fn list(&mut self, name: &str, revision: Option<Version>) -> Result<(), String> {
        self.unlist(name);
        let with_revisions = self.level.revisions.iter().filter(|_| revision.is_some());
        let mut lists =
            Vec::from_iter(self.level.advertised.first().into_iter().chain(with_revisions));
        lists.dedup();
        for list in lists.into_iter().map(|&list| self.catalog.at(list)) {
            match (self.node.values.entry(list.name()).or_insert_with(|| empty(list)), list.form())
            {
                (Value::List(items), Form::List { item, .. }) => {
                    items.push(entry(item, name, revision))
                }
                (Value::Text(text), _) => *text = format!("{text} {name}").trim_start().to_owned(),
                _ => return Err(format!("`{}` is no list of names", list.name())),
            }
        }
        Ok(())
    }

    /// Whether the name was in any list.
    fn unlist(&mut self, name: &str) -> bool {
        let mut was_listed = false;
        let mut is_another = |other: Option<&str>| {
            was_listed |= other == Some(name);
            other != Some(name)
        };
        let separates = |c: char| c == ' ' || self.level.separators.contains(c);
        for &list in self.level.advertised.iter().chain(self.level.revisions) {
            match self.node.values.get_mut(self.catalog.at(list).name()) {
                Some(Value::List(items)) => items.retain(|item| is_another(item.label().text())),
                Some(Value::Text(text)) => {
                    let words = text.split_inclusive(separates);
                    *text = words
                        .filter(|word| is_another(Some(word.trim_end_matches(separates))))
                        .collect();
                }
                _ => {}
            }
        }
        was_listed
    }

    fn remove(&mut self, name: &str) -> Result<(), String> {
        let function = self.catalog.all_extensions().find_map(|extension| extension.function(name));
        self.node.edited_symbols.extend(function.map(|function| (function.name(), false)));
        match self.unlist(name) || function.is_some() {
            true => Ok(()),
            false => Err(format!(
                "`{name}` is no function and is not advertised, so it can't be removed"
            )),
        }
    }
}

fn fits(property: Property, value: &Value) -> bool {
    let bytes = match (property.query(), property.form()) {
        (Some((read, _)), _) => read.part.map(|part| part.size).or(read.whole),
        // The portable counts have 32 bits.
        (None, Form::Unsigned) if property.is_portable => Some(Bytes::fixed(4)),
        _ => None,
    };
    property.form().can_hold(value, bytes)
}

fn empty(list: Property) -> Value {
    if list.form().is_text() { Value::Text(String::new()) } else { Value::List(Vec::new()) }
}

/// A member of a list of names. Drivers write 0 for a revision that they don't know.
fn entry(form: &Form, name: &str, revision: Option<Version>) -> Value {
    let revision = revision.unwrap_or(Version::of([0]));
    match form {
        Form::Record(fields) => Value::Record(
            fields
                .iter()
                .map(|field| (field.name, entry(field.form, name, Some(revision))))
                .collect(),
        ),
        Form::Signed | Form::Unsigned => Value::Integer(revision.major().into()),
        Form::PackedVersion { .. } | Form::Version(_) => Value::Version(revision),
        _ => Value::Text(name.to_owned()),
    }
}
