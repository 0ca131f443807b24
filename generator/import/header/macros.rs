//! What the tokens of a macro tell about it.

use std::collections::HashMap;

use bindgen::callbacks::{Token, TokenKind};

/// Each macro without parameters, and whether it could be one value.
#[derive(Debug, Default)]
pub struct Macros(HashMap<String, bool>);

impl Macros {
    /// `tokens` start with the name. bindgen would take a list, an initialiser or the current line
    /// for a constant.
    pub fn note(&mut self, name: &str, tokens: &[Token]) {
        let mut depth = 0;
        let is_no_value = tokens.iter().skip(1).any(|token| {
            depth += i32::from(*token.raw == *b"(") - i32::from(*token.raw == *b")");
            match &*token.raw {
                b"{" | b";" | b"__LINE__" | b"__COUNTER__" => true,
                b"," => depth == 0,
                word => str::from_utf8(word).is_ok_and(|word| self.0.get(word) == Some(&false)),
            }
        });
        self.0.insert(name.to_owned(), !is_no_value);
    }

    /// The macro behind one of bindgen's constants, and whether it could be one value.
    pub fn get(&self, constant: &str) -> Option<(&str, bool)> {
        // bindgen adds an underscore to a Rust keyword.
        let (name, is_value) = (self.0.get_key_value(constant))
            .or_else(|| self.0.get_key_value(constant.strip_suffix('_')?))?;
        Some((name, *is_value))
    }
}

/// bindgen would panic on a division by zero or a wide character. It only has to tell which macros
/// are constants, so it gets something harmless in their place.
pub fn defuse(tokens: &mut [Token]) {
    for token in tokens {
        match (token.kind, &*token.raw) {
            (TokenKind::Punctuation, b"/" | b"%") => token.raw = Box::new(*b"*"),
            (TokenKind::Literal, [.., b'\'']) => token.raw = Box::new(*b"0"),
            _ => {}
        }
    }
}
