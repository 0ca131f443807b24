//! `capgen probe`.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use capgen_capabilities::report::Report;

use super::apis::Api;
use super::page::Page;
use super::reports::{Judges, Named, Reports};
use super::terminal::{self, STRONG, paint};
use super::{Answer, summary};
use crate::error::{Error, Result};

#[derive(clap::Args)]
pub struct Arguments {
    /// Built-in APIs or description files [default: all built-in]
    #[arg(value_name = "API|FILE.toml")]
    apis: Vec<PathBuf>,
    /// Print a report as JSON, which other commands can read
    #[arg(long, group = "form")]
    json: bool,
    /// Print a self-contained web page, which shows several reports side by side
    #[arg(long, group = "form")]
    html: bool,
    /// Also list the extensions that the driver does not advertise, each function that is replaced or
    /// missing, and every property
    #[arg(long, group = "form")]
    all: bool,
    #[command(flatten)]
    reports: Reports,
}

pub fn run(arguments: &Arguments) -> Result<Answer> {
    let models = super::apis::load(&arguments.apis)?;
    let machines = arguments.reports.open(&Vec::from_iter(&models))?;
    if arguments.json && machines.count() > 1 {
        return Err(Error::new("--json prints one report, and several were given"));
    }
    let judges = Judges::new(&models, arguments.reports.machine.options())?;
    let (mut page, mut warned) = (Page::new(&judges), HashSet::new());
    machines.for_each(|mut machine| {
        if !arguments.apis.is_empty() {
            for api in keep_only(&models, &mut machine, &judges)? {
                if warned.insert(api) {
                    terminal::warn(Error::new(format!("{api} is not in {}", machine.name)));
                }
            }
        }
        judges.complete(&mut machine)?;
        let summary = |machine: &Named| summary::of(&machine.report, arguments.all);
        match machines.count() {
            _ if arguments.html => page.add(machine)?,
            _ if arguments.json => print_json(&machine.report)?,
            1 => terminal::print(&summary(&machine))?,
            _ => {
                let title = paint(STRONG.underline(), &machine.name);
                terminal::print(&format!("{title}\n{}\n", summary(&machine)))?;
            }
        }
        Ok(())
    })?;
    if arguments.html {
        terminal::print_data(page.render())?;
    }
    Ok(Answer::Yes)
}

/// Leaves the machine with these APIs alone, and gives the names of those that it lacks.
fn keep_only<'a>(models: &'a [Api], machine: &mut Named, judges: &Judges) -> Result<Vec<&'a str>> {
    let (mut kept, mut absent) = (BTreeMap::new(), Vec::new());
    for model in models {
        // One that extends another is judged from that one's evidence.
        let saved = machine.report.apis.get(&model.name).cloned();
        match saved.map_or_else(|| judges.judge(machine, &model.name), |saved| Ok(Some(saved)))? {
            Some(api) => drop(kept.insert(model.name.clone(), api)),
            None => absent.push(model.name.as_str()),
        }
    }
    machine.report.apis = kept;
    Ok(absent)
}

/// JSON escapes the usual control characters, but not all that a terminal obeys.
pub fn print_json(report: &Report) -> Result<()> {
    let json = serde_json::to_string_pretty(report).expect("a report has string keys") + "\n";
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        match c != '\n' && crate::printable::is_unprintable(c) {
            true => escaped += &format!("\\u{:04x}", u32::from(c)),
            false => escaped.push(c),
        }
    }
    terminal::print_data(escaped)
}
