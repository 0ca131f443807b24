//! The order of validation.

use super::context::Context;
use super::{
    calls, cycles, discovery, extensions, fallbacks, foreign, functions, names, operations, owners,
    search, types,
};
use crate::describe::Description;
use crate::error::{Error, Result};
use crate::facts::Facts;
use crate::model::Model;

/// `lender` is the built-in API whose discovery is used if `[targets]` is missing. The families
/// have no operations yet, since only their library can list those.
pub fn validate(
    description: &Description,
    mut facts: Facts,
    lender: Option<Model>,
    warnings: &mut Vec<Error>,
) -> Result<Model> {
    let api = &description.api;
    names::check_description(api)?;
    discovery::add_members(api, &mut facts)?;
    types::apply(api, &mut facts)?;
    let lookups = discovery::lookups(api, &facts, lender.as_ref())?;
    let (discovery, properties) = discovery::discover(api, &facts, &lookups, lender)?;
    let mut context = Context { description, api, facts: &facts, discovery, properties };
    context.properties = discovery::add_conditions(&context)?;
    let families = operations::families(&mut context)?;
    context.check_lifetimes()?;
    context.warn_of_unchecked_since(warnings);

    let mut functions = functions::annotate(&context, &lookups)?;
    let extensions = extensions::build(&context, &functions, warnings)?;
    functions::link_aliases(&mut functions, &extensions);
    let fallbacks = fallbacks::build(&context, &functions, &extensions)?;
    let gaps = fallbacks::gaps(&context, &functions)?;
    let calls = calls::build(&context, &functions, warnings)?;
    let name = api.name.get_ref().clone();
    let base = api.extends.as_ref().map(|base| base.get_ref().to_ascii_lowercase());
    let mut model = Model {
        short_title: api.short_title.as_ref().or(api.title.as_ref()).unwrap_or(&name).clone(),
        title: api.title.clone().unwrap_or_else(|| name.clone()),
        crate_name: (api.crate_name.as_ref())
            .map_or_else(|| format!("{name}-bindings"), ToString::to_string),
        base: base.filter(|base| *base != name),
        name,
        license: api.license.clone(),
        package: api.package.clone(),
        backend: api.backend,
        toolkit: api.search.searcher(),
        abi: api.abi,
        safe_to_load: api.safe_to_load,
        search: search::build(&context)?,
        constant_docs: types::constant_docs(api, &facts)?,
        helpers: api.helpers.as_ref().map(|file| description.read(file)).transpose()?,
        discovery: context.discovery,
        properties: context.properties,
        families,
        extensions,
        functions,
        fallbacks,
        gaps,
        calls,
        types: facts.types,
        constants: facts.constants,
        foreign_types: Default::default(),
        lent_types: Vec::new(),
        dependencies: api.dependencies.clone(),
    };
    foreign::add_named(api, &mut model)?;
    cycles::check(api, &model)?;
    owners::assign(api, &mut model)?;
    names::check_model(api, &model)?;
    Ok(model)
}
