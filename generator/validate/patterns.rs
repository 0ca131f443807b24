//! Finding declarations by name or by pattern.

use wildmatch::WildMatch;

use crate::describe::schema::Text;
use crate::error::{Error, Result};

/// The names of one kind of declaration.
pub struct Names<'a> {
    kind: &'static str,
    /// Sorted, each with its place in the source.
    names: Vec<(&'a str, usize)>,
}

pub fn is_pattern(text: &str) -> bool {
    text.contains(['*', '?'])
}

impl<'a> Names<'a> {
    pub fn new(kind: &'static str, names: impl IntoIterator<Item = &'a String>) -> Self {
        let mut names: Vec<_> = names.into_iter().map(String::as_str).zip(0..).collect();
        names.sort_unstable();
        Self { kind, names }
    }

    /// What a name or pattern matches, in the source's order. No match is an error.
    pub fn matching(&self, pattern: &Text) -> Result<Vec<&'a str>> {
        let text = pattern.get_ref();
        let prefix = text.split(['*', '?']).next().unwrap_or_default();
        let start = self.names.partition_point(|(name, _)| *name < prefix);
        let candidates =
            self.names[start..].iter().take_while(|(name, _)| name.starts_with(prefix));
        let mut found: Vec<_> = if is_pattern(text) {
            let matcher = WildMatch::new(text);
            candidates.filter(|(name, _)| matcher.matches(name)).collect()
        } else {
            candidates.take(1).filter(|(name, _)| name == text).collect()
        };
        if found.is_empty() {
            return Err(self.no_match(pattern));
        }
        found.sort_unstable_by_key(|(_, place)| place);
        Ok(found.into_iter().map(|(name, _)| *name).collect())
    }

    pub fn matching_any(&self, patterns: &[Text]) -> Result<Vec<&'a str>> {
        let found: Result<Vec<_>> = patterns.iter().map(|pattern| self.matching(pattern)).collect();
        Ok(found?.concat())
    }

    /// The one declaration with this very name.
    pub fn exactly(&self, name: &Text) -> Result<&'a str> {
        match self.matching(name)?[..] {
            [found] if found == name.get_ref() => Ok(found),
            _ => Err(Error::at(
                name.span(),
                format!("one {} is needed here, not a pattern", self.kind),
            )),
        }
    }

    fn no_match(&self, pattern: &Text) -> Error {
        let (text, kind) = (pattern.get_ref(), self.kind);
        let message = match is_pattern(text) {
            true => format!("the pattern `{text}` matches no {kind}"),
            false => format!("there is no {kind} named `{text}`"),
        };
        let known = self.names.iter().map(|(name, _)| name);
        let otherwise = "check its spelling, and the `headers` and `defines` that declare it";
        Error::at(pattern.span(), message).suggest(&text.replace(['*', '?'], ""), known, otherwise)
    }
}
