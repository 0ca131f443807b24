//! `capgen samples`.

use capgen_capabilities::report::Sample;

use super::{Answer, terminal};
use crate::error::Result;

#[derive(clap::Args)]
pub struct Arguments {
    /// Also name the public repositories that each sample's figures come from
    #[arg(long)]
    sources: bool,
}

pub fn run(arguments: &Arguments) -> Result<Answer> {
    let width = Sample::all().map(|sample| sample.name().len()).max().unwrap_or(0);
    let detail = if arguments.sources { Sample::source } else { Sample::about };
    let line = |sample: &Sample| format!("sample:{:width$}  {}\n", sample.name(), detail(sample));
    terminal::print(&String::from_iter(Sample::all().map(line)))?;
    Ok(Answer::Yes)
}
