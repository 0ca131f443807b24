//! Refusing extensions that can't be judged without judging themselves.

use std::collections::HashMap;

use crate::describe::schema;
use crate::error::{Error, Result};
use crate::model::Model;

/// Judging recurses once for each link, on whatever stack the caller has.
const MAX_CHAIN: usize = 128;

pub fn check(api: &schema::Api, model: &Model) -> Result<()> {
    let mut walk = Walk { api, model, path: Vec::new(), heights: HashMap::new() };
    model.extensions.keys().try_for_each(|name| walk.height(name).map(drop))
}

struct Walk<'a> {
    api: &'a schema::Api,
    model: &'a Model,
    path: Vec<&'a str>,
    /// The length of the longest chain from each extension that is known to be sound.
    heights: HashMap<&'a str, usize>,
}

impl<'a> Walk<'a> {
    fn height(&mut self, name: &'a str) -> Result<usize> {
        if let Some(start) = self.path.iter().position(|it| *it == name) {
            let circle = &self.path[start..];
            let message = format!("circular dependency: {} -> {name}", circle.join(" -> "));
            let help =
                "remove one link: a `requires`, an `includes`, or an alias in the next extension";
            return Err(self.error(circle, message).help(help));
        }
        let known = self.heights.get(name).copied();
        if self.path.len() + known.unwrap_or(1) > MAX_CHAIN {
            return Err(
                self.error(&self.path, format!("dependencies nest more than {MAX_CHAIN} deep"))
            );
        }
        if let Some(height) = known {
            return Ok(height);
        }
        self.path.push(name);
        let mut height = 1;
        for next in self.model.consulted_by(&self.model.extensions[name]) {
            height = height.max(self.height(next)? + 1);
        }
        self.path.pop();
        self.heights.insert(name, height);
        Ok(height)
    }

    /// Points at the last of these extensions that the description mentions.
    fn error(&self, extensions: &[&str], message: String) -> Error {
        let written =
            extensions.iter().rev().find_map(|name| self.api.extensions.get_key_value(*name));
        let spot =
            written.map(|(name, it)| it.requires.as_ref().or(it.includes.as_ref()).unwrap_or(name));
        Error::at(spot.unwrap_or(&self.api.name).span(), message)
    }
}
