//! What a name in a requirement stands for, and whether a requirement fits an API at all.

use super::comparison::Operand;
use crate::catalog::{Catalog, Condition, Extension, ExtensionId, Form, Property};
use crate::vocabulary::{Expression, Operator, ParseRequirementError, Term, nearest};

/// What a catalog knows by some name.
#[doc(hidden)]
pub enum Named {
    Extension(Extension),
    /// A function, with the extensions that have it.
    Function(Vec<ExtensionId>),
    Property(Property),
    /// Something that a driver could advertise.
    Advertisable,
    /// A mistake, with the name that was probably meant.
    Unknown(Option<&'static str>),
}

#[doc(hidden)]
impl Catalog {
    pub fn look_up(&'static self, name: &str) -> Named {
        if let Some(extension) = self.extension(name) {
            return Named::Extension(extension);
        }
        let extensions = self.extensions_with(name);
        if !extensions.is_empty() {
            return Named::Function(extensions);
        }
        if let Some(property) = self.property(name) {
            return Named::Property(property);
        }
        let undescribed = self.undescribed_names();
        if undescribed.contains(&name) {
            return Named::Advertisable;
        }
        // Vendors' names are often alike, so a near match from another vendor is not a misspelling.
        let near = nearest(name, &mut self.names().into_iter());
        let is_misspelt =
            near.is_some_and(|near| word(near, 1).eq_ignore_ascii_case(word(name, 1)));
        // A name of an embedded profile may have a longer prefix than the API's usual one.
        let starts_alike = |known: &&str| word(name, 0).starts_with(word(known, 0));
        match !is_misspelt && !word(name, 1).is_empty() && undescribed.iter().any(starts_alike) {
            true => Named::Advertisable,
            false => Named::Unknown(near),
        }
    }

    /// The names that drivers are known to advertise, and those that a subset has left out.
    fn undescribed_names(&'static self) -> Vec<&'static str> {
        let mut names = Vec::new();
        let mut add = |list| self.texts(list).for_each(|name| names.push(name));
        for condition in self.conditions {
            if let Condition::Advertised(list) = condition {
                add(*list);
            }
        }
        add(self.operations);
        add(self.other_names);
        names
    }

    /// Every name that it knows.
    pub fn names(&'static self) -> Vec<&'static str> {
        let mut names = Vec::new();
        let mut add = |name| names.push(self.text(name));
        self.extensions.iter().for_each(|extension| add(extension.name));
        self.functions.iter().for_each(|function| add(function.symbol));
        self.properties.iter().for_each(|property| add(property.name));
        names.append(&mut self.undescribed_names());
        names
    }

    /// What a term such as `id == "0.1"` asks, unless the API has a property of that name.
    pub fn wanted_id<'a>(
        &'static self,
        term: &'a Term,
    ) -> Option<Result<Operand<'a>, ParseRequirementError>> {
        let Term::Comparison(comparison) = term else { return None };
        if comparison.property.text != "id" || self.property("id").is_some() {
            return None;
        }
        Some(Operand::of_id(comparison.operator, &comparison.operand.text).ok_or_else(|| {
            let message = "`id` is compared with `==`, `!=`".to_owned();
            ParseRequirementError { message, span: comparison.operator_span.clone() }
        }))
    }

    pub fn validate(&'static self, expression: &Expression) -> Result<(), ParseRequirementError> {
        expression.terms().into_iter().try_for_each(|term| self.validate_term(term))
    }

    pub fn validate_term(&'static self, term: &Term) -> Result<(), ParseRequirementError> {
        let Some(name) = term.name() else { return Ok(()) };
        if let Some(id) = self.wanted_id(term) {
            return id.map(drop);
        }
        let message = match (self.look_up(&name.text), term) {
            (Named::Property(property), _) => return term.fits(property.form()),
            (Named::Unknown(Some(meant)), _) => {
                format!("nothing is named `{}`; did you mean `{meant}`?", name.text)
            }
            (Named::Unknown(None), _) => format!("nothing is named `{}`", name.text),
            (_, Term::Comparison(_)) => {
                format!("`{}` is not a property, so it can't be compared", name.text)
            }
            _ => return Ok(()),
        };
        Err(ParseRequirementError { message, span: name.span.clone() })
    }
}

#[doc(hidden)]
impl Term {
    /// What it asks of the property that it names. One that stands alone must be true.
    pub fn question(&self) -> (Operator, &str) {
        match self {
            Self::Comparison(comparison) => (comparison.operator, &comparison.operand.text),
            Self::Name { negated: true, .. } => (Operator::Equal, "false"),
            _ => (Operator::Equal, "true"),
        }
    }

    /// Whether it makes sense, given that it names a property of this form.
    pub fn fits(&self, form: &Form) -> Result<(), ParseRequirementError> {
        let (message, span) = match self {
            Self::Name { name, .. } if !matches!(form, Form::Bool | Form::Success) => {
                let message = "is not true or false, so it needs a comparison";
                (format!("`{}` {message}", name.text), &name.span)
            }
            Self::WithFallbacks { name, .. } => {
                (format!("`{}` is a property, so it has no fallback", name.text), &name.span)
            }
            Self::Comparison(asked) => {
                match Operand::new(form, asked.operator, &asked.operand.text) {
                    Ok(_) => return Ok(()),
                    Err(mistake) => (
                        mistake.about(&asked.property.text),
                        if mistake.is_operator {
                            &asked.operator_span
                        } else {
                            &asked.operand.span
                        },
                    ),
                }
            }
            _ => return Ok(()),
        };
        Err(ParseRequirementError { message, span: span.clone() })
    }
}

/// An extension's name has its API's prefix as word 0, and its vendor as word 1.
fn word(name: &str, index: usize) -> &str {
    name.split(['_', '.']).filter(|word| !word.is_empty()).nth(index).unwrap_or_default()
}
