//! `capgen generate`.

use std::path::{Path, PathBuf};

use super::apis::{Api, Recipe};
use super::fleet::Fleet;
use super::{Answer, terminal};
use crate::describe::Description;
use crate::error::{Error, Result};
use crate::generate::Generator;
use crate::output::{Output, Provenance};
use crate::render::Layout;
use crate::runtime::Runtime;
use crate::validated::Validated;

#[derive(clap::Args)]
pub struct Arguments {
    /// Built-in APIs or description files [default: all built-in]
    #[arg(value_name = "API|FILE.toml")]
    apis: Vec<PathBuf>,
    /// Write each crate to DIR/NAME
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Generate only these extensions and those that they depend on
    #[arg(long, value_name = "EXT,...", value_delimiter = ',')]
    only: Option<Vec<String>>,
    /// Write nothing, and exit with 1 if the output would change
    #[arg(long)]
    check: bool,
    /// A folder of templates that override the built-in ones of the same name
    #[arg(long, value_name = "DIR")]
    templates: Option<PathBuf>,
    /// Where the crates get their run-time library, capgen-capabilities: from one `shared` copy
    /// beside them, a folder, a git repository or the registry [default: a copy in each crate]
    #[arg(long, value_name = "shared|PATH|GIT_URL|VERSION")]
    runtime: Option<Runtime>,
    #[command(flatten)]
    fleet: Fleet,
}

/// One API to generate, and the extensions to cut it down to.
struct Job {
    description: Description,
    validated: Validated,
    recipe: Recipe,
    only: Option<Vec<String>>,
}

impl Job {
    fn is_empty(&self) -> bool {
        self.only.as_ref().is_some_and(Vec::is_empty)
    }
}

pub fn run(arguments: &Arguments) -> Result<Answer> {
    let mut jobs = Vec::new();
    for description in super::apis::descriptions(&arguments.apis)? {
        let (validated, recipe) = super::apis::validate(&description)?;
        jobs.push(Job { validated, recipe, description, only: None });
    }
    if let Some(only) = &arguments.only {
        share_out(only, &mut jobs, arguments.apis.is_empty())?;
    }
    if arguments.fleet.is_named() {
        let api = |job: &Job| Api::new(job.validated.model.clone(), job.recipe.clone());
        let apis = Vec::from_iter(jobs.iter().map(api));
        let supported = arguments.fleet.extensions(&Vec::from_iter(&apis))?;
        jobs.iter_mut().zip(supported).for_each(|(job, names)| job.only = Some(names));
        jobs.retain(|job| !job.is_empty());
        if jobs.is_empty() {
            return Err(Error::new(
                "no extension is supported there, so there is nothing to generate",
            ));
        }
    }
    warn_of_missing_crates(&jobs, &arguments.out);
    lend_types(&mut jobs);
    // Nothing is written until all of it has rendered.
    let mut outputs: Vec<_> =
        jobs.into_iter().map(|job| render(job, arguments)).collect::<Result<_>>()?;
    // Every output has the same shared run-time crate, so only the first is kept.
    let shared =
        outputs.iter_mut().filter_map(|output| output.shared.take()).reduce(|first, _| first);
    let mut up_to_date = true;
    for output in shared.as_deref().into_iter().chain(&outputs) {
        output.warnings().iter().for_each(terminal::diagnose);
        if arguments.check {
            for path in output.differences()? {
                terminal::say(format_args!("out of date: {}", path.display()));
                up_to_date = false;
            }
        } else {
            let verb = if output.write()? { "wrote" } else { "unchanged:" };
            terminal::say(format_args!("{verb} {}", output.folder.display()));
        }
    }
    Ok(up_to_date.into())
}

/// Keeps a subset from dropping the types that the other crates take from it.
fn lend_types(jobs: &mut [Job]) {
    let taken =
        Vec::from_iter(jobs.iter().flat_map(|job| job.validated.model.foreign_types.clone()));
    for model in jobs.iter_mut().map(|job| &mut job.validated.model) {
        let own = format!("::{}::", model.crate_identifier());
        let lent = taken.iter().filter(|(_, path)| path.starts_with(&own));
        model.lent_types = lent.map(|(name, _)| name.clone()).collect();
    }
}

/// A crate that takes types from another expects that one beside it, unless its description says.
fn warn_of_missing_crates(jobs: &[Job], out: &Path) {
    for Job { description, validated, .. } in jobs {
        let implied = validated.model.dependencies.iter();
        let implied = implied.filter(|(name, _)| !description.api.dependencies.contains_key(*name));
        for other in implied.filter_map(|(_, keys)| keys.get("path")?.as_str()?.strip_prefix("../"))
        {
            let folder = out.join(other);
            if !folder.exists() && jobs.iter().all(|job| job.description.name() != other) {
                let (name, folder) = (description.name(), folder.display());
                let message =
                    format!("{name} takes types from the crate in {folder}, which is missing");
                let help =
                    format!("generate {other} there too, or name its crate in [dependencies]");
                terminal::warn(Error::new(message).help(help));
            }
        }
    }
}

/// Gives each API the names that are its own.
fn share_out(only: &[String], jobs: &mut Vec<Job>, apis_are_implied: bool) -> Result<()> {
    let has = |job: &Job, name: &str| job.validated.model.extensions.contains_key(name);
    let only: Vec<_> = only.iter().map(|name| name.trim()).collect();
    if let Some(unknown) = only.iter().find(|name| !jobs.iter().any(|job| has(job, name))) {
        let known = jobs.iter().flat_map(|job| job.validated.model.extensions.keys());
        let error = Error::new(format!("--only names `{unknown}`, which is not an extension"));
        return Err(error.suggest(unknown, known, "`capgen probe --all` lists the extensions"));
    }
    for job in jobs.iter_mut() {
        job.only = Some(
            only.iter().filter(|name| has(job, name)).map(|name| (*name).to_owned()).collect(),
        );
    }
    if let Some(job) = jobs.iter().find(|job| job.is_empty() && !apis_are_implied) {
        return Err(Error::new(format!("--only names no extension of {}", job.description.name())));
    }
    jobs.retain(|job| !job.is_empty());
    Ok(())
}

fn render(job: Job, arguments: &Arguments) -> Result<Output> {
    let folder = arguments.out.join(job.description.name());
    let runtime = match &arguments.runtime {
        Some(runtime) => runtime.dependency(&folder)?,
        // A check compares only the bindings, so it reuses the run-time crate that was recorded.
        None if arguments.check => Provenance::read(&folder)?.and_then(|record| record.runtime),
        None => None,
    };
    let mut generator = Generator::new(job.description);
    if let Some(only) = job.only {
        generator = generator.only(only);
    }
    if let Some(templates) = &arguments.templates {
        generator = generator.templates(templates);
    }
    generator.finish(job.validated, Layout::Crate(runtime), &folder)
}
