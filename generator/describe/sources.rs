//! The texts that a description's spans point into.

use std::ops::Range;

use crate::error::{Error, Excerpt};

/// The span of something that no text spells out, such as an imported extension.
pub const NOWHERE: Range<usize> = usize::MAX..usize::MAX;

/// The description and any annotated headers, laid end to end so that one range names a spot.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sources(Vec<Source>);

#[derive(Clone, Debug, PartialEq)]
struct Source {
    start: usize,
    path: String,
    text: String,
}

impl Sources {
    /// Returns the offset of the text's first byte.
    pub fn add(&mut self, path: String, text: String) -> usize {
        let start = self.0.last().map_or(0, |last| last.start + last.text.len() + 1);
        self.0.push(Source { start, path, text });
        start
    }

    /// Gives an error the lines that it points at.
    pub fn locate(&self, error: Error) -> Error {
        error.locate(|span| {
            let Source { start, path, text } = self.0.iter().rfind(|it| it.start <= span.start)?;
            let (before, from) = text.split_at_checked(span.start - start)?;
            let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
            let rest_of_line = from.find('\n').unwrap_or(from.len());
            let column = before.len() - line_start;
            Some(Excerpt {
                path: path.clone(),
                first_line: before.matches('\n').count() + 1,
                text: text[line_start..before.len() + rest_of_line].to_owned(),
                span: column..column + span.len().min(rest_of_line),
            })
        })
    }
}
