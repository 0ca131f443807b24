//! `capgen check`.

mod outcome;
mod question;

use std::collections::HashSet;

use indexmap::IndexMap;

use self::outcome::Outcome;
pub use self::question::{Question, names, parse};
use super::names::Lookup;
use super::terminal::{self, FAINT, STRONG, paint};
use super::{Answer, reports};
use crate::error::{Error, Result};

#[derive(clap::Args)]
pub struct Arguments {
    /// A requirement, such as 'cl_khr_fp64 and memory >= 2GiB'. It joins extensions, functions,
    /// versions and comparisons with `and`, `or`, `not` and parentheses
    #[arg(value_name = "EXPR")]
    expression: String,
    /// With many reports, name all of them, and not only the first few
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    lookup: Lookup,
}

/// How many groups are shown, of those that pass and of those that fail.
const MAX_GROUPS: usize = 20;

/// The machines that have one outcome, and the first one's lines.
struct Group {
    machines: Vec<String>,
    lines: Vec<String>,
}

pub fn run(Arguments { expression, all, lookup }: &Arguments) -> Result<Answer> {
    let parsed = parse("requirement", expression)?;
    let found = lookup.find(&names(&parsed))?;
    let question = Question::new("requirement", expression, &found)?;

    let (mut passed, mut failed) = (IndexMap::new(), IndexMap::new());
    let mut warned = HashSet::new();
    found.machines.for_each(|machine| {
        let Outcome { holds, cause, lines, faults } = question.put_to(&machine, &found.judges)?;
        // A program on this machine may meet the same broken driver.
        for fault in faults.into_iter().filter(|_| holds) {
            if warned.len() < MAX_GROUPS && warned.insert(fault.clone()) {
                terminal::warn(Error::new(fault));
            }
        }
        let groups = if holds { &mut passed } else { &mut failed };
        groups
            .entry(cause)
            .or_insert(Group { machines: Vec::new(), lines })
            .machines
            .push(machine.name);
        Ok(())
    })?;

    let (total, all_pass) = (found.machines.count(), failed.is_empty());
    let passing: usize = passed.values().map(|group| group.machines.len()).sum();
    let mut lines = Vec::new();
    if total == 1 {
        lines
            .extend(passed.into_values().chain(failed.into_values()).flat_map(|group| group.lines));
    } else {
        lines.extend(
            sections(passed, "pass on", *all).into_iter().chain(sections(failed, "fail on", *all)),
        );
        lines.push(paint(STRONG, format_args!("{passing} of {total} machines pass")));
    }
    terminal::print(&(lines.join("\n") + "\n"))?;
    Ok(all_pass.into())
}

/// The largest groups first.
fn sections(mut groups: IndexMap<String, Group>, verb: &str, all: bool) -> Vec<String> {
    groups.sort_by_cached_key(|_, group| std::cmp::Reverse(group.machines.len()));
    let rest = groups.split_off(if all { groups.len() } else { groups.len().min(MAX_GROUPS) });
    let mut lines = Vec::new();
    for (cause, Group { machines, lines: example }) in groups {
        if machines.len() > 1 {
            lines.push(paint(STRONG, format_args!("{} machines {verb} {cause}", machines.len())));
            lines.push(paint(FAINT, reports::listed(&machines, all) + "; the first says:"));
        } else {
            lines.push(paint(STRONG, &machines[0]));
        }
        lines.extend(example.into_iter().chain([String::new()]));
    }
    if !rest.is_empty() {
        let machines: usize = rest.values().map(|group| group.machines.len()).sum();
        let groups = rest.len();
        lines.push(paint(
            FAINT,
            format_args!("{machines} more, in {groups} groups, are shown by --all\n"),
        ));
    }
    lines
}
