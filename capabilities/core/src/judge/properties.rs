//! Reading a property where it may be asked, and deriving one from others.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::comparison::Operand;
use super::mask::{Mask, NO_MASK, View};
use super::portable::is_a_placeholder;
use super::state::{Judge, Reading, Readings};
use crate::catalog::{Api, Case, Entry, Form, Origin, Part, Property};
use crate::vocabulary::{Constant, Operator, PciAddress, Reason, Unsupported, Value, Version};

/// Which values of its sources a derived property is made of. The first ones agree with each other,
/// as they must in a report.
#[derive(Clone, Copy)]
enum Age {
    First,
    Present,
}

impl Judge {
    /// What a program has read before, if the property is of this API and this scope.
    #[inline]
    pub fn earlier_reading(&self, api: &Api, index: usize) -> Option<&Reading> {
        let reading = self.known.readings.get()?.0.get(index)?.get()?;
        std::ptr::eq(self.known.api, api).then_some(reading)
    }

    /// `None` if the property is of a narrower scope. A wider one's is asked of that target.
    pub fn reading(&self, property: Property, view: View) -> Option<&Reading> {
        if let Some(other) = self.hook().and_then(|hook| hook.reader_of(property, view)) {
            return other.reading(property, view);
        }
        let owner = self.owner_of(property)?;
        let count = self.known.api.property_count;
        // Where a mask makes the views differ, the real one's cells come after the masked one's.
        let extra = if self.instance().mask.is_empty() { 0 } else { count };
        let cells = &owner.known.readings.get_or_init(|| Readings::new(count + extra)).0;
        let cell = cells.get(property.index() + if view == View::Real { extra } else { 0 })?;
        Some(cell.get_or_init(|| {
            let value = owner.read(property, view, Age::First);
            let word = value.as_ref().ok().and_then(Value::integer).map(|number| number as u64);
            Box::new(Reading { value, word, typed: OnceLock::new() })
        }))
    }

    #[inline]
    fn owner_of(&self, property: Property) -> Option<&Self> {
        self.lineage().find(|judge| judge.owns(property))
    }

    /// The value as it is now. Only a property that varies is asked for again.
    pub fn present_value(
        &self,
        property: Property,
        view: View,
    ) -> Result<Cow<'_, Value>, Unsupported> {
        if let Some(other) = self.hook().and_then(|hook| hook.reader_of(property, View::Real)) {
            return other.present_value(property, view);
        }
        match self.owner_of(property) {
            Some(owner) if property.varies => {
                owner.read(property, view, Age::Present).map(Cow::Owned)
            }
            _ => self.value(property, view).map(Cow::Borrowed),
        }
    }

    pub fn value(&self, property: Property, view: View) -> Result<&Value, Unsupported> {
        match self.reading(property, view) {
            Some(reading) => reading.value.as_ref().map_err(Unsupported::clone),
            None => Err(self.refuse(property.name(), Reason::PropertyOf(property.scope))),
        }
    }

    pub(super) fn mask(&self, view: View) -> &Mask {
        if view == View::Real { &NO_MASK } else { &self.instance().mask }
    }

    pub(super) fn compare(
        &self,
        property: Property,
        operator: Operator,
        operand: &str,
        view: View,
    ) -> Result<(), Unsupported> {
        let refuse = |reason| self.refuse(property.name(), reason);
        let operand = Operand::new(property.form(), operator, operand).map_err(|mistake| {
            refuse(Reason::Invalid { message: mistake.about(property.name()) })
        })?;
        match self.present_value(property, view) {
            // A feature that was not enabled is false, and that reason says more than its value.
            Err(why) if matches!(why.reason(), Reason::NotEnabled) => {
                operand.compare(&Value::Bool(false)).or(Err(why))
            }
            value => operand.compare(&*value?).map_err(refuse),
        }
    }

    fn read(&self, property: Property, view: View, age: Age) -> Result<Value, Unsupported> {
        self.find_out(property, view, age).map_err(|why| self.refuse(property.name(), why))
    }

    fn find_out(&self, property: Property, view: View, age: Age) -> Result<Value, Reason> {
        self.mask(view).allows(property.name())?;
        self.all_hold(property.catalog, property.conditions, view)?;
        let is_real = |value: &Value| !(property.is_portable && is_a_placeholder(value));
        match (self.facts().property(property), property.origin) {
            (Some(Ok(value)), _) if !is_real(&value) => Err(Reason::Unanswered),
            (Some(answer), _) => answer,
            (None, Origin::Derived(_, cases)) => {
                self.derive(property.form(), property.at(cases), &is_real, view, age)
            }
            (None, Origin::Listed(lister)) => {
                let export = |symbol| self.facts().export(symbol);
                // SAFETY: the facts are those of the library that the catalog describes.
                unsafe { property.catalog[lister].list(&export, &self.instance().options) }
            }
            (None, _) => Err(Reason::Unanswered),
        }
    }

    fn derive(
        &self,
        form: &Form,
        cases: Entry<[Case]>,
        is_real: &dyn Fn(&Value) -> bool,
        view: View,
        age: Age,
    ) -> Result<Value, Reason> {
        let own = |property| match age {
            Age::First => self.value(property, view).cloned().map_err(Reason::Dependency),
            Age::Present => {
                self.present_value(property, view).map(Cow::into_owned).map_err(Reason::Dependency)
            }
        };
        let mut cause = None;
        for case in cases.iter() {
            let parts = match self
                .all_hold(case.catalog, case.when, view)
                .and_then(|()| parts_of(case, &own))
            {
                Ok(parts) if parts.is_empty() => return Err(Reason::Unanswered),
                Ok(parts) => parts,
                // Later cases apply only if this one does not. That is unknown here, so the value
                // is too.
                Err(why) if !case.when.is_empty() && why.is_unsure() => return Err(why),
                Err(why) => {
                    cause.get_or_insert(why);
                    continue;
                }
            };
            match join(form, &parts).filter(is_real) {
                Some(value) if !(case.is_unique && self.has_a_double(case, &parts)) => {
                    return Ok(value);
                }
                _ => cause = Some(Reason::Unanswered),
            }
        }
        Err(cause.unwrap_or(Reason::Unanswered))
    }

    /// Whether its parent lists more than one target that gives these parts.
    fn has_a_double(&self, case: Entry<Case>, parts: &[Value]) -> bool {
        let listed = self.parent().map(|parent| parent.facts().children().listed);
        let alike = listed.iter().flatten().filter(|(_, sibling)| {
            let theirs = |property| sibling.property(property).unwrap_or(Err(Reason::Unanswered));
            parts_of(case, &theirs).is_ok_and(|theirs| theirs == parts)
        });
        alike.count() > 1
    }
}

fn parts_of(
    case: Entry<Case>,
    value_of: &dyn Fn(Property) -> Result<Value, Reason>,
) -> Result<Vec<Value>, Reason> {
    let mut parts = Vec::new();
    let catalog = case.catalog;
    for part in &catalog[case.parts] {
        let value = match *part {
            Part::Number(number) => Some(Value::Integer(catalog[number].into())),
            Part::Text(text) => Some(Value::Text(catalog.text(text).to_owned())),
            Part::Value(property) => Some(value_of(catalog.at(property))?),
            Part::Field(record, field) => {
                value_of(catalog.at(record))?.field(catalog.text(field)).cloned()
            }
            Part::Largest(list, field, flags) => {
                largest(&value_of(catalog.at(list))?, catalog.text(field), catalog[flags]).cloned()
            }
        };
        parts.push(value.ok_or(Reason::Unanswered)?);
    }
    Ok(parts)
}

fn largest<'a>(list: &'a Value, field: &str, flags: i64) -> Option<&'a Value> {
    let has_flags = |(_, value): &(_, Value)| match value {
        Value::Flags(set) => set.number & flags == flags,
        _ => false,
    };
    let chosen =
        list.items().iter().filter(|item| flags == 0 || item.fields().iter().any(has_flags));
    let values =
        chosen.filter_map(|item| if field.is_empty() { Some(item) } else { item.field(field) });
    values.max_by_key(|value| value.magnitude())
}

/// The value of a derived property of this form.
fn join(form: &Form, parts: &[Value]) -> Option<Value> {
    let numbers = parts.iter().map(|part| u32::try_from(part.integer()?).ok());
    let numbers = numbers.collect::<Option<Vec<_>>>().unwrap_or_default();
    Some(match (form, parts) {
        (Form::PciAddress, [_, _, ..]) => {
            let (domain, bus, device, function) = match numbers[..] {
                [domain, bus, device, function] => (domain, bus, device, function),
                [domain, bus, both] => (domain, bus, both >> 3, both & 7),
                _ => return None,
            };
            Value::Text(PciAddress { domain: Some(domain), bus, device, function }.to_string())
        }
        // As in `00000000:01:00.0`, whose domain is wider than the usual four digits.
        (Form::PciAddress, [Value::Text(text)]) => {
            Value::Text(PciAddress::parse_whole(text)?.to_string())
        }
        // As in `GPU-` and then the UUID.
        (Form::Uuid, [Value::Text(text)]) => {
            Value::Text(text.get(text.len().checked_sub(36)?..)?.to_ascii_lowercase())
        }
        (Form::Release, [part]) => Value::Text(Version::text_in(&part.to_string())?.to_owned()),
        (Form::Version(_), [Value::Text(text)]) => Value::Version(Version::find(text)?),
        (Form::Version(_), [Value::Integer(_), ..]) => {
            Value::Version(Version::from_numbers(numbers)?)
        }
        (&Form::Enum { names, .. }, [Value::Integer(number)]) => {
            Value::Enum(Constant { number: *number as i64, names })
        }
        (Form::Bool, [part]) => Value::Bool(part.integer()? != 0),
        (Form::Size, [part]) => Value::Size(part.integer()?.try_into().ok()?),
        (Form::Signed | Form::Unsigned, [part]) => Value::Integer(part.integer()?),
        (_, [part]) if form.is_text() => Value::Text(part.to_string()),
        (_, [part]) => part.clone(),
        _ => return None,
    })
}
