//! Annotations in a header's doc comments, read into the same form as a description's keys.

use std::ops::Range;
use std::path::PathBuf;

use toml::Spanned;

use crate::describe::schema::Text;

const TAGS: [&str; 6] = ["extension", "since", "optional", "alias", "requires", "version"];

/// One doc comment's tags, and the function that it is about.
pub struct Annotation {
    /// `None` for a comment that stands alone, and so is about its extension.
    pub function: Option<String>,
    pub tags: Vec<Tag>,
}

pub struct Tag {
    pub name: &'static str,
    /// The rest of its line, up to the next tag. If that is empty, the span is the tag's own.
    pub value: Text,
}

/// A header that has `@extension`. Other tools use `@since` too, so no other counts as annotated.
pub struct AnnotatedHeader {
    pub path: PathBuf,
    pub text: String,
    /// The functions that it declares, each after its offset, in order.
    pub functions: Vec<(usize, String)>,
}

/// `base` is added to every span.
pub fn read(header: &str, functions: &[(usize, String)], base: usize) -> Vec<Annotation> {
    let comments = doc_comments(header);
    let annotation = |(index, comment): (usize, &Range<usize>)| {
        let limit = comments.get(index + 1).map_or(header.len(), |next| next.start);
        let next = functions.get(functions.partition_point(|(offset, _)| *offset < comment.end));
        let function = next.filter(|(offset, _)| {
            let between = header.get(comment.end..*offset).unwrap_or(";");
            let has_blank_line = between
                .split_inclusive('\n')
                .skip(1)
                .any(|it| it.ends_with('\n') && it.trim().is_empty());
            *offset < limit && !between.contains([';', '{', '}']) && !has_blank_line
        });
        let tags = tags(&header[comment.clone()], base + comment.start);
        Annotation { function: function.map(|(_, name)| name.clone()), tags }
    };
    comments.iter().enumerate().map(annotation).filter(|it| !it.tags.is_empty()).collect()
}

/// Each `/** */` and `/*! */`, and each run of `///` or `//!` lines.
fn doc_comments(header: &str) -> Vec<Range<usize>> {
    let mut comments: Vec<Range<usize>> = Vec::new();
    let mut at = 0;
    while let Some(found) = header[at..].find(['/', '"']) {
        let start = at + found;
        let rest = &header[start..];
        let through = |end: &str, from: usize| {
            rest[from..].find(end).map_or(rest.len(), |it| from + it + end.len())
        };
        let len = match rest.as_bytes() {
            [b'/', b'*', ..] => through("*/", 2),
            [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
            // A string can hold what looks like the start of a comment.
            [b'"', ..] => through("\"", 1).min(through("\n", 1)),
            _ => 1,
        };
        at = start + len;
        match (rest.get(..3), comments.last_mut()) {
            (Some("///" | "//!"), Some(last))
                if continues(&header[last.start..start], last.len()) =>
            {
                last.end = at
            }
            (Some("/**" | "/*!" | "///" | "//!"), _) => comments.push(start..at),
            _ => {}
        }
    }
    comments
}

/// Whether `text`, a comment of `len` bytes and what follows it, ends on the line after a `//` one.
fn continues(text: &str, len: usize) -> bool {
    text.starts_with("//") && text[len..].trim_matches([' ', '\t', '\r']) == "\n"
}

fn tags(comment: &str, base: usize) -> Vec<Tag> {
    let comment = comment.strip_suffix("*/").unwrap_or(comment);
    let mut tags = Vec::new();
    for (at, _) in comment.match_indices('@') {
        let (before, rest) = (&comment[..at], &comment[at + 1..]);
        let word = rest.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
        let starts_word = before.ends_with(|c: char| c.is_whitespace() || "*/!".contains(c));
        let Some(name) = TAGS.into_iter().find(|tag| *tag == word && starts_word) else { continue };

        let line = rest[word.len()..].lines().next().unwrap_or_default();
        let line = line.split(" @").next().unwrap_or_default();
        let value = line.trim();
        let start = base + at + 1 + word.len() + (line.len() - line.trim_start().len());
        let span = if value.is_empty() {
            base + at..base + at + 1 + word.len()
        } else {
            start..start + value.len()
        };
        tags.push(Tag { name, value: Spanned::new(span, value.to_owned()) });
    }
    tags
}
