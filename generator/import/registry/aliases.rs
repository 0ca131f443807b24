//! The other names of a function, which it had before it was promoted.

use std::collections::{HashMap, HashSet};

use super::document::{Registry, name, words};
use crate::facts::Facts;

/// The extensions that judging each one may judge.
struct Consulted<'a>(HashMap<&'a str, Vec<&'a str>>);

impl<'a> Consulted<'a> {
    fn leads(&self, from: &[&'a str], to: &[&str]) -> bool {
        let (mut pending, mut seen) = (from.to_vec(), HashSet::new());
        while let Some(extension) = pending.pop() {
            if seen.insert(extension) {
                pending.extend(self.0.get(extension).into_iter().flatten());
            }
        }
        to.iter().any(|extension| seen.contains(extension))
    }
}

/// An alias is left out if its signature differs, or if judging its extension would need the
/// function's own.
pub fn add(registry: &Registry<'_>, facts: &mut Facts) {
    let (mut homes, mut consulted) = (HashMap::<&str, Vec<&str>>::new(), Consulted(HashMap::new()));
    for (name, extension) in &facts.extensions {
        extension
            .functions
            .iter()
            .for_each(|function| homes.entry(function).or_default().push(name));
        let needs = extension.requires.iter().chain(&extension.includes);
        consulted.0.insert(name, needs.flat_map(|text| words(text)).collect());
    }
    let mut found = Vec::new();
    for command in registry.section(registry.root, "commands", "command") {
        let promoted =
            command.attribute("alias").or(registry.children(command, "alias").next().map(name));
        let (Some(promoted), alias) = (promoted, name(command)) else { continue };
        let (Some(own), Some(theirs)) = (homes.get(promoted), homes.get(alias)) else { continue };
        let [a, b] = [promoted, alias].map(|function| &facts.functions[function].signature);
        // Where one extension has both, the alias asks only whether its extensions are listed.
        let is_shared = own.iter().any(|extension| theirs.contains(extension));
        let theirs = if is_shared { &[][..] } else { theirs };
        if promoted != alias && facts.types.signatures_agree(a, b) && !consulted.leads(theirs, own)
        {
            own.iter()
                .for_each(|extension| consulted.0.entry(extension).or_default().extend(theirs));
            found.push((promoted, alias));
        }
    }
    for (promoted, alias) in found {
        facts.functions[promoted].aliases.push(alias.to_owned());
    }
}
