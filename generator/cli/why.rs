//! `capgen why`.

use capgen_capabilities::__private::Named;
use capgen_capabilities::report::{ApiReport, TargetReport};
use indexmap::IndexMap;

use super::Answer;
use super::names::Lookup;
use super::reports::{self, Judges};
use super::terminal::{self, FAINT, STRONG, paint, plain};
use crate::error::Result;
use crate::model::{Model, needs};

#[derive(clap::Args)]
pub struct Arguments {
    /// An extension, a function or a property, such as cl_khr_fp64, cuMemAllocAsync or memory
    name: String,
    #[command(flatten)]
    lookup: Lookup,
}

pub fn run(Arguments { name, lookup }: &Arguments) -> Result<Answer> {
    let found = lookup.find(&[name])?;
    let apis = found.api_of(name)?.map_or(found.with_devices.clone(), |api| vec![api.to_owned()]);
    let mut lines = vec![format!("{} ({})", paint(STRONG, name), plain(apis.join(", ")))];
    let mut facts = Vec::new();
    for model in found.models.iter().filter(|model| apis.contains(&model.name)) {
        facts.extend(
            about(name, model).into_iter().filter(|fact| !facts.contains(fact)).collect::<Vec<_>>(),
        );
    }
    lines.extend(facts.iter().map(|line| paint(FAINT, line.replace('`', ""))));

    let mut machines_by_answer = IndexMap::<_, Vec<_>>::new();
    found.machines.for_each(|mut machine| {
        let mut answer = Vec::new();
        // A portable name is not about an API that the machine's report leaves out.
        let has_any = apis.iter().any(|api| machine.report.apis.contains_key(api));
        for api in &apis {
            let subject = Subject { name, api, judges: &found.judges, names_api: apis.len() > 1 };
            let judged = found.judges.judge(&machine, api)?;
            machine.report.apis.extend(judged.map(|judged| (api.clone(), judged)));
            found.judges.fill_in(&mut machine, api, &[name])?;
            let report = machine.report.apis.get(api);
            if report.is_some() || !has_any {
                answer.extend(subject.answers(report));
            }
        }
        machines_by_answer.entry(answer).or_default().push(machine.name);
        Ok(())
    })?;
    for (answer, machines) in machines_by_answer {
        lines.push(String::new());
        if found.machines.count() > 1 {
            lines.push(paint(STRONG, reports::listed(&machines, false)));
        }
        lines.extend(answer);
    }
    terminal::print(&(lines.join("\n") + "\n"))?;
    Ok(Answer::Yes)
}

/// One name in one API.
struct Subject<'a> {
    name: &'a str,
    api: &'a str,
    judges: &'a Judges,
    /// Whether there are several APIs, so that each line has to say which it is about.
    names_api: bool,
}

impl Subject<'_> {
    fn answers(&self, report: Option<&ApiReport>) -> Vec<String> {
        let (api, mut lines) = (self.api, Vec::new());
        if report.is_none_or(|report| report.targets.is_empty() || report.error.is_some()) {
            let why = reports::absence(report);
            lines.push(format!("{} {}", terminal::word("no"), plain(format_args!("{api}: {why}"))));
        }
        lines.extend(report.and_then(reports::assumption).map(|note| paint(FAINT, note)));
        for target in report.iter().flat_map(|own| own.targets.iter().chain(&own.objects)) {
            let (word, note) = match self.judges.catalog(api).look_up(self.name) {
                Named::Property(property) if property.scope.as_str() == target.scope => {
                    self.value(target)
                }
                Named::Property(_) if target.error.is_none() => continue,
                Named::Property(_) => ("no".to_owned(), String::new()),
                _ => self.verdict(target),
            };
            let lead = if self.names_api { format!("{api} ") } else { String::new() };
            lines.push(format!(
                "{} {}",
                terminal::word(&word),
                plain(lead + &reports::label(target))
            ));
            let notes = [&note].into_iter().chain(&target.error).filter(|note| !note.is_empty());
            lines.extend(notes.map(|note| format!("    {}", plain(note.replace('\n', " ")))));
        }
        lines
    }

    fn value(&self, target: &TargetReport) -> (String, String) {
        let (word, note) =
            match (target.properties.get(self.name), target.unanswered.get(self.name)) {
                (Some(value), _) => {
                    ("yes", format!("is {}", self.judges.show(self.api, self.name, value)))
                }
                (_, Some(why)) => ("no", format!("{}: {}", why.reason, why.detail)),
                _ => ("no", "unanswered: the report does not have it".to_owned()),
            };
        (word.to_owned(), note)
    }

    fn verdict(&self, target: &TargetReport) -> (String, String) {
        let verdict = reports::verdict(target, self.name);
        let note = match verdict.reason {
            Some(reason) => format!("{reason}: {}", verdict.detail),
            None if verdict.per_device => {
                "the driver has it; each device has the last word".to_owned()
            }
            None => verdict.detail,
        };
        (verdict.word, note)
    }
}

/// What would make it available.
fn about(name: &str, model: &Model) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(extension) = model.extensions.get(name) {
        lines.extend(extension.doc.iter().map(|doc| format!("It covers {doc}")));
        lines.push(needs(&extension.conditions));
    }
    if let Some(property) = model.properties.get(name) {
        lines.extend(property.doc.clone());
        let sources = Vec::from_iter(indexmap::IndexSet::<_>::from_iter(property.sources()));
        let title = &model.title;
        lines.extend(
            (!sources.is_empty())
                .then(|| format!("In {title} it comes from {}.", sources.join(", "))),
        );
        lines.push(needs(&property.conditions));
    }
    for (owner, extension) in &model.extensions {
        if let Some(member) = extension.members.iter().find(|member| member.function == name) {
            let optional =
                member.optional.as_ref().map(|why| format!(", where it is optional: {why}"));
            lines.push(format!(
                "It is in {owner}{}. {}",
                optional.unwrap_or_default(),
                needs(&extension.conditions)
            ));
        }
    }
    for alias in model.functions.get(name).iter().flat_map(|function| &function.aliases) {
        let owner = alias.extension.as_ref().map(|owner| format!(" of {owner}"));
        lines.push(format!("{}{} can stand in for it.", alias.function, owner.unwrap_or_default()));
    }
    let fallback = model
        .fallbacks
        .as_ref()
        .and_then(|fallbacks| fallbacks.functions.get(name)?.emulation.as_ref()?.doc.as_ref());
    let fallback = fallback.or_else(|| model.gaps.functions.get(name)?.doc.as_ref());
    lines.extend(fallback.map(|doc| format!("Its fallback: {doc}")));
    lines.retain(|line| !line.is_empty());
    lines
}
