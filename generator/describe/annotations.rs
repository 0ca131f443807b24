//! Annotations in a header's doc comments, read into the same form as a description's keys.

use std::path::PathBuf;

use capgen_capabilities::__private::nearest;
use toml::Spanned;

use super::comments::{self, Subject};
use super::schema::Text;
use crate::error::Error;

const TAGS: [&str; 8] =
    ["extension", "since", "optional", "alias", "requires", "version", "role", "safe"];

/// One doc comment's tags, and the function that it is about.
pub struct Annotation {
    /// `None` for a comment that stands alone, and so is about its extension.
    pub function: Option<String>,
    pub tags: Vec<Tag>,
}

pub struct Tag {
    pub name: &'static str,
    /// The rest of its line or, for a reason, its paragraph, up to the next tag. If that is empty,
    /// the span is the tag's own.
    pub value: Text,
}

/// A header that has `@extension`. Other tools use `@since` too, so that alone is not enough.
#[derive(Clone, Debug, serde::Deserialize, serde::Serialize)]
pub struct AnnotatedHeader {
    pub path: PathBuf,
    pub text: String,
    /// The functions that it declares, each after its offset, in order.
    pub functions: Vec<(usize, String)>,
}

/// `base` is added to every span.
pub fn read(
    header: &str,
    functions: &[(usize, String)],
    base: usize,
    warnings: &mut Vec<Error>,
) -> Vec<Annotation> {
    let mut annotations = Vec::new();
    for (comment, subject) in comments::read(header, functions) {
        let tags = tags(&header[comment.clone()], base + comment.start, warnings);
        match subject {
            _ if tags.is_empty() => {}
            Subject::Function(name) => annotations.push(Annotation { function: Some(name), tags }),
            Subject::Nothing => annotations.push(Annotation { function: None, tags }),
            Subject::Other => {
                warnings.extend(tags.iter().find(|tag| tag.name == "extension").map(|tag| {
                    let help = "it may be a type, an inline function or behind an `#if`; \
                            a comment about a whole extension needs a blank line after it";
                    let message =
                        "this comment is not on a function that can be bound, and is ignored";
                    Error::at(tag.value.span(), message).help(help).into_warning()
                }))
            }
        }
    }
    annotations
}

/// The version in each function's `@since` or `\since` tag.
#[cfg(feature = "cli")]
pub fn since_tags(
    headers: &[AnnotatedHeader],
) -> std::collections::HashMap<String, capgen_capabilities::Version> {
    let of_one = |AnnotatedHeader { text, functions, .. }: &AnnotatedHeader| {
        let tag = |(comment, subject): (std::ops::Range<usize>, _)| {
            let Subject::Function(function) = subject else { return None };
            let comment = &text[comment];
            let (_, tag) = comment.split_once("@since").or(comment.split_once("\\since"))?;
            let line = tag.lines().find(|line| line.contains(char::is_alphanumeric))?;
            let runs = line.split(|c: char| !c.is_ascii_digit() && c != '.');
            let numbers = runs.map(|run| run.trim_matches('.')).filter(|run| !run.is_empty());
            // A year or a number in the library's name may come before the version.
            Some((function, numbers.min_by_key(|run| !run.contains('.'))?.parse().ok()?))
        };
        Vec::from_iter(comments::read(text, functions).into_iter().filter_map(tag))
    };
    headers.iter().flat_map(of_one).collect()
}

fn tags(comment: &str, base: usize, warnings: &mut Vec<Error>) -> Vec<Tag> {
    let comment = comment.strip_suffix("*/").map_or(comment, |inner| inner.trim_end_matches('*'));
    let starts_word =
        |at: &usize| comment[..*at].ends_with(|c: char| c.is_whitespace() || "*/!<".contains(c));
    let starts: Vec<_> = comment.match_indices('@').map(|(at, _)| at).filter(starts_word).collect();

    let mut tags = Vec::new();
    for (index, &at) in starts.iter().enumerate() {
        let text = &comment[at + 1..starts.get(index + 1).copied().unwrap_or(comment.len())];
        let (word, text) =
            text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(text.len()));
        let own_span = base + at..base + at + 1 + word.len();
        let Some(name) = nearest(word, &mut TAGS.into_iter()) else { continue };
        if name != word {
            let warning = Error::at(own_span, format!("unknown tag `@{word}`"));
            warnings.push(warning.help(format!("did you mean `@{name}`?")).into_warning());
            continue;
        }

        let mut lines = text.lines();
        let first = lines.next().unwrap_or_default();
        let start = own_span.end + (first.len() - first.trim_start().len());
        let mut value = first.trim().to_owned();
        let span = if value.is_empty() { own_span } else { start..start + value.len() };
        if name == "optional" && !value.is_empty() {
            let prose =
                lines.map(|line| line.trim().trim_start_matches(['*', '/', '!', '<']).trim_start());
            prose
                .take_while(|line| !line.is_empty() && !line.starts_with('\\'))
                .for_each(|line| value.extend([" ", line]));
        }
        tags.push(Tag { name, value: Spanned::new(span, value) });
    }
    tags
}
