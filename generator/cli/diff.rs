//! `capgen diff`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use capgen_capabilities::Options;
use capgen_capabilities::report::{ApiReport, Report, TargetReport};

use super::reports::{Judges, Named};
use super::terminal::{self, BAD, FAINT, GOOD, NOTABLE, STRONG, paint, plain};
use super::{Answer, libdevice, reports};
use crate::error::Result;
use crate::model::is_hidden;
use crate::validate::Portable;

/// Longer values are lists of names, whose changes have lines of their own.
const MAX_VALUES_WIDTH: usize = 160;

#[derive(clap::Args)]
pub struct Arguments {
    /// The first report
    #[arg(value_name = "A.json")]
    before: PathBuf,
    /// The second report
    #[arg(value_name = "B.json")]
    after: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<Answer> {
    let [before, after] = judged([&arguments.before, &arguments.after])?;
    let mut lines = Vec::new();
    for name in BTreeSet::from_iter(before.apis.keys().chain(after.apis.keys())) {
        let changes = match (before.apis.get(name), after.apis.get(name)) {
            (Some(before), Some(after)) => api_changes(before, after),
            (Some(_), None) => vec![paint(BAD, "- only in the first report")],
            (None, _) => vec![paint(GOOD, "+ only in the second report")],
        };
        section(&mut lines, name, changes);
    }
    terminal::print(&lines.iter().map(|line| format!("{line}\n")).collect::<String>())?;
    Ok(lines.is_empty().into())
}

/// Both reports, each with a verdict on every extension that the other has one on.
fn judged(paths: [&Path; 2]) -> Result<[Report; 2]> {
    let read = |path: &Path| {
        reports::read(path).map(|report| Named { name: path.display().to_string(), report })
    };
    let mut machines = [read(paths[0])?, read(paths[1])?];
    let judges = Judges::new(&super::apis::load(&[])?, Options::new())?;
    machines.iter_mut().try_for_each(|machine| judges.complete(machine))?;
    for (own, other) in [(0, 1), (1, 0)] {
        for (api, report) in machines[other].report.apis.clone() {
            let names = report.targets.iter().flat_map(|target| target.extensions.keys());
            let names = Vec::from_iter(BTreeSet::from_iter(names.map(String::as_str)));
            judges.fill_in(&mut machines[own], &api, &names)?;
        }
    }
    Ok(machines.map(|machine| machine.report))
}

fn section(lines: &mut Vec<String>, heading: &str, changes: Vec<String>) {
    if !changes.is_empty() {
        lines.push(paint(STRONG, heading));
        lines.extend(changes.iter().map(|change| format!("  {change}")));
    }
}

fn change(what: &str, before: Option<&str>, after: Option<&str>) -> Option<String> {
    let [from, to] =
        [before, after].map(|side| side.and_then(|text| text.lines().next()).unwrap_or("none"));
    (from != to).then(|| {
        format!("{} {}", paint(NOTABLE, "~"), plain(format_args!("{what}: {from} -> {to}")))
    })
}

/// Paths differ from machine to machine without changing what may be called, so they are left out.
fn api_changes(before: &ApiReport, after: &ApiReport) -> Vec<String> {
    let mut lines =
        Vec::from_iter(change("error", before.error.as_deref(), after.error.as_deref()));
    let varies = |name: &String| before.varying.contains(name) || after.varying.contains(name);
    let objects = pairs(&before.objects, &after.objects);
    for pair in pairs(&before.targets, &after.targets).into_iter().chain(objects) {
        match pair {
            (Some(before), Some(after)) => {
                let mut changes = target_changes(before, after);
                changes.extend(property_changes(before, after, &varies));
                section(&mut lines, &reports::label(after), changes)
            }
            (Some(gone), None) => {
                lines.push(paint(BAD, format_args!("- {}", reports::label(gone))))
            }
            (None, new) => lines
                .extend(new.map(|added| paint(GOOD, format_args!("+ {}", reports::label(added))))),
        }
    }
    lines
}

/// Drivers come in any order, so the targets that are most alike are paired first.
fn pairs<'a>(
    before: &'a [TargetReport],
    after: &'a [TargetReport],
) -> Vec<(Option<&'a TargetReport>, Option<&'a TargetReport>)> {
    fn parent<'a>(target: &TargetReport, all: &'a [TargetReport]) -> Option<&'a str> {
        let id = target.parent.as_ref()?;
        all.iter().find(|other| other.id == *id).map(|other| other.name.as_str())
    }
    let are_alike = |old: &TargetReport, new: &TargetReport, strictness: u8| {
        (&old.scope, &old.object) == (&new.scope, &new.object)
            && (strictness < 1 || old.name == new.name)
            && (strictness < 2 || parent(old, before) == parent(new, after))
            && (strictness < 3
                || (&old.version, &old.extensions) == (&new.version, &new.extensions))
            && (strictness < 4 || old.properties.get("uuid") == new.properties.get("uuid"))
    };
    let mut unpaired: Vec<_> = after.iter().collect();
    let mut pairs: Vec<_> = before.iter().map(|target| (Some(target), None)).collect();
    for strictness in (0..=4).rev() {
        for (old, (_, new)) in before.iter().zip(&mut pairs).filter(|(_, (_, new))| new.is_none()) {
            let found = unpaired.iter().position(|candidate| are_alike(old, candidate, strictness));
            *new = found.map(|index| unpaired.remove(index));
        }
    }
    pairs.extend(unpaired.into_iter().map(|target| (None, Some(target))));
    pairs
}

fn target_changes(before: &TargetReport, after: &TargetReport) -> Vec<String> {
    let mut lines = Vec::from_iter(change("name", Some(&before.name), Some(&after.name)));
    lines.extend(change("version", before.version.as_deref(), after.version.as_deref()));
    lines.extend(change("arch", before.arch.as_deref(), after.arch.as_deref()));
    let [old, new] = [before, after].map(|target| target.extra.get("options")?.as_str());
    lines.extend(old.and(new).and_then(|_| change("options", old, new)));
    lines.extend(change("error", before.error.as_deref(), after.error.as_deref()));
    let extensions = BTreeSet::from_iter(before.extensions.keys().chain(after.extensions.keys()));
    let functions = BTreeSet::from_iter(before.functions.keys().chain(after.functions.keys()));
    for name in extensions.into_iter().chain(functions) {
        let [old, new] = [before, after].map(|target| reports::verdict(target, name));
        if old.is_unknown() || new.is_unknown() {
            continue;
        }
        let errors =
            [before, after].map(|target| libdevice::worst_error(target.functions.get(name)?));
        if let [Some(old), Some(new)] = &errors {
            lines.extend(change(&format!("{name}, worst error"), Some(old), Some(new)));
        }
        let sign = match (old.supported, new.supported) {
            _ if (&old.word, &old.reason) == (&new.word, &new.reason) => {
                lines.extend(change(name, nuance(before, name), nuance(after, name)));
                continue;
            }
            (false, true) => paint(GOOD, "+"),
            (true, false) => paint(BAD, "-"),
            _ => paint(NOTABLE, "~"),
        };
        let [from, to] = [old, new].map(|verdict| {
            verdict.reason.map_or(verdict.word.clone(), |why| format!("{} ({why})", verdict.word))
        });
        lines.push(format!(
            "{sign} {} {}",
            plain(name),
            paint(FAINT, format_args!("{from} -> {to}"))
        ));
    }
    lines
}

/// A property counts only where both reports have asked for it.
fn property_changes(
    before: &TargetReport,
    after: &TargetReport,
    varies: &dyn Fn(&String) -> bool,
) -> Vec<String> {
    let value = |target: &TargetReport, name: &String| match target.properties.get(name) {
        Some(value) => Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned)),
        None => target
            .unanswered
            .get(name)
            .filter(|failure| failure.reason != "unanswered")
            .map(|_| "none".into()),
    };
    let names = BTreeSet::from_iter(before.properties.keys().chain(after.properties.keys()));
    let mut names = Vec::from_iter(
        names.into_iter().filter(|name| !varies(name) && !is_hidden(name) && *name != "name"),
    );
    names.sort_by_key(|name| Portable::named(name).is_none());
    let changed = |name: &String| {
        let (from, to) = (value(before, name)?, value(after, name)?);
        let is_long =
            from.len() + to.len() > MAX_VALUES_WIDTH || from.contains('\n') || to.contains('\n');
        match is_long && from != to {
            true => Some(format!("{} {} differs", paint(NOTABLE, "~"), plain(name))),
            false => change(name, Some(&from), Some(&to)),
        }
    };
    names.into_iter().filter_map(changed).collect()
}

/// What can differ under one verdict. Other details only repeat a change that is already listed.
fn nuance<'a>(target: &'a TargetReport, name: &str) -> Option<&'a str> {
    match target.extensions.get(name) {
        Some(extension) => {
            let is_its_own =
                matches!(extension.reason.as_deref()?, "revision" | "device-attribute");
            extension.detail.as_deref().filter(|_| is_its_own)
        }
        None => target.functions.get(name)?.level.as_deref(),
    }
}
