//! What is particular to `vk.xml`.

use std::collections::HashMap;

use indexmap::IndexMap;
use roxmltree::Node;

use super::Dialect;
use super::document::{Registry, items, name, source};
use crate::facts::{Extension, Facts, IntegerKind, Lookup, Scope, Shape, Signature, Type};

/// The macros that depend on the width of a pointer.
const UNPORTABLE: [&str; 2] = ["VK_NULL_HANDLE", "VK_USE_64_BIT_PTR_DEFINES"];

pub struct Vulkan<'a> {
    registry: &'a Registry<'a>,
    /// The number of each version.
    numbers: HashMap<&'a str, &'a str>,
    extensions: HashMap<&'a str, Node<'a, 'a>>,
}

/// What must exist before a function's address can be asked for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Level {
    Global,
    Instance,
    Device,
}

impl Level {
    fn of(function: &str, signature: &Signature) -> Self {
        match signature.parameters.first().and_then(|(_, ty)| ty.name()) {
            _ if function == "vkGetInstanceProcAddr" => Self::Global,
            _ if function == "vkGetDeviceProcAddr" => Self::Instance,
            Some("VkInstance" | "VkPhysicalDevice") => Self::Instance,
            Some(ty) if ty.starts_with("Vk") => Self::Device,
            _ => Self::Global,
        }
    }

    fn word(self) -> &'static str {
        match self {
            Self::Global => "global",
            Self::Instance => "instance",
            Self::Device => "device",
        }
    }
}

impl<'a> Vulkan<'a> {
    pub fn new(registry: &'a Registry<'a>) -> Self {
        let versions = registry.children(registry.root, "feature");
        let numbers = versions.filter_map(|node| Some((name(node), node.attribute("number")?)));
        let extensions = registry.section(registry.root, "extensions", "extension");
        let extensions = extensions.map(|node| (name(node), node)).collect();
        Self { registry, numbers: numbers.collect(), extensions }
    }

    fn settle_type(&self, node: Node<'a, 'a>, facts: &mut Facts) {
        let Some(definition) = facts.types.0.get_mut(name(node)) else { return };
        // Its bit-fields fill whole words, so they are laid out alike everywhere.
        definition.only_on = None;
        let (category, is_alias) = (node.attribute("category"), node.has_attribute("alias"));
        match &mut definition.shape {
            Shape::Record(record) => {
                let members = self.registry.children(node, "member");
                let presets =
                    members.filter_map(|member| Some((name(member), member.attribute("values")?)));
                let presets =
                    presets.filter(|(_, constant)| facts.constants.contains_key(*constant));
                record.presets =
                    presets.map(|(field, constant)| (field.into(), constant.into())).collect();
                let heads = node.attribute("structextends").into_iter().flat_map(items);
                record.extends = heads.map(str::to_owned).collect();
            }
            Shape::Alias(base) if !is_alias => {
                let (kind, base) = match (category, base.name()) {
                    _ if name(node) == "VkResult" => (IntegerKind::Status, base.clone()),
                    (Some("bitmask"), _) => (IntegerKind::Flags, base.clone()),
                    (Some("enum"), Some("i32")) => (IntegerKind::Enum, base.clone()),
                    // A type of its own keeps one kind of handle from passing for another.
                    (Some("handle"), _) if source(node).contains("NON_DISPATCHABLE") => {
                        (IntegerKind::Enum, Type::named("u64"))
                    }
                    _ => return,
                };
                definition.shape = Shape::Newtype(kind, base);
            }
            _ => {}
        }
    }

    /// A table comes from one object, so the functions of another level move to a table of their own,
    /// whose name ends with that level's.
    fn split_tables(&self, facts: &mut Facts) {
        let mut latest = HashMap::new();
        for (name, mut whole) in std::mem::take(&mut facts.extensions) {
            let is_of_instance =
                self.extensions.get(&*name).and_then(|node| node.attribute("type"))
                    == Some("instance");
            let mut parts = IndexMap::<_, Vec<_>>::new();
            for function in std::mem::take(&mut whole.functions) {
                let declared = &mut facts.functions[&function];
                let level = if is_of_instance {
                    Level::Instance
                } else {
                    Level::of(&function, &declared.signature)
                };
                if level != Level::Global {
                    declared.lookup = Lookup::Resolver(level.word().to_owned());
                }
                match level {
                    _ if is_of_instance => whole.functions.push(function),
                    Level::Device => whole.functions.push(function),
                    _ => parts.entry(level).or_default().push(function),
                }
            }
            whole.scope = Some(if is_of_instance { Scope::Library } else { Scope::Device });
            let parts = Vec::from_iter(parts.into_iter().map(|(level, functions)| {
                let own_name = format!("{name}_{}", level.word());
                let conditions =
                    whole.conditions.extract_if(.., |function, _| functions.contains(function));
                let part = Extension {
                    conditions: conditions.collect(),
                    functions,
                    ..Extension::default()
                };
                let part = match whole.since {
                    since @ Some(_) => {
                        let includes = latest.insert(level, own_name.clone());
                        Extension { scope: Some(Scope::Library), since, includes, ..part }
                    }
                    None => Extension { scope: whole.scope, requires: Some(name.clone()), ..part },
                };
                (own_name, part)
            }));
            facts.extensions.insert(name, whole);
            facts.extensions.extend(parts);
        }
    }
}

impl<'a> Dialect<'a> for Vulkan<'a> {
    fn prelude(&self) -> &str {
        "#define VKAPI_PTR\n#define VK_USE_64_BIT_PTR_DEFINES 0"
    }

    fn constant_type(&self, constant: Node<'a, 'a>) -> Option<&'a str> {
        let block = constant
            .parent()
            .filter(|block| matches!(block.attribute("type"), Some("enum" | "bitmask")));
        let is_revision = name(constant).ends_with("_SPEC_VERSION");
        (constant.attribute("extends").or(constant.attribute("type")))
            .or(block.map(name))
            .or(is_revision.then_some("uint32_t"))
    }

    /// A version goes by its number, and stands in for an extension that was promoted to it.
    fn dependency(&self, name: &str, depends: &str) -> String {
        let successors = std::iter::successors(Some(name), |name| {
            self.extensions.get(name)?.attribute("promotedto")
        });
        match successors
            .take(self.extensions.len() + 1)
            .find_map(|name| self.numbers.get_key_value(name))
        {
            Some((version, number)) if *version == name => (*number).to_owned(),
            // Newer registries say so themselves.
            Some((version, number)) if !depends.contains(version) => {
                format!("({number} or {name})")
            }
            _ => name.to_owned(),
        }
    }

    fn gives_every_length(&self) -> bool {
        true
    }

    /// A `VkBaseOutStructure` is only the start of a larger struct.
    fn distrusts_length(&self, _: &str, parameter: Node<'a, 'a>) -> bool {
        source(parameter).contains("VkBaseOutStructure")
    }

    fn finish(&self, facts: &mut Facts) {
        self.registry.types().for_each(|node| self.settle_type(node, facts));
        facts.constants.retain(|name, _| !UNPORTABLE.contains(&name.as_str()));
        for extension in facts.extensions.values_mut() {
            extension.constants.retain(|name| !UNPORTABLE.contains(&name.as_str()));
        }
        self.split_tables(facts);
    }
}
