//! Which files there are, and which template makes each.

use capgen_capabilities::__private::override_variable;
use serde_json::{Value as Json, json};

use super::templates::{Files, Templates};
use super::{
    calls, catalog, docs, fallbacks, intrinsics, operations, package, properties, runtime, stubs,
    tables, targets, types,
};
use crate::error::Result;
use crate::facts::Scope;
use crate::lower::lower;
use crate::model::Model;
use crate::rust::names;

/// What the output is.
pub enum Layout {
    /// A crate, with the keys of its dependency on the run-time crate, or else with a copy of that.
    Crate(Option<toml::Table>),
    Module,
}

struct Renderer<'a> {
    model: &'a Model,
    templates: &'a Templates,
    api: Json,
    /// The folder of the Rust files.
    sources: &'static str,
    files: Files,
}

pub fn render(model: &Model, layout: &Layout, templates: &Templates) -> Result<Files> {
    let scopes = model.discovery.scopes();
    let is_crate = matches!(layout, Layout::Crate(_));
    let is_bitcode = model.search.bitcode;
    let api = json!({
        "name": model.name,
        "title": docs::comment(0, [&model.title]).concat().trim(),
        "short_title": docs::comment(0, [&model.short_title]).concat().trim(),
        "crate": is_crate.then(|| model.crate_identifier()),
        "path_variable": override_variable(&model.name),
        "safe_to_load": model.safe_to_load,
        "is_crate": is_crate && !is_bitcode,
        "is_bitcode": is_bitcode,
        "has_rescue": model.backend.has_rescue,
        "support": model.backend.feature,
        "extras": Vec::from_iter(model.backend.extras.iter().map(|extra| {
            json!({ "name": extra.name, "is_module": extra.is_module })
        })),
        "features": package::features(model),
        "has_platforms": scopes.contains(&Scope::Platform),
        "has_devices": scopes.contains(&Scope::Device),
        "has_fallbacks": model.fallbacks.is_some(),
        "has_calls": !model.calls.functions.is_empty(),
        "has_gaps": !model.gaps.functions.is_empty(),
        "has_routed_tables": model.extensions.keys().any(|name| fallbacks::is_routed(name, model)),
        "has_properties": model.properties.values().any(|property| property.key.is_some()),
        "objects": Vec::from_iter(model.discovery.objects.keys()),
        "needs_others": model.with_needed().len() > 1,
        "has_operations": !model.families.is_empty(),
        "generator": env!("CARGO_PKG_VERSION"),
    });
    let sources = if is_crate { "src/" } else { "" };
    let mut renderer = Renderer { model, templates, api, sources, files: Files::new() };
    if is_bitcode {
        renderer.intrinsics(is_crate)?;
    }
    renderer.source(
        if is_crate && !is_bitcode { "lib.rs" } else { "mod.rs" },
        "lib.rs",
        json!({}),
    )?;
    renderer.targets()?;
    renderer.catalog()?;
    renderer.tables()?;
    renderer.types()?;
    if !is_bitcode {
        renderer.source("stubs.rs", "stubs.rs", stubs::stubs(model))?;
    }
    renderer.fallbacks()?;
    renderer.calls()?;
    renderer.gaps()?;
    renderer.operations()?;
    if let Layout::Crate(runtime) = layout {
        renderer.manifest(runtime.as_ref())?;
        renderer.file("README.md".to_owned(), "README.md", package::readme(model))?;
        if package::has_our_licence(model) {
            renderer.files.extend(package::licences());
        }
    }
    Ok(renderer.files)
}

impl Renderer<'_> {
    fn file(&mut self, path: String, template: &str, view: Json) -> Result<()> {
        let data = Json::from_iter([("api", self.api.clone()), ("it", view)]);
        self.files.insert(path, self.templates.render(template, &data)?);
        Ok(())
    }

    fn source(&mut self, path: &str, template: &str, view: Json) -> Result<()> {
        self.file(format!("{}{path}", self.sources), template, view)
    }

    /// Source that came with the description.
    fn copy(&mut self, path: &str, source: &str) -> Result<()> {
        let notice = self.templates.render("notice", &json!({ "api": self.api }))?;
        self.files.insert(format!("{}{path}", self.sources), format!("{notice}\n{source}"));
        Ok(())
    }

    fn targets(&mut self) -> Result<()> {
        let model = self.model;
        for level in &model.discovery.levels {
            let template = if level.scope == Scope::Library { "library.rs" } else { "target.rs" };
            self.source(&format!("{}.rs", level.scope), template, targets::level(level, model))?;
        }
        let objects = model.discovery.objects.keys().map(|name| targets::object(name, model));
        match Vec::from_iter(objects) {
            objects if objects.is_empty() => Ok(()),
            objects => self.source("objects.rs", "objects.rs", objects.into()),
        }
    }

    fn catalog(&mut self) -> Result<()> {
        let lowered = lower(self.model)?;
        let catalog::Printed { root, calls } = catalog::print(lowered, self.model);
        let names = catalog::words(self.model.names());
        self.source("catalog/mod.rs", "catalog.rs", json!({ "statics": root, "names": names }))?;
        self.source("catalog/calls.rs", "calls.rs", json!({ "statics": calls }))?;
        let keys = properties::keys(self.model, lowered);
        keys.map_or(Ok(()), |keys| self.source("property.rs", "property.rs", keys))
    }

    fn tables(&mut self) -> Result<()> {
        let public = self.model.extensions.iter().filter(|(_, extension)| extension.public);
        let mut index = Vec::new();
        for (name, extension) in public {
            let mut table = tables::table(name, extension, self.model);
            if table["has_functions"] == true {
                let entry = json!({ "has_functions": true, "name": table["name"], "module": table["module"] });
                let path = format!("tables/{}.rs", names::module(name));
                self.source(&path, "table.rs", std::mem::replace(&mut table, entry))?;
            }
            index.push(table);
        }
        self.source("tables/mod.rs", "tables.rs", index.into())
    }

    fn types(&mut self) -> Result<()> {
        let types::TypeViews { aliases, enums, records, constants, guards } =
            types::views(self.model);
        let mut modules = Vec::new();
        for (module, items) in
            [("aliases", aliases), ("constants", constants), ("enums", enums), ("records", records)]
        {
            if !items.is_empty() {
                self.source(&format!("types/{module}.rs"), &format!("{module}.rs"), items.into())?;
                modules.push(module);
            }
        }
        if let Some(source) = &self.model.helpers {
            self.copy("types/helpers.rs", source)?;
            modules.push("helpers");
        }
        self.source("types/mod.rs", "types.rs", json!({ "modules": modules, "guards": guards }))
    }

    fn fallbacks(&mut self) -> Result<()> {
        let Some(fallbacks) = &self.model.fallbacks else { return Ok(()) };
        self.source("fallbacks/mod.rs", "fallbacks.rs", fallbacks::table(fallbacks, self.model))?;
        if self.api["has_routed_tables"] == true {
            self.source("routed.rs", "routed.rs", fallbacks::routed(fallbacks, self.model))?;
        }
        for (module, source) in &fallbacks.modules {
            self.copy(&format!("fallbacks/{module}.rs"), source)?;
        }
        Ok(())
    }

    fn calls(&mut self) -> Result<()> {
        if self.api["has_calls"] == true {
            for (path, template, view) in calls::files(self.model) {
                self.source(&format!("calls/{path}"), template, view)?;
            }
        }
        Ok(())
    }

    fn gaps(&mut self) -> Result<()> {
        if self.api["has_gaps"] == true {
            self.source("catalog/gaps/mod.rs", "gaps.rs", fallbacks::gaps(self.model))?;
        }
        let mut modules = self.model.gaps.modules.iter();
        modules.try_for_each(|(name, source)| self.copy(&format!("catalog/gaps/{name}.rs"), source))
    }

    /// A crate of bitcode is also built for the GPU, so what the host needs moves down a folder.
    fn intrinsics(&mut self, is_crate: bool) -> Result<()> {
        let groups = intrinsics::groups(self.model);
        if is_crate {
            self.source("lib.rs", "bitcode.rs", json!({}))?;
            self.source("device.rs", "nvptx.rs", groups.clone().into())?;
            self.sources = "src/host/";
        }
        for group in &groups {
            let path = format!("intrinsics/{}.rs", group["module"].as_str().unwrap_or_default());
            self.source(&path, "group.rs", group.clone())?;
        }
        self.source("intrinsics/mod.rs", "intrinsics.rs", groups.into())
    }

    fn operations(&mut self) -> Result<()> {
        let mut index = Vec::new();
        for family in &self.model.families {
            let (name, module) = (&family.name, names::module(&family.name));
            self.source(
                &format!("operations/{module}.rs"),
                "family.rs",
                operations::family(family),
            )?;
            index
                .push(json!({ "name": name, "module": module, "accessor": names::accessor(name) }));
        }
        if index.is_empty() {
            Ok(())
        } else {
            self.source("operations/mod.rs", "operations.rs", index.into())
        }
    }

    fn manifest(&mut self, runtime: Option<&toml::Table>) -> Result<()> {
        let model = self.model;
        // A name of its own keeps two copies apart in one lock file.
        let package = format!("{}-capabilities", model.crate_name);
        let copy = toml::Table::from_iter([
            ("package".into(), package.clone().into()),
            ("path".into(), "runtime".into()),
        ]);
        let keys = runtime.unwrap_or(&copy).iter().map(|(key, value)| format!("{key} = {value}"));
        let features = runtime::required_features(model);
        let manifest = json!({
            "package": package::metadata(model),
            "has_copied_runtime": runtime.unwrap_or(&copy).contains_key("package"),
            "features": toml::Value::from(features.clone()).to_string(),
            "runtime": keys.collect::<Vec<_>>(),
            "dependencies": package::dependencies(model),
        });
        self.file("Cargo.toml".to_owned(), "Cargo.toml", manifest)?;
        if runtime.is_none() {
            let offered = package::features(model).into_iter().map(|feature| feature.name);
            let offered = features.into_iter().chain(offered);
            for (path, source) in runtime::copy(&package, Some(offered.collect()), self.templates)?
            {
                self.files.insert(format!("runtime/{path}"), source);
            }
        }
        Ok(())
    }
}
