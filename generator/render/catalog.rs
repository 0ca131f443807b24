//! What the templates are told of the static data that the run-time crate reads.

use capgen_capabilities::Version;
use serde_json::{Value as Json, json};

use super::names::static_name;
use super::spelling::{string, strings};
use crate::describe::schema::Abi;
use crate::facts::Lookup;
use crate::model::{Condition, Function, Member, Model};

pub fn api(model: &Model) -> Json {
    let search = &model.search;
    let query = model.version_query.as_ref().map(|query| {
        json!({
            "symbol": string(&query.symbol),
            "form": format!("{:?}", query.form),
            "scale": format!("{:?}", query.scale),
            "system_abi": model.abi == Abi::System,
        })
    });
    let fallbacks = model.fallbacks.iter().flat_map(|it| &it.functions).map(|(name, fallback)| {
        let emulation = fallback.emulation.as_ref().map(|emulation| {
            json!({
                "conditions": conditions(&emulation.conditions),
                "adapts": emulation.earlier.is_some(),
                "timing": option(emulation.timing.as_deref().map(string)),
            })
        });
        json!({
            "name": string(&model.functions[name].symbol),
            "homes": slice(fallback.homes.iter().map(|home| extension_ref(home))),
            "emulation": emulation,
        })
    });
    let families = model.families.iter().map(|family| {
        json!({
            "name": family.name,
            "list": family.list,
            "describe": family.describe,
            "create": family.create,
            "error": option(family.error.as_ref().map(|name| format!("c{}", string(name)))),
            "extra_outputs": family.extra_outputs,
        })
    });
    json!({
        "linux": strings(&search.linux),
        "macos": strings(&search.macos),
        "windows": strings(&search.windows),
        "folders": strings(&search.folders),
        "subfolders": strings(&search.subfolders),
        "driver": search.driver,
        "toolkit": search.toolkit,
        "version_query": query,
        "families": families.collect::<Vec<_>>(),
        "operations": model.operation_names().map(|name| string(name)).collect::<Vec<_>>(),
        "baseline": option(model.fallbacks.as_ref().map(|it| {
            format!("(Scope::{:?}, {})", model.backend.narrowest(), extension_ref(&it.baseline))
        })),
        "extension_count": model.extensions.len(),
        "names": name_lines(model),
        "statics": model.extensions.keys().map(|name| static_name(name)).collect::<Vec<_>>(),
        "fallbacks": fallbacks.collect::<Vec<_>>(),
    })
}

fn name_lines(model: &Model) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for name in model.names().map(|name| format!("{} ", name.escape_default())) {
        match lines.last_mut().filter(|line| line.len() + name.len() < 90) {
            Some(line) => line.push_str(&name),
            None => lines.push(name),
        }
    }
    lines
}

pub fn extensions(model: &Model) -> Vec<Json> {
    let views = model.extensions.iter().enumerate().map(|(index, (name, extension))| {
        json!({
            "index": index,
            "name": name,
            "static": static_name(name),
            "scope": format!("{:?}", extension.scope),
            "conditions": extension.conditions.iter().map(condition).collect::<Vec<_>>(),
            "base": option(extension.base.as_deref().map(extension_ref)),
            "functions": extension.members.iter().map(|it| member(it, model)).collect::<Vec<_>>(),
        })
    });
    views.collect()
}

fn member(member: &Member, model: &Model) -> String {
    let declared = &model.functions[&member.function];
    let mut source = function(declared, &member.conditions);
    if member.optional.is_some() {
        source += ".optional()";
    }
    if !declared.aliases.is_empty() {
        let aliases = declared.aliases.iter().map(|alias| {
            let extension = option(alias.extension.as_deref().map(extension_ref));
            let other = &model.functions[&alias.function];
            format!(
                "Alias {{ function: {}, extension: {extension} }}",
                function(other, &other.conditions)
            )
        });
        source += &format!("\n            .aliases({})", slice(aliases));
    }
    source
}

fn function(function: &Function, when: &[Condition]) -> String {
    let lookup = match &function.lookup {
        Lookup::Export => "Export".to_owned(),
        Lookup::Bitcode(signature) => format!("Bitcode({})", string(signature)),
        Lookup::Platform => "Platform".to_owned(),
        Lookup::Versioned { base, version, per_thread: None } => {
            format!("Versioned(c\"{base}\", {version})")
        }
        Lookup::Versioned { base, version, per_thread: Some((export, since)) } => {
            format!("Streamed(c\"{base}\", {version}, c\"{export}\", {since})")
        }
    };
    let source = format!("Function::new(c{}, Lookup::{lookup})", string(&function.symbol));
    match when {
        [] => source,
        when => format!("{source}.when({})", conditions(when)),
    }
}

fn conditions(conditions: &[Condition]) -> String {
    slice(conditions.iter().map(condition))
}

fn condition(condition: &Condition) -> String {
    let maybe = |it: &Option<Version>| option(it.as_ref().map(version));
    let variant = match condition {
        Condition::Since(it) => format!("Since({})", version(it)),
        Condition::Before(it) => format!("Before({})", version(it)),
        Condition::Advertised(names) => format!("Advertised({})", strings(names)),
        Condition::Revision { name, min, known } => {
            format!(
                "Revision {{ name: {}, min: {}, known: {} }}",
                string(name),
                maybe(min),
                maybe(known)
            )
        }
        Condition::EarlierRevision(name, it) => {
            format!("EarlierRevision({}, {})", extension_ref(name), version(it))
        }
        Condition::Attribute { name, id, of, mask, since } => format!(
            "Attribute(Attribute {{ name: {}, id: {id:#x}, of: Scope::{of:?}, mask: {}, since: {} }})",
            string(name),
            if *mask == u64::MAX { "!0".to_owned() } else { format!("{mask:#x}") },
            maybe(since),
        ),
        Condition::Architecture(it) => format!("Architecture({})", version(it)),
        Condition::Extension(name) => format!("Extension({})", extension_ref(name)),
        Condition::All(inner) => format!("All({})", conditions(inner)),
        Condition::Any(inner) => format!("Any({})", conditions(inner)),
    };
    format!("Condition::{variant}")
}

fn version(version: &Version) -> String {
    format!("Version::of({:?})", version.numbers())
}

fn extension_ref(name: &str) -> String {
    format!("&{}", static_name(name))
}

fn option(source: Option<String>) -> String {
    source.map_or("None".to_owned(), |source| format!("Some({source})"))
}

fn slice(items: impl Iterator<Item = String>) -> String {
    format!("&[{}]", items.collect::<Vec<_>>().join(", "))
}
