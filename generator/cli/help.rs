//! `capgen completions` and `capgen man`, which give the help to a shell and to `man`.

use std::path::{Path, PathBuf};

use super::{Answer, terminal};
use crate::error::{Error, Result};
use crate::output::destination::Destination;

#[derive(clap::Args)]
#[command(after_help = "To use them in bash: source <(capgen completions bash)")]
pub struct Completions {
    /// The shell that the script is for
    shell: clap_complete::Shell,
}

#[derive(clap::Args)]
#[command(after_help = "To read it at once: capgen man | man -l -")]
pub struct Manual {
    /// Write this page and one for each subcommand into DIR, such as ~/.local/share/man/man1
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn completions(arguments: &Completions, mut command: clap::Command) -> Result<Answer> {
    // The generator panics if it can't write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "capgen", &mut script);
    terminal::print_data(script).map(|()| Answer::Yes)
}

pub fn manual(arguments: &Manual, command: clap::Command) -> Result<Answer> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    match &arguments.out {
        None => terminal::print_data(page(&command).1)?,
        Some(folder) => {
            std::fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
            write_pages(&command, folder)?;
        }
    }
    Ok(Answer::Yes)
}

fn write_pages(command: &clap::Command, folder: &Path) -> Result<()> {
    let (file_name, text) = page(command);
    Destination::of(&folder.join(file_name))?.replace(&text)?;
    command.get_subcommands().try_for_each(|subcommand| write_pages(subcommand, folder))
}

/// The file name and the text of one command's page.
fn page(command: &clap::Command) -> (String, String) {
    let page = clap_mangen::Man::new(command.clone())
        .source(concat!("capgen ", env!("CARGO_PKG_VERSION")));
    let mut text = Vec::new();
    page.render(&mut text).expect("a vector takes any write");
    (page.get_filename(), String::from_utf8_lossy(&text).into_owned())
}
