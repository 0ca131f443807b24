//! A model as the static data that a generated crate would hold, so that `probe` runs the very code
//! that the crate runs. The data is leaked: a run builds it once for each API.

use std::collections::HashMap;
use std::ffi::{CStr, CString};

use capgen_capabilities::__private as rt;

use crate::describe::schema::{Abi, Backend, Toolkit};
use crate::facts::Lookup;
use crate::model::{Condition, Function, Member, Model};

pub fn build(model: &Model) -> (&'static rt::Api, &'static rt::Catalog) {
    let mut builder = Builder { model, built: HashMap::new() };
    let extensions = leak(model.extensions.keys().map(|name| builder.extension(name)));
    let fallbacks =
        model.fallbacks.iter().flat_map(|it| &it.functions).map(|(name, fallback)| rt::Fallback {
            name: text(&model.functions[name].symbol),
            homes: leak(fallback.homes.iter().map(|home| builder.extension(home))),
            emulation: fallback.emulation.as_ref().map(|emulation| rt::Emulation {
                conditions: builder.conditions(&emulation.conditions),
                adapts: emulation.earlier.is_some(),
                timing: emulation.timing.as_deref().map(text),
            }),
        });
    let operations = leak(model.operation_names().map(|name| text(name)));
    let fallbacks = leak(fallbacks);
    let baseline = model
        .fallbacks
        .as_ref()
        .map(|it| (model.backend.narrowest().runtime(), builder.extension(&it.baseline)));
    let catalog = rt::Catalog { extensions, fallbacks, baseline, operations };
    (Box::leak(Box::new(api(model))), Box::leak(Box::new(catalog)))
}

fn api(model: &Model) -> rt::Api {
    let search = &model.search;
    rt::Api {
        name: text(&model.name),
        backend: match model.backend {
            Backend::Plain => rt::plain::BACKEND,
            Backend::Cuda => rt::cuda::BACKEND,
            Backend::Libdevice => rt::libdevice::BACKEND,
            Backend::OpenCl => rt::opencl::BACKEND,
        },
        search: rt::Search {
            linux: texts(&search.linux),
            macos: texts(&search.macos),
            windows: texts(&search.windows),
            folders: texts(&search.folders),
            subfolders: texts(&search.subfolders),
            driver: search.driver,
            toolkits: search.toolkit.map(|Toolkit::Cuda| rt::cuda_toolkits as _),
        },
        version_query: model.version_query.as_ref().map(|query| rt::VersionQuery {
            symbol: symbol(&query.symbol),
            form: query.form,
            scale: query.scale,
            system_abi: model.abi == Abi::System,
        }),
        families: leak(model.families.iter().map(|family| rt::Family {
            name: text(&family.name),
            list: symbol(&family.list),
            describe: symbol(&family.describe),
            create: symbol(&family.create),
            error: family.error.as_deref().map(symbol),
            extra_outputs: family.extra_outputs,
        })),
        extension_count: model.extensions.len(),
        // The command checks masks itself, against all of its APIs at once.
        names: "",
    }
}

struct Builder<'a> {
    model: &'a Model,
    built: HashMap<usize, &'static rt::Extension>,
}

impl Builder<'_> {
    fn extension(&mut self, name: &str) -> &'static rt::Extension {
        let model = self.model;
        let (index, name, extension) =
            model.extensions.get_full(name).expect("names are validated");
        if let Some(built) = self.built.get(&index) {
            return built;
        }
        let built = Box::leak(Box::new(rt::Extension {
            index,
            name: text(name),
            scope: extension.scope.runtime(),
            conditions: self.conditions(&extension.conditions),
            base: extension.base.as_ref().map(|base| self.extension(base)),
            functions: leak(extension.members.iter().map(|member| self.member(member))),
        }));
        self.built.insert(index, built);
        built
    }

    fn member(&mut self, member: &Member) -> rt::Function {
        let functions = &self.model.functions;
        let declared = &functions[&member.function];
        let aliases = leak(declared.aliases.iter().map(|alias| rt::Alias {
            function:
                self.function(&functions[&alias.function], &functions[&alias.function].conditions),
            extension: alias.extension.as_ref().map(|name| self.extension(name)),
        }));
        let function = self.function(declared, &member.conditions).aliases(aliases);
        if member.optional.is_some() { function.optional() } else { function }
    }

    fn function(&mut self, function: &Function, when: &[Condition]) -> rt::Function {
        let lookup = match &function.lookup {
            Lookup::Export => rt::Lookup::Export,
            Lookup::Bitcode(signature) => rt::Lookup::Bitcode(text(signature)),
            Lookup::Platform => rt::Lookup::Platform,
            Lookup::Versioned { base, version, per_thread: None } => {
                rt::Lookup::Versioned(symbol(base), *version)
            }
            Lookup::Versioned { base, version, per_thread: Some((export, since)) } => {
                rt::Lookup::Streamed(symbol(base), *version, symbol(export), *since)
            }
        };
        rt::Function::new(symbol(&function.symbol), lookup).when(self.conditions(when))
    }

    fn conditions(&mut self, conditions: &[Condition]) -> &'static [rt::Condition] {
        leak(conditions.iter().map(|condition| match *condition {
            Condition::Since(version) => rt::Condition::Since(version),
            Condition::Before(version) => rt::Condition::Before(version),
            Condition::Advertised(ref names) => rt::Condition::Advertised(texts(names)),
            Condition::Revision { ref name, min, known } => {
                rt::Condition::Revision { name: text(name), min, known }
            }
            Condition::EarlierRevision(ref name, version) => {
                rt::Condition::EarlierRevision(self.extension(name), version)
            }
            Condition::Attribute { ref name, id, of, mask, since } => {
                rt::Condition::Attribute(rt::Attribute {
                    name: text(name),
                    id,
                    of: of.runtime(),
                    mask,
                    since,
                })
            }
            Condition::Architecture(version) => rt::Condition::Architecture(version),
            Condition::Extension(ref name) => rt::Condition::Extension(self.extension(name)),
            Condition::All(ref inner) => rt::Condition::All(self.conditions(inner)),
            Condition::Any(ref inner) => rt::Condition::Any(self.conditions(inner)),
        }))
    }
}

fn leak<T>(items: impl Iterator<Item = T>) -> &'static [T] {
    Vec::from_iter(items).leak()
}

fn text(text: &str) -> &'static str {
    text.to_owned().leak()
}

fn texts(texts: &[String]) -> &'static [&'static str] {
    leak(texts.iter().map(|it| text(it)))
}

fn symbol(name: &str) -> &'static CStr {
    Box::leak(CString::new(name).expect("symbols are validated").into_boxed_c_str())
}
