//! Types and signatures as Rust source, laid out as rustfmt would.

use super::names;
use crate::describe::schema::Abi;
use crate::facts::{Signature, Type};

pub const MAX_WIDTH: usize = 100;

#[derive(Clone, Copy)]
pub struct Spelling {
    abi: Abi,
}

impl Spelling {
    pub fn new(abi: Abi) -> Self {
        Self { abi }
    }

    pub fn ty(self, ty: &Type) -> String {
        match ty {
            Type::Named(name) => names::type_name(name),
            Type::Ptr(to) => format!("*mut {}", self.ty(to)),
            Type::ConstPtr(to) => format!("*const {}", self.ty(to)),
            Type::Array(element, len) => format!("[{}; {len}]", self.ty(element)),
            Type::Callback(signature) => format!("Option<{}>", self.pointer(signature)),
        }
    }

    /// The function pointer type, on one line.
    pub fn pointer(self, signature: &Signature) -> String {
        format!(
            "{}({}){}",
            self.keywords(signature),
            self.parameters(signature).join(", "),
            self.returns(signature)
        )
    }

    /// The function pointer type between `before` and `after`, on as many lines as it needs.
    pub fn pointer_between(
        self,
        indent: usize,
        before: &str,
        signature: &Signature,
        after: &str,
    ) -> String {
        let head = format!("{before}{}", self.keywords(signature));
        list(indent, &head, &self.parameters(signature), &(self.returns(signature) + after))
    }

    /// The same without the parameters' names.
    pub fn bare_pointer_between(
        self,
        indent: usize,
        before: &str,
        signature: &Signature,
        after: &str,
    ) -> String {
        let head = format!("{before}{}", self.keywords(signature));
        let types = signature.parameters.iter().map(|(_, ty)| self.ty(ty));
        let types = Vec::from_iter(types.chain(signature.variadic.then(|| "...".to_owned())));
        list(indent, &head, &types, &(self.returns(signature) + after))
    }

    fn keywords(self, signature: &Signature) -> &'static str {
        match self.abi {
            Abi::System if !signature.variadic => "unsafe extern \"system\" fn",
            _ => "unsafe extern \"C\" fn",
        }
    }

    pub fn parameters(self, signature: &Signature) -> Vec<String> {
        let typed =
            |(name, ty): &(String, Type)| format!("{}: {}", names::escape(name), self.ty(ty));
        signature
            .parameters
            .iter()
            .map(typed)
            .chain(signature.variadic.then(|| "...".to_owned()))
            .collect()
    }

    pub fn returns(self, signature: &Signature) -> String {
        signature.returns.as_ref().map(|ty| format!(" -> {}", self.ty(ty))).unwrap_or_default()
    }
}

/// `head(items)tail`, with one item on each line if it does not fit. The first line is not indented.
pub fn list(indent: usize, head: &str, items: &[String], tail: &str) -> String {
    let line = format!("{head}({}){tail}", items.join(", "));
    if indent + line.len() <= MAX_WIDTH || items.is_empty() {
        return line;
    }
    let margin = " ".repeat(indent);
    let lines: String = items.iter().map(|item| format!("{margin}    {item},\n")).collect();
    format!("{head}(\n{lines}{margin}){tail}")
}

/// The items on lines of their own between `open` and `close`, with as many on each as fit.
pub fn filled(open: &str, items: impl IntoIterator<Item = String>, close: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut().filter(|line| line.len() + item.len() + 2 <= MAX_WIDTH) {
            Some(line) => *line += &format!(" {item},"),
            None => lines.push(format!("    {item},")),
        }
    }
    format!("{open}\n{}\n{close}", lines.join("\n"))
}

/// A top-level `left = right;`.
pub fn assignment(left: &str, right: &str) -> String {
    let line = format!("{left} = {right};");
    match left.split_once(": ") {
        _ if line.len() <= MAX_WIDTH => line,
        Some((name, ty)) if left.len() + 2 > MAX_WIDTH => format!("{name}:\n    {ty} = {right};"),
        _ => format!("{left} =\n    {right};"),
    }
}

/// A 64-bit value at or near a limit of a type whose width varies, such as C's `~7UL`, written so that
/// it stays there on a target where that type has 32 bits.
pub fn from_limit(value: i128, ty: &str) -> Option<String> {
    let (limit, step, distance) = match ty {
        "c_ulong" | "usize" if value == i64::MAX.into() => return Some(format!("{ty}::MAX / 2")),
        "c_ulong" | "usize" => ("MAX", '-', i128::from(u64::MAX) - value),
        "c_long" | "isize" if value < 0 => ("MIN", '+', value - i128::from(i64::MIN)),
        "c_long" | "isize" => ("MAX", '-', i128::from(i64::MAX) - value),
        _ => return None,
    };
    let farthest = if matches!(ty, "c_long" | "isize") { i32::MAX.into() } else { u32::MAX.into() };
    match distance {
        0 => Some(format!("{ty}::{limit}")),
        1.. if distance <= farthest => Some(format!("{ty}::{limit} {step} {distance}")),
        _ => None,
    }
}

/// A string literal of printable ASCII, whatever the text holds.
pub fn string(text: &str) -> String {
    format!("\"{}\"", text.escape_default()).replace("\\'", "'")
}

/// `open items close`, with one item on each line if that is too long. Items may have lines of their own.
pub fn block(open: &str, items: impl IntoIterator<Item = String>, close: &str) -> String {
    let items = Vec::from_iter(items);
    let (gap, line) = (if close == "}" { " " } else { "" }, items.join(", "));
    if items.is_empty() || !line.contains('\n') && open.len() + line.len() < MAX_WIDTH - 24 {
        return format!("{open}{gap}{line}{gap}{close}");
    }
    let lines: String =
        items.iter().map(|item| format!("    {},\n", item.replace('\n', "\n    "))).collect();
    format!("{open}\n{lines}{close}")
}
