//! Turning `requires`, versions and attributes into conditions.

use std::ops::Range;

use capgen_capabilities::__private::{Expression, Term};
use capgen_capabilities::Version;
use toml::Spanned;

use super::context::Context;
use crate::describe::schema::{Attribute, Text};
use crate::error::{Error, Result};
use crate::facts::{Scope, VersionText};
use crate::model::{Condition, Conditions};

/// The span of a part of a string, if the string is written plainly between its quotes.
pub fn span_within(text: &Text, part: Range<usize>) -> Range<usize> {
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
    pub fn requirement(&self, text: Option<&Text>) -> Result<Vec<Condition>> {
        self.conditions(text, false)
    }

    /// A property's requirement. A query works wherever its extension is advertised, even if that
    /// extension's functions can't be used.
    pub fn claims(&self, text: Option<&Text>) -> Result<Vec<Condition>> {
        self.conditions(text, true)
    }

    fn conditions(&self, text: Option<&Text>, by_claim: bool) -> Result<Vec<Condition>> {
        let Some(text) = text else { return Ok(Vec::new()) };
        let expression = text.get_ref().parse::<Expression>().map_err(|error| {
            Error::at(span_within(text, error.span()), error.to_string()).help(
                "write names, versions and comparisons with `and`, `or`, `not` and parentheses",
            )
        })?;
        Ok(match self.condition(&expression, text, by_claim)? {
            Condition::All(conditions) => conditions.0,
            condition => vec![condition],
        })
    }

    fn condition(&self, expression: &Expression, text: &Text, by_claim: bool) -> Result<Condition> {
        let each = |parts: &[Expression]| {
            parts
                .iter()
                .map(|part| self.condition(part, text, by_claim))
                .collect::<Result<_>>()
                .map(Conditions)
        };
        Ok(match expression {
            Expression::Term(term) => self.term(term, text, by_claim)?,
            Expression::All(parts) => Condition::All(each(parts)?),
            Expression::Any(parts) => Condition::Any(each(parts)?),
        })
    }

    fn term(&self, term: &Term, text: &Text, by_claim: bool) -> Result<Condition> {
        let (name, negated) = match *term {
            Term::Version { version, negated } => {
                self.require_version_query(text.span())?;
                return Ok(if negated {
                    Condition::EffectiveBelow(version)
                } else {
                    Condition::Since(version)
                });
            }
            Term::Name { ref name, negated } => (name, negated),
            Term::WithFallbacks { ref name, .. } => {
                let error =
                    Error::at(span_within(text, name.span.clone()), "no check counts a fallback");
                return Err(error.help("leave out `with fallbacks`, which only programs can ask"));
            }
            Term::Comparison(ref comparison) => (&comparison.property, false),
        };
        let (span, name) = (span_within(text, name.span.clone()), name.text.clone());
        if let Some(property) = self.properties.get(&name) {
            let misfit = term.fits(property.form());
            misfit
                .map_err(|error| Error::at(span_within(text, error.span()), error.to_string()))?;
            let (operator, operand) = term.question();
            return Ok(Condition::Compare(name, operator, operand.to_owned()));
        }
        if matches!(term, Term::Comparison(_)) {
            return Err(self.no_property(&name, span));
        }
        let is_listed =
            self.facts.extensions.get(&name).is_some_and(|imported| imported.advertised)
                || self
                    .api
                    .extensions
                    .get(name.as_str())
                    .is_some_and(|written| written.advertised.is_some());
        let is_only_a_name =
            !self.has_extension(&name) && self.discovery.known_names.contains(&name);
        if !negated && (is_only_a_name || by_claim && is_listed) {
            return Ok(Condition::Claims(name));
        }
        self.require_extension(&name, span)?;
        Ok(if negated { Condition::Without(name) } else { Condition::Extension(name) })
    }

    /// A version that will be compared with the target's.
    pub fn version(&self, text: Option<&Spanned<VersionText>>) -> Result<Option<Version>> {
        text.map(|text| self.require_version_query(text.span()).map(|()| text.get_ref().0))
            .transpose()
    }

    /// A `since` that can be checked. Without a version, the symbols alone decide.
    pub fn checkable(&self, since: Option<&Spanned<VersionText>>) -> Option<Version> {
        self.version(since).ok()?
    }

    /// Refuses a `removed_in` that does not come after its `since`.
    pub fn check_lifetimes(&self) -> Result<()> {
        let extensions =
            self.api.extensions.values().map(|extension| (&extension.since, &extension.removed_in));
        let functions =
            self.api.functions.values().map(|function| (&function.since, &function.removed_in));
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

    pub fn warn_of_unchecked_since(&self, warnings: &mut Vec<Error>) {
        let extensions = self.api.extensions.values().map(|extension| &extension.since);
        let first = extensions
            .chain(self.api.functions.values().map(|function| &function.since))
            .flatten()
            .next();
        if let Err(error) = self.version(first) {
            warnings.push(
                error
                    .help("add `version = { function = \"...\" }`, or only the symbols will decide")
                    .into_warning(),
            );
        }
    }

    fn require_version_query(&self, span: Range<usize>) -> Result<()> {
        if self.discovery.has_version() {
            return Ok(());
        }
        Err(Error::at(span, "the description does not say how to read the library's version")
            .help("add `version = { function = \"...\" }` before the first table"))
    }

    pub fn attribute(&self, attribute: &Attribute, scope: Scope) -> Result<Condition> {
        let (property, since) = (attribute.name.to_string(), attribute.since.map(|since| since.0));
        let of = self.properties[&property].scope;
        if of > scope {
            let message = format!("a {scope} extension can't depend on a {of} attribute");
            return Err(
                Error::at(attribute.name.span(), message).help("check the extension's `scope`")
            );
        }
        let named = |name: &Text| Ok((name.to_string(), self.number::<u64>(name)?.cast_signed()));
        let bits = attribute.bits.as_ref().map(named).transpose()?;
        Ok(Condition::Attribute { property, bits, since })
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
