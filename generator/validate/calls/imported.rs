//! The roles that an importer found, as if a description had them.

use indexmap::IndexMap;
use toml::Spanned;

use crate::describe::NOWHERE;
use crate::describe::calls::{Role, Roles};
use crate::describe::schema::Text;
use crate::describe::values::{Literal, TextOr};
use crate::error::Error;
use crate::facts::{self, Facts, Items};
use crate::model::Function;

const MAX_NAMED: usize = 10;

pub type ImportedRoles = IndexMap<Text, Roles>;

/// Those of the functions that some extension has.
pub fn roles(facts: &Facts, functions: &IndexMap<String, Function>) -> ImportedRoles {
    let callable =
        facts.functions.iter().filter(|(name, _)| !functions[*name].extensions.is_empty());
    let of_function = |(name, function): (&String, &facts::Function)| {
        let roles = function.roles.as_ref()?.iter();
        let roles =
            roles.map(|(name, role)| (nowhere(name.clone()), nowhere(written(role.clone()))));
        Some((nowhere(name.clone()), roles.collect()))
    };
    callable.filter_map(of_function).collect()
}

/// One warning for all the functions whose roles do not fit, since a registry has thousands.
pub fn warning(misfits: Vec<(&str, Error)>) -> Option<Error> {
    let ((first, why), rest) = misfits.split_first()?;
    let subject = match rest.len() {
        0 => format!("`{first}` keeps only its raw call"),
        more => format!("`{first}` and {more} more keep only their raw calls"),
    };
    let names = Vec::from_iter(misfits.iter().take(MAX_NAMED).map(|(name, _)| *name)).join(", ");
    let others = if misfits.len() > MAX_NAMED { " and the others" } else { "" };
    let help = format!("give `roles` or a `method` in [functions] to {names}{others}");
    Some(Error::new(format!("{subject}: {}", why.message())).help(help).into_warning())
}

fn written(facts::Role { is, items, bytes, count, optional, also }: facts::Role) -> TextOr<Role> {
    let items = items.map(|items| match items {
        Items::Fixed(count) => Literal::Number(count.into()),
        Items::Parameter(name) => Literal::Word(name),
    });
    TextOr::Table(Box::new(Role {
        is: is.map(nowhere),
        items: items.map(nowhere),
        bytes: bytes.map(nowhere),
        count: count.map(nowhere),
        optional: optional.then(|| nowhere(true)),
        also: also.into_iter().map(|name| nowhere(Literal::Word(name))).collect(),
        ..Role::default()
    }))
}

fn nowhere<T>(value: T) -> Spanned<T> {
    Spanned::new(NOWHERE, value)
}
