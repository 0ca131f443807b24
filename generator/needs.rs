//! What extensions need of other APIs.

use std::sync::Arc;

use capgen_capabilities::__private::{Expression, Term};

use crate::describe::schema::{self, Text};
use crate::describe::values::Needed;
use crate::error::{Error, Result};
use crate::lower::lower;
use crate::model::{Condition, Lister, Model, Need, Origin, Property, need_of};
use crate::select::select;
use crate::validate::span_within;

/// Each need becomes a property that lists the suitable devices, so a report saves the answer and a
/// replay gives it again.
pub fn add(api: &schema::Api, others: &[(Text, Model)], model: &mut Model) -> Result<()> {
    for (extension, written) in &api.extensions {
        for (name, needed) in &written.needs {
            let is_meant =
                |(key, other): &&(Text, Model)| key == name || other.name == **name.get_ref();
            let (_, other) = others.iter().find(is_meant).expect("each was opened");
            if model.safe_to_load && !other.safe_to_load {
                let message =
                    format!("this would load {}, which is not `safe_to_load`", other.name);
                return Err(
                    Error::at(name.span(), message).help("set that key in both, or in neither")
                );
            }
            let need = match needed.get_ref() {
                Needed::Any(false) => continue,
                Needed::Any(true) => need(other, None)?,
                Needed::Meeting(text) => {
                    need(other, Some(&Text::new(needed.span(), text.clone())))?
                }
            };
            let property = need_of(extension.get_ref(), &other.name);
            let origin = Origin::Listed(Lister::OtherApi(Arc::new(need)));
            let listing = Property::new(model.discovery.scopes()[0], origin);
            if model.properties.insert(property.clone(), listing).is_some() {
                return Err(Error::at(
                    name.span(),
                    format!("`{extension}` needs {} twice", other.name),
                )
                .help("join the two requirements with `and`"));
            }
            // A missing driver is the commonest cause of a refusal, so it is the first one given.
            model.extensions[extension.get_ref()]
                .conditions
                .insert(0, Condition::Answers(property));
        }
    }
    Ok(())
}

/// Keeps only as much of the other API as it takes to judge the requirement.
fn need(other: &Model, requirement: Option<&Text>) -> Result<Need> {
    let (catalog, mut extensions) = (lower(other)?.catalog, Vec::new());
    if let Some(text) = requirement {
        let mistake = |error: capgen_capabilities::ParseRequirementError| {
            Error::at(span_within(text, error.span()), error.to_string())
        };
        let expression = text.get_ref().parse::<Expression>().map_err(mistake)?;
        catalog.validate(&expression).map_err(mistake)?;
        for term in expression.terms() {
            if let Term::WithFallbacks { name, .. } = term {
                return Err(Error::at(
                    span_within(text, name.span.clone()),
                    "no check counts a fallback",
                ));
            }
            let Some(name) = term.name().map(|name| &name.text) else { continue };
            extensions.extend(other.extensions.contains_key(name).then(|| name.clone()));
            extensions.extend(
                other.functions.get(name).into_iter().flat_map(|own| own.extensions.clone()),
            );
        }
    }
    // Nothing is called through it, so it needs no Rust code of its own.
    let bare = Model { fallbacks: None, gaps: Default::default(), ..other.clone() };
    let requirement = requirement.map(ToString::to_string).unwrap_or_default();
    Ok(Need { other: select(bare, Some(&extensions))?, requirement })
}
