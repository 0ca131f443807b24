//! Turning `requires`, versions and attributes into conditions.

use std::ops::Range;

use capgen_capabilities::__private::Expression;
use capgen_capabilities::Version;
use toml::Spanned;

use super::Context;
use crate::describe::schema::{Attribute, Backend, Scope, Text};
use crate::describe::values::VersionText;
use crate::error::{Error, Result};
use crate::model::Condition;

/// The span of a part of a string, if the string is written plainly between its quotes.
fn part(text: &Text, part: Range<usize>) -> Range<usize> {
    let span = text.span();
    match span.len().checked_sub(text.get_ref().len()) {
        Some(quotes @ (0 | 2)) if !span.is_empty() => {
            let start = span.start + quotes / 2;
            start + part.start..start + part.end
        }
        _ => span,
    }
}

impl Context<'_> {
    pub(super) fn requirement(&self, text: Option<&Text>) -> Result<Vec<Condition>> {
        let Some(text) = text else { return Ok(Vec::new()) };
        let expression = text.get_ref().parse::<Expression>().map_err(|error| {
            Error::at(part(text, error.span()), error.to_string())
                .help("write names and versions with `and`, `or` and parentheses")
        })?;
        Ok(match self.condition(&expression, text)? {
            Condition::All(conditions) => conditions,
            condition => vec![condition],
        })
    }

    fn condition(&self, expression: &Expression, text: &Text) -> Result<Condition> {
        let each = |terms: &[Expression]| {
            terms.iter().map(|it| self.condition(it, text)).collect::<Result<_>>()
        };
        Ok(match expression {
            Expression::Name(name, start) => {
                self.require_extension(name, part(text, *start..start + name.len()))?;
                Condition::Extension(name.clone())
            }
            Expression::Version(version) => {
                self.require_version_query(text.span())?;
                Condition::Since(*version)
            }
            Expression::All(terms) => Condition::All(each(terms)?),
            Expression::Any(terms) => Condition::Any(each(terms)?),
        })
    }

    /// A version that will be compared with the target's.
    pub(super) fn version(&self, text: Option<&Spanned<VersionText>>) -> Result<Option<Version>> {
        text.map(|text| self.require_version_query(text.span()).map(|()| text.get_ref().0))
            .transpose()
    }

    /// A `since` that can be checked. Without a version, the symbols alone decide.
    pub(super) fn checkable(&self, since: Option<&Spanned<VersionText>>) -> Option<Version> {
        self.version(since).ok()?
    }

    /// Nothing can be removed before it is added.
    pub(super) fn check_lifetimes(&self) -> Result<()> {
        let extensions = self.api.extensions.values().map(|it| (&it.since, &it.removed_in));
        let functions = self.api.functions.values().map(|it| (&it.since, &it.removed_in));
        for lifetime in extensions.chain(functions) {
            if let (Some(since), Some(removed_in)) = lifetime
                && removed_in.get_ref().0 <= since.get_ref().0
            {
                return Err(Error::at(
                    removed_in.span(),
                    "`removed_in` must be later than `since`",
                ));
            }
        }
        Ok(())
    }

    pub(super) fn warn_of_unchecked_since(&self, warnings: &mut Vec<Error>) {
        let extensions = self.api.extensions.values().map(|it| &it.since);
        let first =
            extensions.chain(self.api.functions.values().map(|it| &it.since)).flatten().next();
        if let Err(error) = self.version(first) {
            warnings.push(
                error
                    .help("add `version = { function = \"...\" }`, or only the symbols will decide")
                    .into_warning(),
            );
        }
    }

    fn require_version_query(&self, span: Range<usize>) -> Result<()> {
        if matches!(self.api.backend, Backend::OpenCl | Backend::Cuda) || self.api.version.is_some()
        {
            return Ok(());
        }
        Err(Error::at(span, "the description does not say how to read the library's version")
            .help("add `version = { function = \"...\" }` before the first table"))
    }

    pub(super) fn attribute(&self, attribute: &Attribute, scope: Scope) -> Result<Condition> {
        let of = attribute.of.unwrap_or(Scope::Device);
        if of == Scope::Library || of > scope || !self.api.backend.scopes().contains(&of) {
            let message = format!(
                "a {} extension can't depend on a {} attribute",
                scope.runtime(),
                of.runtime()
            );
            return Err(
                Error::at(attribute.name.span(), message).help("check the extension's `scope`")
            );
        }
        let mask = attribute.bits.as_ref().map(|bits| self.number(bits)).transpose()?;
        Ok(Condition::Attribute {
            name: attribute.name.get_ref().clone(),
            id: self.number(&attribute.name)?,
            of,
            mask: mask.unwrap_or(u64::MAX),
            since: attribute.since.map(|since| since.0),
        })
    }

    fn number<T: TryFrom<i128>>(&self, name: &Text) -> Result<T> {
        let constants = &self.facts.constants;
        let Some(constant) = constants.get(name.get_ref()) else {
            let error = Error::at(name.span(), format!("there is no constant named `{name}`"));
            return Err(error.suggest(
                name.get_ref(),
                constants.keys(),
                "name one of the API's constants",
            ));
        };
        let number = constant.value.integer().and_then(|value| value.try_into().ok());
        number.ok_or_else(|| Error::at(name.span(), format!("`{name}` is not an unsigned number")))
    }
}
