//! What the command tells about headers, beyond their facts.

#![cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command reads it"))]

use std::collections::HashMap;
use std::path::PathBuf;

use indexmap::IndexMap;

use super::survey::{Inclusion, Survey};
use super::translate::mangled;
use crate::describe::annotations::AnnotatedHeader;
use crate::facts::Facts;

#[derive(Default)]
pub struct Outline {
    pub inclusions: Vec<Inclusion>,
    /// The header that first declares each function, be it bound or unbindable.
    pub headers: IndexMap<String, PathBuf>,
    pub left_out: Vec<LeftOut>,
    /// The header of each declaration and macro, other than an enumerator.
    pub homes: HashMap<String, PathBuf>,
    /// The headers whose comments may say which release brought a function.
    pub tagged: Vec<AnnotatedHeader>,
}

/// A function, variable or macro that the crate will not have.
pub struct LeftOut {
    pub name: String,
    pub file: PathBuf,
    pub why: String,
}

impl Outline {
    pub fn new(facts: &Facts, survey: Survey, macros: Vec<LeftOut>) -> Self {
        let (mut headers, mut left_out) = (IndexMap::new(), IndexMap::new());
        for symbol in survey.symbols {
            let names = [symbol.name.clone(), mangled(&symbol.name)];
            let is_declared = |name: &&String| {
                facts.functions.contains_key(*name) || facts.unbindable.contains_key(*name)
            };
            let why = match names.iter().find(is_declared) {
                Some(name) => {
                    headers.entry(name.clone()).or_insert_with(|| symbol.file.clone());
                    facts.unbindable.get(name).map(String::as_str)
                }
                None if facts.documented_names.contains_key(&symbol.name) => None,
                None if symbol.is_function => {
                    Some("it is inline or static, so no library exports it")
                }
                None => (!facts.constants.contains_key(&names[1])).then_some("it is a variable"),
            };
            if let Some(why) = why {
                let entry =
                    LeftOut { name: symbol.name.clone(), file: symbol.file, why: why.into() };
                left_out.entry(symbol.name).or_insert(entry);
            }
        }
        let left_out = left_out.into_values().chain(macros).collect();
        Self { inclusions: survey.inclusions, headers, left_out, ..Self::default() }
    }
}
