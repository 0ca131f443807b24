//! The roles that follow from the `len` and `optional` attributes of parameters.

use indexmap::IndexMap;
use roxmltree::Node;

use super::Dialect;
use super::document::{Registry, items, name, source};
use crate::facts::{Facts, Items, Role, Shape, Signature, Type, Types};

/// The statuses that only say whether a list was cut short.
const PLAIN_SUCCESSES: [&str; 2] = ["VK_SUCCESS", "VK_INCOMPLETE"];

struct Command<'r, 'a> {
    /// Each parameter's element, in the order of the signature.
    parameters: Vec<Node<'a, 'a>>,
    signature: &'r Signature,
    types: &'r Types,
    name: &'r str,
    dialect: &'r dyn Dialect<'a>,
}

/// A registry without any `len` says too little, and gives no roles.
pub fn add<'a>(registry: &Registry<'a>, dialect: &dyn Dialect<'a>, facts: &mut Facts) {
    let commands = registry.commands();
    let parameters = |node| registry.children(node, "param");
    if !commands
        .iter()
        .flat_map(|(_, node)| parameters(*node))
        .any(|node| node.has_attribute("len"))
    {
        return;
    }
    for (name, node) in commands {
        let Some(function) = facts.functions.get_mut(name) else { continue };
        let command = Command {
            parameters: parameters(node).collect(),
            signature: &function.signature,
            types: &facts.types,
            name,
            dialect,
        };
        let mut roles = command.roles();
        let successes = node.attribute("successcodes").into_iter().flat_map(items);
        let others = successes.filter(|status| {
            !PLAIN_SUCCESSES.contains(status) && facts.constants.contains_key(*status)
        });
        let also = Vec::from_iter(others.map(str::to_owned));
        if !also.is_empty() {
            roles.insert("return".to_owned(), Role { also, ..word("status") });
        } else if function.signature.returns.as_ref().is_some_and(|ty| ty.name().is_none()) {
            roles.insert("return".to_owned(), word("raw"));
        }
        function.roles = Some(roles);
    }
}

fn word(word: &str) -> Role {
    Role { is: Some(word.to_owned()), ..Role::default() }
}

impl<'a> Command<'_, 'a> {
    fn roles(&self) -> IndexMap<String, Role> {
        let parameters = self.signature.parameters.iter().zip(&self.parameters);
        let roles =
            parameters.filter_map(|((name, ty), node)| Some((name.clone(), self.role(*node, ty)?)));
        let mut roles = IndexMap::<_, _>::from_iter(roles);
        let lengths = Vec::from_iter(roles.values().filter_map(|role| match &role.items {
            Some(Items::Parameter(length)) => Some(length.clone()),
            _ => role.count.clone().or(role.bytes.clone()),
        }));
        roles.retain(|name, _| !lengths.contains(name));
        roles
    }

    fn role(&self, node: Node<'a, 'a>, ty: &Type) -> Option<Role> {
        let (Type::Ptr(to) | Type::ConstPtr(to)) = ty else { return None };
        let (to, is_const) = (self.types.unaliased(to), matches!(ty, Type::ConstPtr(_)));
        let optional =
            node.attribute("optional").and_then(|list| items(list).next()) == Some("true");
        let text = source(node);
        let declared = text.strip_suffix(']').and_then(|rest| Some(rest.rsplit_once('[')?.1));
        let length = declared.or(node.attribute("len").and_then(|list| list.split(',').next()));
        let is_void = to.name() == Some("c_void");
        let (is_opaque, is_filled_in) = match self.types.shape(to) {
            Some(Shape::Record(record)) => (false, !record.presets.is_empty()),
            shape => (is_void || matches!(shape, Some(Shape::Opaque {})), false),
        };
        let is_character = |ty: &Type| self.types.unaliased(ty).name() == Some("c_char");
        let is_whole_text = length.is_none_or(|length| {
            length == "null-terminated" || length == format!("COMPSIZE({})", name(node))
        });
        let is_single = length.map_or(self.dialect.gives_every_length(), |length| length == "1");
        let is_a_length =
            self.parameters.iter().any(|other| other.attribute("len") == Some(name(node)));
        // The items of a list with a stride may be anywhere.
        let counter =
            length.filter(|_| !node.has_attribute("stride")).and_then(|name| self.parameter(name));
        let fixed = length.and_then(|length| length.parse().ok()).filter(|count| *count > 1);

        let with_length = |length: &str| match is_void {
            true => Role { bytes: Some(length.to_owned()), optional, ..Role::default() },
            false => Role {
                items: Some(Items::Parameter(length.to_owned())),
                optional,
                ..Role::default()
            },
        };
        Some(match counter {
            _ if is_const && is_character(to) && is_whole_text => Role { optional, ..word("text") },
            _ if self.dialect.distrusts_length(self.name, node) => {
                let is_struct = matches!(self.types.shape(to), Some(Shape::Record(_)));
                word(if is_struct { "raw" } else { "unsized" })
            }
            _ if is_opaque && !(is_void && counter.is_some()) => word("raw"),
            Some((length, Type::Ptr(_))) if optional && is_filled_in => with_length(length),
            Some((count, Type::Ptr(_))) if optional => {
                Role { count: Some(count.to_owned()), ..word("out") }
            }
            Some((length, ty)) if ty.integer().is_some() => match to {
                Type::ConstPtr(to) if is_character(to) => {
                    Role { is: Some("text".to_owned()), ..with_length(length) }
                }
                _ => with_length(length),
            },
            _ if is_void => word("raw"),
            _ if is_single && (is_const || is_filled_in || optional || is_a_length) => {
                Role { optional, ..word("ref") }
            }
            _ if is_single => word("out"),
            _ if fixed.is_some() => Role {
                items: fixed.map(Items::Fixed),
                ..if is_const { Role::default() } else { word("out") }
            },
            _ => Role { optional, ..word("unsized") },
        })
    }

    /// A parameter's name in the facts, and its type.
    fn parameter(&self, c_name: &str) -> Option<(&str, &Type)> {
        let place = self.parameters.iter().position(|node| name(*node) == c_name)?;
        let (name, ty) = self.signature.parameters.get(place)?;
        Some((name, self.types.unaliased(ty)))
    }
}
