//! The subcommands and their arguments.

use std::path::{Path, PathBuf};

use capgen_capabilities::nvvm::{Architecture, Level};
use capgen_capabilities::report::{ApiReport, Report};

use super::{numbers, summary};
use crate::cli::apis::{self, Api};
use crate::cli::machine::Machine;
use crate::cli::machine::compiling::{Arithmetic, Job, Reply, Task};
use crate::cli::terminal::{self, FAINT, STRONG, paint, plain};
use crate::cli::{Answer, probe, ptx, reports};
use crate::error::{Error, Result};
use crate::model::Function;
use crate::render::declaration;
use crate::rust::spelling::Spelling;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Compile every function of libdevice with libNVVM, and run them if there is a GPU
    Verify {
        /// Also run each one's PTX on the CPU, and measure its accuracy
        #[arg(long)]
        emulate: bool,
        /// Print the whole report as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        common: Common,
    },
    /// Print one function's signature, description, accuracy and PTX
    Show {
        /// Its name, with or without `__nv_`, or CUDA's name for it, such as `__powf`
        name: String,
        #[command(flatten)]
        common: Common,
    },
    /// Run one function's PTX on the CPU, and print its result and then its out-parameters
    Eval {
        /// Its name, with or without `__nv_`, or CUDA's name for it, such as `__powf`
        name: String,
        /// Its arguments, such as 1.5, -inf, 0x1.8p-3 or 0xFF. Give an array as its numbers, and
        /// leave out-parameters out
        #[arg(value_name = "ARG")]
        arguments: Vec<String>,
        #[command(flatten)]
        common: Common,
    },
    /// Add the definitions of the libdevice functions that a PTX file calls, and print the result
    Link {
        /// The PTX, or `-` for standard input
        file: PathBuf,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(clap::Args)]
struct Common {
    /// The GPU architecture [default: the first CUDA device's]
    #[arg(long, value_name = "sm_90")]
    arch: Option<Architecture>,
    /// Your own description of libdevice
    #[arg(long, value_name = "FILE.toml", default_value = "libdevice")]
    api: PathBuf,
    #[command(flatten)]
    arithmetic: Arithmetic,
    #[command(flatten)]
    machine: Machine,
}

/// Every toolkit from 11 to 13 compiles for it.
const COMMON_ARCHITECTURE: &str = "sm_75";

impl Common {
    fn ask(&self, model: &Api, task: Task) -> Result<ApiReport> {
        let mut architecture = match self.arch {
            Some(given) => Ok(given.to_string()),
            None => architecture(&self.machine.ask(&apis::one("cuda".as_ref())?)),
        };
        let is_detected = self.arch.is_none() && architecture.is_ok();
        // Verifying without emulation is about this machine, so it gets no guessed architecture.
        if !matches!(task, Task::Verify { emulate: false }) {
            architecture = architecture.or_else(|_| Ok(COMMON_ARCHITECTURE.to_owned()));
        }
        let job = Job { task, architecture, is_detected, arithmetic: self.arithmetic };
        Ok(self.machine.compile(model, job))
    }

    fn reply(&self, model: &Api, task: Task, failure: &str) -> Result<Reply> {
        let reply =
            Reply::of(self.ask(model, task)?).map_err(|why| Error::new(failure).help(why))?;
        reply.arch_note.iter().for_each(|note| terminal::warn(Error::new(note)));
        Ok(reply)
    }
}

pub fn run(Arguments { command }: &Arguments) -> Result<Answer> {
    let (Command::Verify { common, .. }
    | Command::Show { common, .. }
    | Command::Eval { common, .. }
    | Command::Link { common, .. }) = command;
    let model = apis::one(&common.api)?;
    if model.backend.support.read.is_none() {
        return Err(Error::new(format!("{} is not a description of libdevice", model.name)));
    }
    match command {
        Command::Verify { emulate, json, .. } => verify(&model, common, *emulate, *json),
        Command::Show { name, .. } => show(&model, common, name),
        Command::Eval { name, arguments, .. } => eval(&model, common, name, arguments),
        Command::Link { file, .. } => link(&model, common, file),
    }
}

fn verify(model: &Api, common: &Common, emulate: bool, json: bool) -> Result<Answer> {
    let api = common.ask(model, Task::Verify { emulate })?;
    let passed = api.targets.first().is_some_and(|target| {
        let failed = target
            .functions
            .values()
            .any(|function| function.level.is_some() && function.route == "absent");
        let lacks_group = target
            .extensions
            .values()
            .any(|verdict| !verdict.supported && verdict.reason.as_deref() != Some("disabled"));
        !failed && !lacks_group && !target.not_checked.contains_key(Level::Compiled.key())
    });
    match json {
        true => probe::print_json(&Report::of(&model.name, api))?,
        false => terminal::print(&(summary::lines(&api, emulate).join("\n") + "\n"))?,
    }
    Ok(passed.into())
}

/// What libdevice calls the function that CUDA C++ writes as `__` and this, where the two differ.
fn behind_cuda_name(model: &Api, name: &str) -> Option<String> {
    let full = match name {
        "finite" => "__nv_isfinited".to_owned(),
        "isinf" | "isnan" | "signbit" => format!("__nv_{name}d"),
        _ => format!("__nv_fast_{name}"),
    };
    model.functions.contains_key(&full).then_some(full)
}

/// An intrinsic and its full name.
fn find<'a>(model: &'a Api, name: &str) -> Result<(String, &'a Function)> {
    let full = (name.strip_prefix("__").and_then(|name| behind_cuda_name(model, name)))
        .unwrap_or_else(|| {
            format!("__nv_{}", name.trim_start_matches('_').trim_start_matches("nv_"))
        });
    let Some(function) = model.functions.get(&full) else {
        let known = model.functions.keys().map(|symbol| symbol.trim_start_matches("__nv_"));
        let error = Error::new(format!("libdevice has no intrinsic named `{name}`"));
        return Err(error.suggest(
            &full["__nv_".len()..],
            known,
            "`capgen probe libdevice --json` lists them",
        ));
    };
    Ok((full, function))
}

fn show(model: &Api, common: &Common, name: &str) -> Result<Answer> {
    let (full, function) = find(model, name)?;
    let (spelling, signature) = (Spelling::new(model.abi), &function.signature);
    let rust = format!(
        "fn {full}({}){}",
        spelling.parameters(signature).join(", "),
        spelling.returns(signature)
    );
    let mut paragraphs =
        vec![format!("{}\n{}", paint(STRONG, rust), paint(FAINT, declaration(&full, function)))];
    paragraphs.extend(function.doc.iter().chain(&function.manual).map(plain));
    terminal::print(&(paragraphs.join("\n\n") + "\n\n"))?;

    let reply = common.reply(model, Task::Show { name: full }, "there is no PTX to show")?;
    let modelled =
        reply.modelled.map(|how| format!("\nThis is {}.", plain(how))).unwrap_or_default();
    terminal::print(&format!(
        "{} {}{modelled}\n\n",
        paint(STRONG, "Emulated accuracy:"),
        plain(reply.accuracy)
    ))?;
    terminal::print_data(ptx::for_terminal(&reply.ptx)).map(|()| Answer::Yes)
}

fn eval(model: &Api, common: &Common, name: &str, words: &[String]) -> Result<Answer> {
    let (name, Function { signature, .. }) = find(model, name)?;
    let arguments = numbers::arguments(&name, signature, words)?;
    let arguments = arguments
        .iter()
        .map(|argument| (argument.llvm_type().to_owned(), argument.to_bits()))
        .collect();
    let failure = format!("{name} can't be evaluated");
    let reply = common.reply(model, Task::Eval { name, arguments }, &failure)?;
    let modelled = reply.modelled.map(|how| paint(FAINT, how) + "\n").unwrap_or_default();
    terminal::print(&format!("{}\n{modelled}", numbers::results(signature, &reply.results)))?;
    Ok(Answer::Yes)
}

fn link(model: &Api, common: &Common, file: &Path) -> Result<Answer> {
    let (name, bytes) = ptx::read(file)?;
    let task = Task::Link { ptx: crate::text::decode(&bytes, file)? };
    let reply = common.reply(model, task, &format!("{name} can't be linked"))?;
    terminal::print_data(ptx::for_terminal(&reply.ptx)).map(|()| Answer::Yes)
}

/// The architecture of the first CUDA device, or why there is none.
fn architecture(cuda: &ApiReport) -> Result<String, String> {
    let mut kinds =
        cuda.targets.iter().map(|target| &target.error_kind).chain([&cuda.error_kind]).flatten();
    match cuda.targets.iter().find_map(|target| target.arch.clone()) {
        Some(architecture) => Ok(architecture),
        None if kinds.all(|kind| kind == "not-found" || kind == "no-device") => {
            Err("there is no GPU to take the architecture from".to_owned())
        }
        None => Err(reports::absence(Some(cuda))),
    }
}
