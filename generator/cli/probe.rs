//! `capgen probe`.

use std::path::PathBuf;

use capgen_capabilities::Options;
use capgen_capabilities::report::Report;

use super::{Answer, machine, summary, terminal};
use crate::error::Result;

#[derive(clap::Args)]
pub struct Arguments {
    /// Built-in APIs or description files [default: all built-in]
    #[arg(value_name = "API|FILE.toml")]
    apis: Vec<PathBuf>,
    /// Print the whole report as JSON
    #[arg(long)]
    json: bool,
    /// Also list what is not advertised, and every absent function
    #[arg(long)]
    all: bool,
}

pub fn run(arguments: &Arguments) -> Result<Answer> {
    let mut report = Report::default();
    for description in super::descriptions(&arguments.apis)? {
        report.merge(machine::ask(&description.validate()?.model, &Options::new()));
    }
    if arguments.json {
        terminal::print_data(
            serde_json::to_string_pretty(&report).expect("a report has string keys") + "\n",
        )?;
    } else {
        terminal::print(&summary::of(&report, arguments.all))?;
    }
    Ok(Answer::Yes)
}
