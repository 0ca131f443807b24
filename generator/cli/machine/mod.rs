//! Asking this machine. Drivers crash and hang, so each is asked in a child process.

mod child;
pub mod compiling;
mod masks;
mod messages;
mod not_loaded;
mod opencl;

use std::ffi::OsStr;
use std::thread;
use std::time::Duration;

use capgen_capabilities::__private::isolate::{Failure, Request, in_parallel};
use capgen_capabilities::nvvm::Level;
use capgen_capabilities::report::{ApiReport, Report};

pub use self::child::serve_if_asked;
use self::compiling::{Job, Task};
use self::messages::{Query, Question, ROLE, Reply};
use crate::cli::apis::Api;

/// How to ask.
#[derive(clap::Args)]
pub struct Machine {
    /// How long a driver may take to answer [default: 15, or 120 to compile]
    #[arg(long, value_name = "SECONDS", env = "CAPGEN_TIMEOUT", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Accept a provisional (0.x) extension at a newer revision than capgen knows
    #[arg(long)]
    accept_newer_revisions: bool,
    /// Ask for the forms of CUDA's functions that give each thread its own default stream
    #[arg(long, alias = "per-thread-default-stream")]
    per_thread_stream: bool,
}

const USUAL_TIME_LIMIT: Duration = Duration::from_secs(15);
const COMPILING_TIME_LIMIT: Duration = Duration::from_secs(120);

/// An empty variable counts as unset, and gives zero.
fn seconds(text: &str) -> Result<Duration, &'static str> {
    if text.is_empty() {
        return Ok(Duration::ZERO);
    }
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds, up to a day")
}

impl Machine {
    /// Asks about all the APIs at once.
    pub fn report(&self, models: &[&Api]) -> Report {
        let mut report = Report::default();
        let answers = thread::scope(|scope| {
            let prepare = || models.iter().for_each(|model| model.prepare());
            // Without this thread, each is prepared when it is first needed.
            let _ = thread::Builder::new().spawn_scoped(scope, prepare);
            in_parallel(models, |model| self.ask(model))
        });
        report.apis.extend(models.iter().map(|model| model.name.clone()).zip(answers));
        report.apis.values_mut().for_each(ApiReport::hide_user);
        masks::warn_of_unknown_names(models, &report);
        report
    }

    /// The load options that the flags stand for.
    pub fn options(&self) -> capgen_capabilities::Options {
        capgen_capabilities::Options::new()
            .accept_newer_revisions(self.accept_newer_revisions)
            .per_thread_default_stream(self.per_thread_stream)
    }

    fn query(&self, api: &Api, question: Question) -> Query {
        let Self { accept_newer_revisions, per_thread_stream, .. } = *self;
        Query { recipe: api.recipe.clone(), question, accept_newer_revisions, per_thread_stream }
    }

    fn request<'a>(&self, line: &'a str, usual_limit: Duration) -> Request<'a> {
        let time_limit = self.timeout.filter(|limit| !limit.is_zero()).unwrap_or(usual_limit);
        Request { role: ROLE, line, variables: &[], time_limit }
    }

    /// Asks a question that takes libNVVM, which ends its process on some damaged files.
    pub fn compile(&self, model: &Api, job: Job) -> ApiReport {
        let line = self.query(model, Question::Compile(job.clone())).to_line();
        let request = self.request(&line, COMPILING_TIME_LIMIT);
        let failure = match report_for(&request) {
            Ok(report) => return report,
            Err(failure) => failure,
        };
        // Verifying also runs the code. If all goes well with no driver, the driver was at fault.
        let variables = &[("CAPGEN_CUDA_PATH", OsStr::new("/nonexistent"))];
        if matches!(job.task, Task::Verify { .. })
            && let Ok(mut report) = report_for(&Request { variables, ..request })
        {
            for target in &mut report.targets {
                target
                    .not_checked
                    .insert(Level::Ran.key().to_owned(), format!("the CUDA driver {failure}"));
            }
            return report;
        }
        let mut report = self.ask(model);
        report.error = Some(format!("compiling with this file {failure}"));
        report.error_kind = Some(failure.key().to_owned());
        job.note_not_compiled(&mut report, "the compiler gave no answer");
        report
    }

    pub fn ask(&self, model: &Api) -> ApiReport {
        let query = self.query(model, Question::Report);
        // Reading a file runs nobody else's code.
        if model.backend.support.read.is_some() {
            return match query.answer(model, None) {
                Ok(reply) => reply.report,
                Err(why) => messages::failure(why.to_string(), "not-asked"),
            };
        }
        let line = query.to_line();
        let request = self.request(&line, USUAL_TIME_LIMIT);
        if model.backend.has_rescue {
            return opencl::ask(&request);
        }
        report_for(&request).unwrap_or_else(|failure| {
            messages::failure(format!("asking {} {failure}", model.title), failure.key())
        })
    }
}

fn report_for(request: &Request<'_>) -> Result<ApiReport, Failure> {
    request.ask().map(|reply| Reply::parse(&reply).report)
}
