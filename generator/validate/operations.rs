//! The families of operations of a library that describes itself.

use capgen_capabilities::__private as rt;
use wildmatch::WildMatch;

use super::context::Context;
use super::patterns::Names;
use super::type_string;
use crate::describe::schema::{self, Abi, Text};
use crate::error::{Error, Result};
use crate::facts::{self, Scope, Signature, Type, Types};
use crate::leak;
use crate::model::{Argument, Family, Kind, Lister, Operation, Origin, Property};

/// Each family's functions. The library advertises its operations through a property.
pub fn families(context: &mut Context<'_>) -> Result<Vec<Family>> {
    let mut families = Vec::new();
    for (name, written) in &context.api.operations {
        let (family, list) = (family(context, name, written)?, format!("{name}.names"));
        let property =
            Property::new(Scope::Library, Origin::Listed(Lister::Family(family.functions)));
        context.properties.insert(list.clone(), property);
        context.discovery.levels[0].advertised.push(list);
        families.push(family);
    }
    Ok(families)
}

fn family(context: &Context<'_>, name: &Text, written: &schema::Family) -> Result<Family> {
    if context.api.backend.feature.is_some() || context.api.abi != Abi::C {
        return Err(Error::at(
            name.span(),
            "only a plain library with the C calling convention can list operations",
        ));
    }
    let facts = context.facts;
    let names = Names::functions(facts);
    // Each form is the returned type and then the parameters, as `outline` spells them.
    let checked = |function: &Text, forms: &[&str], c: &str| -> Result<&Signature> {
        let signature = &facts.functions[names.exactly(function)?].signature;
        let found: Vec<_> = signature
            .returns
            .iter()
            .chain(signature.parameters.iter().map(|(_, ty)| ty))
            .map(|ty| outline(ty, &facts.types))
            .collect();
        match forms.contains(&found.join(" ").as_str()) && !signature.variadic {
            true => Ok(signature),
            false => Err(Error::at(
                function.span(),
                format!("`{function}` does not have the signature for this"),
            )
            .help(format!("it must be `{c}`"))),
        }
    };
    checked(&written.list, &["int *int ***any"], "int f(unsigned *count, Creator **creators)")?;
    let describing = ["", " **char", " **char **char"]
        .map(|extra| format!("int *any **char **char *int ***char ***char ***char{extra}"));
    let describe = checked(
        &written.describe,
        &describing.each_ref().map(String::as_str),
        "int f(Creator, const char **name, const char **doc, unsigned *count, const char ***names, const char ***types, const char ***docs)",
    )?;
    let create = checked(
        &written.create,
        &["int *any int **char **char **any"],
        "int f(Creator, unsigned count, const char **keys, const char **values, Handle *out)",
    )?;
    written
        .error
        .as_ref()
        .map(|error| checked(error, &["*char"], "const char *f(void)"))
        .transpose()?;
    let handle = match create.parameters.last().map(|(_, ty)| facts.types.unaliased(ty)) {
        Some(Type::Ptr(handle)) if matches!(facts.types.unaliased(handle), Type::Ptr(_)) => {
            handle.name().map(str::to_owned)
        }
        _ => None,
    };
    let symbol =
        |function: &Text| names.exactly(function).map(|name| leak::c_text(facts.symbol(name)));
    Ok(Family {
        name: name.get_ref().clone(),
        functions: leak::one(rt::Family {
            name: leak::text(name.get_ref()),
            list: symbol(&written.list)?,
            describe: symbol(&written.describe)?,
            create: symbol(&written.create)?,
            error: written.error.as_ref().map(symbol).transpose()?,
            extra_outputs: (describe.parameters.len() - 7) as u8,
        }),
        handle,
        operations: Vec::new(),
    })
}

/// As much of a type as matters for passing it.
fn outline(ty: &Type, types: &Types) -> String {
    match types.underlying(ty) {
        Type::Ptr(to) | Type::ConstPtr(to) => format!("*{}", outline(to, types)),
        ty => match ty.name() {
            Some("c_int" | "c_uint" | "i32" | "u32") => "int".to_owned(),
            Some("c_char") => "char".to_owned(),
            _ => "any".to_owned(),
        },
    }
}

/// Gives a family its operations, and warns of the type strings that are not understood.
pub fn fill(
    family: &mut Family,
    written: &schema::Family,
    described: &[facts::Operation],
) -> Option<Error> {
    let inputs: Vec<_> =
        written.inputs.iter().map(|pattern| WildMatch::new(pattern.get_ref())).collect();
    let mut unknown = Vec::new();
    for facts::Operation { name, doc, arguments } in described {
        let mut operation = Operation {
            name: format!("{}.{name}", family.name),
            doc: doc.clone(),
            ..Operation::default()
        };
        for [name, string, doc] in arguments {
            let parsed = type_string::parse(string);
            if inputs.iter().any(|pattern| pattern.matches(&parsed.text)) {
                operation.inputs.push(name.clone());
            } else if let Some(earlier) =
                operation.arguments.iter_mut().find(|argument| argument.name == *name)
            {
                earlier.required |= parsed.required;
            } else {
                unknown.extend(parsed.kind.is_none().then_some(parsed.text));
                let kind = parsed.kind.unwrap_or(Kind::Rust("&str".to_owned()));
                let (name, doc) = (name.clone(), doc.clone());
                operation.arguments.push(Argument {
                    name,
                    doc,
                    kind,
                    required: parsed.required,
                    default: parsed.default,
                });
            }
        }
        family.operations.push(operation);
    }
    let count = unknown.len();
    let kinds: Vec<_> = std::collections::BTreeSet::from_iter(unknown)
        .iter()
        .map(|text| format!("`{text}`"))
        .collect();
    let message = format!(
        "{}: {count} type strings are not understood, and become string arguments",
        family.name
    );
    (count > 0).then(|| {
        Error::at(written.describe.span(), message)
            .help(format!("they are {}", kinds.join(", ")))
            .into_warning()
    })
}
