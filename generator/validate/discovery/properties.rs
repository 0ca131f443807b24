//! Where each property's value comes from.

use std::ops::Range;

use capgen_capabilities::__private::{Bytes, Form, Reach, Read};
use indexmap::IndexMap;
use toml::Spanned;

use super::kinds::is_void;
use super::objects::takes_handle;
use super::planner::{Asker, Planner};
use super::portable::{PORTABLE, Portable};
use super::replies::Reply;
use crate::describe::discovery::{Question, Reading};
use crate::describe::schema::{Api, Attribute, Text};
use crate::describe::values::{Literal, TextOr};
use crate::error::{Error, Result};
use crate::facts::{Scope, Type};
use crate::leak;
use crate::model::{Case, KeyType, Object, Origin, Part, Property};
use crate::rust::names;
use crate::validate::patterns::{Names, is_pattern};

/// Each property's keys. A pattern stands for constants, and a later entry adds to an earlier one.
pub fn written(api: &Api, constants: &Names<'_>) -> Result<IndexMap<Text, Question>> {
    let mut properties = IndexMap::<Text, Question>::new();
    let of_targets = api.properties.iter().map(|entry| (entry, None));
    let of_objects = api.objects.iter().flat_map(|(name, object)| {
        let name = leak::text(name.get_ref());
        object.properties.iter().map(move |entry| (entry, Some(name)))
    });
    for ((key, entry), object) in of_targets.chain(of_objects) {
        let question = match entry.get_ref() {
            TextOr::Table(question) => (**question).clone(),
            TextOr::Text(ty) => {
                Question { ty: Some(Spanned::new(entry.span(), ty.clone())), ..Question::default() }
            }
        };
        let names = if is_pattern(key.get_ref()) {
            constants.matching(key)?
        } else {
            vec![key.get_ref().as_str()]
        };
        for name in names {
            let earlier = properties.entry(Spanned::new(key.span(), name.to_owned()));
            let earlier = earlier.or_insert_with(|| Question { object, ..Question::default() });
            if earlier.object != object {
                let message = format!("`{name}` is a property of another target or object too");
                return Err(Error::at(key.span(), message));
            }
            *earlier = question.clone().over(std::mem::take(earlier));
        }
    }
    properties.retain(|_, question| question.skip != Some(true));
    Ok(properties)
}

/// The name of the property that an extension's `answers` is.
pub fn answer_of(extension: &str) -> String {
    format!("{extension}.answers")
}

impl Planner<'_> {
    pub fn add_properties(&mut self) -> Result<()> {
        let written = written(self.api, &self.constants)?;
        for (name, question) in written.iter().filter(|(_, question)| !question.is_derived()) {
            self.add_read(name, question)?;
        }
        for name in written.keys() {
            self.add_derived(name, &written, &mut Vec::new())?;
        }
        for (scope, target) in &self.api.targets {
            if let Some(query) = &target.query {
                self.add_attribute_query(*scope.get_ref(), query)?;
            }
        }
        for (name, extension) in &self.api.extensions {
            extension.attributes.iter().try_for_each(|attribute| self.add_attribute(attribute))?;
            if let Some(source) = &extension.answers
                && let TextOr::Table(question) = source.get_ref()
            {
                let scope = extension.scope.as_ref().map(|scope| *scope.get_ref());
                self.add_answer(name, scope, Spanned::new(source.span(), (**question).clone()))?;
            }
        }
        Ok(())
    }

    /// An extension's `answers`: a call that returns true, or else one whose status is a success.
    fn add_answer(
        &mut self,
        extension: &Text,
        scope: Option<Scope>,
        mut question: Spanned<Question>,
    ) -> Result<()> {
        let asker = match self.discovery.judge_of(extension.get_ref()) {
            Some((object, _)) => self.object_asker(object),
            None => self.asker(scope.unwrap_or(self.discovery.narrowest())),
        };
        self.require_level(asker.scope(), extension.span())?;
        let truth = Spanned::new(question.span(), Reading::Bool);
        let returned = self.returned_by(question.get_ref());
        let has_out = question.get_ref().passes("out");
        if returned.is_some_and(|ty| self.is_boolean(ty)) && !has_out {
            question.get_mut().reading.get_or_insert(truth.clone());
        }
        let wants_success = has_out || question.get_ref().reading != Some(truth);
        let read = self.ask(&question, Asker { wants_success, ..asker })?.read;
        if wants_success && !read.call.returns.1 {
            return Err(Error::at(question.span(), "this call has no status, so it can't say no")
                .help("make what it gives a property, and name that in `requires`"));
        }
        let property = Property::new(asker.scope(), Origin::Read(read));
        self.properties
            .insert(answer_of(extension.get_ref()), Property { object: asker.object, ..property });
        Ok(())
    }

    pub fn returned_by(&self, question: &Question) -> Option<&Type> {
        let function = self.functions.exactly(question.call.as_ref()?).ok()?;
        self.facts.functions[function].signature.returns.as_ref()
    }

    fn add_read(&mut self, name: &Text, written: &Question) -> Result<()> {
        if written.file_name == Some(true) {
            let property = Property::new(Scope::Library, Origin::FileName);
            return self.insert(name, written, property, KeyType::Plain("str"));
        }
        let (mut question, portable) =
            (written.clone(), Portable::claimed(name.get_ref(), written));
        let scope = self.scope_of(name, &question)?;
        let asker = self.asker_of(scope, question.object);
        if question.call.is_none() {
            let query = self.keys_of(asker).and_then(|keys| keys.query.clone());
            question = question.over(query.ok_or_else(|| no_query(name))?.into_inner());
            // Its name is the constant to ask for, or else the field to read.
            if question.passes("id") {
                let constant = Spanned::new(name.span(), Literal::Word(name.to_string()));
                question.id.get_or_insert(constant);
            } else {
                question.field.get_or_insert(name.clone());
            }
        }
        let implied =
            portable.and_then(Portable::reading).map(|reading| Spanned::new(name.span(), reading));
        question.reading = question.reading.or(implied);
        let mut reply = self.reply(&question, name.span(), asker)?;
        let is_bytes =
            reply.read.part.map(|part| part.size).or(reply.read.whole) == Some(Bytes::fixed(16));
        if portable.is_some_and(|portable| *portable.form == Form::Uuid) && is_bytes {
            question.reading = Some(Spanned::new(name.span(), Reading::Uuid));
            reply = self.reply(&question, name.span(), asker)?;
        }
        // Bytes are text where text is wanted, whatever their sign.
        if portable.is_some_and(|portable| portable.form.is_text())
            && matches!(reply.read.form, Form::List { .. } | Form::Handle { .. })
        {
            question.reading.get_or_insert(Spanned::new(name.span(), Reading::Text));
            reply = self.reply(&question, name.span(), asker)?;
        }
        let Reply { read, key, .. } = reply;
        let mut origin = Origin::Read(read);
        if let Some(portable) = portable.filter(|portable| !portable.takes(read.form)) {
            if matches!(portable.form, Form::Enum { .. }) {
                return Err(Error::at(name.span(), format!("`{name}` has names of its own"))
                    .help("give it `cases`, each with `when` and a `value` such as \"gpu\""));
            }
            let raw = format!("{name}.raw");
            let property = Property { object: asker.object, ..Property::new(scope, origin) };
            self.properties.insert(raw.clone(), property);
            let case =
                Case { when: Default::default(), parts: vec![Part::Value(raw)], is_unique: false };
            origin = Origin::Derived(portable.form, vec![case]);
        }
        self.insert(name, written, Property::new(scope, origin), key)
    }

    pub fn insert(
        &mut self,
        name: &Text,
        written: &Question,
        mut property: Property,
        key: KeyType,
    ) -> Result<()> {
        let text = name.get_ref().as_str();
        // Without `portable`, an optional name is portable only where that changes no type.
        let has_its_type = |portable: &&Portable| {
            written.portable.is_none()
                && key == KeyType::Plain(portable.key)
                && (portable.takes(property.form()) || *property.form() == Form::Success)
        };
        let portable =
            Portable::claimed(text, written).or(Portable::named(text).filter(has_its_type));
        if written.portable == Some(true) && portable.is_none() {
            let error = Error::at(name.span(), format!("`{name}` is not a portable name"));
            let names = PORTABLE.iter().map(|portable| portable.name);
            return Err(error.suggest(text, names, "take out `portable`"));
        }
        if !names::is_identifier(text)
            || ["and", "or", "not", "has"].contains(&&*text.to_lowercase())
        {
            return Err(Error::at(
                name.span(),
                format!("`{name}` can't be the name of a property"),
            ));
        }
        if self.api.extensions.contains_key(text) || self.facts.functions.contains_key(text) {
            return Err(Error::at(
                name.span(),
                format!("`{name}` is also an extension or a function"),
            ));
        }
        let keys = self.keys_of(self.asker_of(property.scope, written.object));
        let prefix = keys.as_ref().map_or("", |keys| &keys.prefix);
        // Any description may gain a non-optional portable name, so no name is shortened to one.
        let is_free = |short: &&str| {
            let portable = Portable::named(&short.to_ascii_lowercase());
            names::is_identifier(short) && portable.is_none_or(|portable| portable.is_optional)
        };
        let short = written.key.as_deref().or(text.strip_prefix(prefix).filter(is_free));
        let short = short.unwrap_or(text).to_ascii_uppercase();
        let has_the_key = |own: &Property| own.key.as_ref().is_some_and(|(key, _)| *key == short);
        let rival =
            self.properties.iter_mut().find(|(other, own)| *other != text && has_the_key(own));
        let key =
            Some((short.clone(), portable.map_or(key, |portable| KeyType::Plain(portable.key))));
        // In a clash, an optional portable name loses its key, since built-in APIs gained it later.
        let is_optional = |name| Portable::named(name).is_some_and(|portable| portable.is_optional);
        property.key = match rival {
            None => key,
            Some(_) if is_optional(text) => None,
            Some((other, rival)) if is_optional(other) => rival.key.take().and(key),
            Some((other, _)) => {
                let message = format!("`{other}` and `{name}` would both be `{short}` in Rust");
                return Err(Error::at(name.span(), message));
            }
        };
        property.is_portable = portable.is_some();
        property.doc = written.doc.clone().or(portable.map(|portable| portable.doc.to_owned()));
        let has_when = written.cases.iter().flatten().any(|case| case.get_ref().when.is_some());
        if written.since.is_some() || written.requires.is_some() || has_when {
            self.conditional.insert(text.to_owned());
        }
        property.varies = written.varies == Some(true);
        (property.object, property.is_opt_in) = (written.object, written.opt_in == Some(true));
        self.check_use_on_objects(name, &property)?;
        self.properties.insert(text.to_owned(), property);
        Ok(())
    }

    fn check_use_on_objects(&self, name: &Text, property: &Property) -> Result<()> {
        let objects = &self.discovery.objects;
        let is_read = matches!(property.origin, Origin::Read(_));
        let can_enable = |object: &Object| object.takes_names && object.of == property.scope;
        let why = match property.object.map(|object| objects[object].reached_by) {
            Some(Reach::Current) if property.varies => "varies, and its object is read only once",
            _ if !property.is_opt_in => return Ok(()),
            _ if !is_read || *property.form() != Form::Bool => "is no boolean that a call gives",
            _ if !objects.values().any(can_enable) => "has no object that could enable it",
            _ => return Ok(()),
        };
        Err(Error::at(name.span(), format!("`{name}` {why}")))
    }

    /// The scope that is written, or else the one whose handle or whose query's id it takes.
    fn scope_of(&self, name: &Text, question: &Question) -> Result<Scope> {
        if let Some(object) = question.object {
            return Ok(self.discovery.objects[object].of);
        }
        if let Some(scope) = &question.scope {
            return self.require_level(*scope.get_ref(), scope.span()).map(|()| *scope.get_ref());
        }
        let types = &self.facts.types;
        let mut levels = self.discovery.levels.iter().rev();
        if question.call.is_some() {
            let own = self.parameter(question, "self");
            let takes = |handle: &Type| own.is_some_and(|own| takes_handle(own, handle, types));
            let inferred = levels.find(|level| level.handle.as_ref().is_some_and(takes));
            let named = [Scope::Device, Scope::Platform]
                .into_iter()
                .find(|scope| question.passes(&scope.to_string()));
            let usual =
                if question.passes("self") { self.discovery.narrowest() } else { Scope::Library };
            return Ok(inferred.map(|level| level.scope).or(named).unwrap_or(usual));
        }
        let id = question.id.as_ref().map_or(Some(name.clone()), |id| {
            Some(Spanned::new(id.span(), id.get_ref().word()?.to_owned()))
        });
        let queries = levels.filter_map(|level| {
            Some((level.scope, self.api.targets.get(&level.scope)?.query.as_ref()?))
        });
        let queries: Vec<_> = queries.collect();
        let (narrowest, _) = queries.first().ok_or_else(|| no_query(name))?;
        let by_field = queries.iter().find(|(_, query)| !query.get_ref().passes("id"));
        let id_type = match (id.map(|id| self.constant(&id)).transpose(), by_field) {
            (Err(_), Some(&(scope, _))) => return Ok(scope),
            (constant, _) => constant?.map(|(_, ty)| types.unaliased(ty)),
        };
        let takes_it =
            |query: &Question| self.parameter(query, "id").map(|ty| types.unaliased(ty)) == id_type;
        Ok(*queries
            .iter()
            .find(|(_, query)| takes_it(query.get_ref()))
            .map_or(narrowest, |(scope, _)| scope))
    }

    /// The type of the parameter that has this role.
    fn parameter(&self, question: &Question, role: &str) -> Option<&Type> {
        let index = question
            .args
            .as_ref()?
            .get_ref()
            .iter()
            .position(|argument| argument.get_ref().word() == Some(role))?;
        let function =
            &self.facts.functions[self.functions.exactly(question.call.as_ref()?).ok()?];
        Some(&function.signature.parameters.get(index)?.1)
    }

    fn add_attribute_query(&mut self, scope: Scope, query: &Spanned<Question>) -> Result<()> {
        let span: Range<usize> = query.span();
        let mut question = query.get_ref().clone();
        let types = &self.facts.types;
        let is_open = question.passes("count") || question.passes("room");
        let out = self.parameter(&question, "out").map(|ty| types.underlying(ty));
        let has_no_size = matches!(out, Some(Type::Ptr(to)) if is_void(to, types)) && !is_open;
        // Such a query gives nothing without a property's `field` or `type`.
        if !question.passes("id") || has_no_size && question.ty.is_none() {
            return Ok(());
        }
        question.ty =
            question.ty.or(is_open.then(|| Spanned::new(span.clone(), "[u8]".to_owned())));
        let asker = Asker { subject: Some("id"), ..self.asker(scope) };
        let read = self.ask(&Spanned::new(span, question), asker)?.read;
        let level = self.discovery.levels.iter_mut().find(|level| level.scope == scope);
        level.into_iter().for_each(|level| level.attribute = Some(read));
        Ok(())
    }

    /// An extension's attribute need not be among the properties, if the target's query gives it.
    fn add_attribute(&mut self, Attribute { name, of, bits, .. }: &Attribute) -> Result<()> {
        if self.properties.contains_key(name.get_ref()) {
            return Ok(());
        }
        let (scope, (id, _)) = (of.unwrap_or(Scope::Device), self.constant(name)?);
        let query = self.discovery.level(scope).and_then(|level| level.attribute);
        let query = query.ok_or_else(|| {
            Error::at(name.span(), format!("this API has no {scope} attributes"))
                .help("describe it in [properties]")
        })?;
        let form = if bits.is_some() { &Form::Unsigned } else { query.form };
        self.properties.insert(
            name.to_string(),
            Property::new(scope, Origin::Read(Read { id, form, ..query })),
        );
        Ok(())
    }
}

fn no_query(name: &Text) -> Error {
    Error::at(name.span(), format!("nothing says how `{name}` is read"))
        .help("give it a `call`, derive it `from` another, or give its target a `query`")
}
