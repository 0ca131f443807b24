//! A model as the one catalog, which `probe` runs and `render` prints.

mod arrays;
mod rows;

use capgen_capabilities::{__private as rt, Source};

use self::arrays::{Arrays, MAX_ROWS};
use crate::error::{Error, Result};
use crate::leak::{self, all, text};
use crate::model::{Level, Model, Need, Object};

#[derive(Clone, Copy)]
pub struct Lowered {
    pub api: &'static rt::Api,
    pub catalog: &'static rt::Catalog,
}

pub fn lower(model: &Model) -> Result<Lowered> {
    let (mut builder, discovery) = (Builder { model, arrays: Arrays::default() }, &model.discovery);
    // What the `Api` reaches comes first, so that it has the same indices in both catalogs.
    let levels = all(discovery.levels.iter().map(|level| builder.level(level)));
    let objects = all(discovery.objects.iter().map(|(name, own)| builder.object(name, own)));
    for (name, _) in model.properties.iter().filter(|(_, property)| property.is_portable) {
        builder.property(name);
    }
    let essentials = builder.arrays.catalog();
    let catalog = leak::one(builder.whole());
    if builder.arrays.is_overfull {
        let message =
            format!("{} has more than {MAX_ROWS} names, functions or conditions", model.name);
        return Err(Error::new(message).help("describe it as several APIs"));
    }
    let asks_for_extensions = essentials.conditions.iter().any(|own| own.extension().is_some());
    let has_named_level = discovery.identities().any(|level| level.named_by.is_some());
    let api = rt::Api {
        name: text(&model.name),
        title: text(&model.short_title),
        base: model.base.as_ref().map(text),
        search: model.search,
        support: (model.toolkit.iter())
            .fold(model.backend.support, |own, toolkit| own.found_by(toolkit.support)),
        statuses: discovery.statuses,
        required: all(discovery.required.iter().copied()),
        needs_version: discovery.needs_version,
        init: discovery.init,
        survives_fork: discovery.survives_fork,
        levels,
        objects,
        essentials: if asks_for_extensions { catalog } else { leak::one(essentials) },
        reads_names: has_named_level.then_some(rt::Judge::name_by),
        entry_point_count: discovery.entry_points.len(),
        extension_count: model.extensions.len(),
        property_count: model.properties.len(),
        // The command checks masks itself, against all of its APIs at once.
        names: "",
    };
    Ok(Lowered { api: leak::one(api), catalog })
}

fn other_api(Need { other, requirement }: &Need) -> rt::OtherApi {
    let Lowered { api, catalog } = lower(other).expect("validation has lowered it");
    // SAFETY: the caller's promise, and nothing is called through what this opens.
    let open = |own: &rt::OtherApi, options: &_| unsafe {
        rt::replay::open(own.api, own.catalog, None, Source::search(), options)
    };
    rt::OtherApi { api, catalog, requirement: text(requirement), open }
}

/// A catalog of the portable properties but these, which has no way to read them.
#[cfg(feature = "cli")]
pub fn portable_catalog(left_out: &[&str]) -> rt::Catalog {
    let mut arrays = Arrays::default();
    for portable in crate::validate::PORTABLE.iter().filter(|own| !left_out.contains(&own.name)) {
        let row = rt::PropertyRow {
            name: arrays.text(portable.name),
            scope: rt::Scope::Device,
            conditions: rt::Conditions(0, 0),
            origin: rt::Origin::Derived(
                rt::FormId(arrays.forms.add(portable.form)),
                rt::Cases(0, 0),
            ),
            is_portable: true,
            varies: false,
        };
        arrays.properties.insert(portable.name.to_owned(), row);
    }
    arrays.catalog()
}

struct Builder<'a> {
    model: &'a Model,
    arrays: Arrays,
}

impl Builder<'_> {
    fn level(&mut self, level: &Level) -> rt::Level {
        rt::Level {
            scope: level.scope.runtime(),
            only_a_loader: level.only_a_loader,
            judges_alone: level.judges_alone,
            listing: level.listing,
            hidden_by: all(level.hidden_by.iter().map(text)),
            parent: level.parent,
            name: level.name,
            named_by: level.named_by.as_ref().map(|name| self.property(name)),
            version: level.version,
            is_uncapped: level.is_uncapped,
            version_prefix: level.version_prefix.as_ref().map(text),
            advertised: all(level.advertised.iter().map(|name| self.property(name))),
            separators: text(&level.separators),
            any_case: level.any_case,
            revisions: all(level.revisions.iter().map(|name| self.property(name))),
        }
    }

    fn object(&mut self, name: &str, object: &Object) -> rt::Object {
        let properties = self.model.properties.iter().filter(|(_, property)| {
            property.is_opt_in && object.takes_names && property.scope == object.of
        });
        rt::Object {
            name: text(name),
            scope: object.of.runtime(),
            opt_in: text(Vec::from_iter(properties.map(|(name, _)| name.as_str())).join(" ")),
            identity: object.identity.as_ref().map(|level| self.level(level)),
            reached_by: object.reached_by,
            has_own_extensions: !object.extensions.is_empty(),
        }
    }

    fn whole(&mut self) -> rt::Catalog {
        let model = self.model;
        for name in model.properties.keys() {
            self.property(name);
        }
        let extensions = all(model.extensions.iter().map(|(name, own)| self.extension(name, own)));
        let fallbacks = model.fallbacks.iter().flat_map(|fallbacks| &fallbacks.functions);
        let fallbacks = all(fallbacks.map(|(name, fallback)| self.fallback(name, fallback)));
        let baseline = model.fallbacks.as_ref().map(|own| self.extension_id(&own.baseline));
        rt::Catalog {
            extensions,
            fallbacks,
            baseline: baseline.map(|baseline| (model.discovery.narrowest().runtime(), baseline)),
            operations: self.arrays.texts(model.operation_names()),
            other_names: self.arrays.texts(&model.discovery.known_names),
            ..self.arrays.catalog()
        }
    }
}
