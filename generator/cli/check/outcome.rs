//! Choosing one target of each API so that a requirement holds. The judge answers each term.

use std::collections::BTreeSet;

use capgen_capabilities::__private::{Term, replay::Examined};
use capgen_capabilities::report::ApiReport;
use capgen_capabilities::{Reason, Scope};

use super::question::Question;
use crate::cli::reports::{self, Judges, Named};
use crate::cli::terminal::{self, plain};
use crate::error::Result;

/// One machine's answer.
pub struct Outcome {
    pub holds: bool,
    /// What it passes or fails on, in words that are the same for machines that are alike.
    pub cause: String,
    pub lines: Vec<String>,
    /// What went wrong while its drivers were asked, and what is assumed.
    pub faults: Vec<String>,
}

/// What one API offers on one machine.
struct Offer<'a> {
    api: &'a str,
    saved: Option<std::sync::Arc<ApiReport>>,
    candidates: Vec<Candidate>,
}

struct Candidate {
    is_library: bool,
    id: String,
    name: String,
    label: String,
    /// For each term: `None` if it is another API's, or else what is wrong, if anything is.
    answers: Vec<Option<Result<(), Objection>>>,
}

struct Objection {
    /// The term and the kind of reason, without this machine's values.
    cause: String,
    line: String,
}

impl Question {
    pub fn put_to(&self, machine: &Named, judges: &Judges) -> Result<Outcome> {
        let offers = self.apis.iter().map(|api| self.offer(api, machine, judges));
        let mut offers = offers.collect::<Result<Vec<_>>>()?;
        // Portable names are not about an API that the machine's report leaves out.
        let is_reported = |offer: &Offer<'_>| offer.saved.is_some();
        if self.owners.iter().all(Option::is_none) && offers.iter().any(is_reported) {
            offers.retain(is_reported);
        }
        let faults = offers.iter().flat_map(Offer::faults).collect();
        let Some(chosen) = self.choose(&offers, &[]) else {
            let causes = BTreeSet::from_iter(offers.iter().flat_map(Offer::causes));
            let lines = offers.iter().flat_map(Offer::rejections).collect();
            return Ok(Outcome {
                holds: false,
                cause: Vec::from_iter(causes).join("; "),
                lines,
                faults,
            });
        };
        let names = chosen.iter().map(|(api, target)| format!("{api} {}", target.name));
        let line = |(api, target): &(&str, &Candidate)| {
            format!("{} {}", terminal::word("yes"), plain(format_args!("{api} {}", target.label)))
        };
        let (cause, lines) =
            (Vec::from_iter(names).join(" and "), chosen.iter().map(line).collect());
        Ok(Outcome { holds: true, cause, lines, faults })
    }

    /// For each target that `counts`, by its API and id: whether the requirement holds with it and
    /// with such targets of the other APIs.
    pub fn holds_with_each(
        &self,
        machine: &Named,
        judges: &Judges,
        counts: impl Fn(&str, &str) -> bool,
    ) -> Result<Vec<bool>> {
        let offers = self.apis.iter().map(|api| self.offer(api, machine, judges));
        let mut offers = offers.collect::<Result<Vec<_>>>()?;
        for Offer { api, candidates, .. } in &mut offers {
            candidates.retain(|candidate| counts(api, &candidate.id));
        }
        let mut verdicts = Vec::new();
        for _ in 0..offers.len() {
            offers.rotate_left(1);
            let (own, others) = (&offers[0], &offers[1..]);
            let holds_with = |candidate| self.choose(others, &[(own.api, candidate)]).is_some();
            verdicts.extend(own.candidates.iter().map(holds_with));
        }
        Ok(verdicts)
    }

    fn offer<'a>(&self, api: &'a str, machine: &Named, judges: &Judges) -> Result<Offer<'a>> {
        let Some(opened) = judges.open(machine, api)? else {
            return Ok(Offer { api, saved: None, candidates: Vec::new() });
        };
        let terms = self.expression.terms();
        let candidate = |examined: Examined<'_>, kind: &str, id: &str| {
            let is_asked =
                |owner: &Option<String>| owner.as_deref().is_none_or(|owner| owner == api);
            let answer = |(term, owner)| is_asked(owner).then(|| ask(examined, term));
            let (name, is_library) = (examined.target.name(), kind == Scope::Library.as_str());
            Candidate {
                is_library,
                id: id.to_owned(),
                name: if is_library { kind } else { name }.to_owned(),
                label: reports::label_of(kind, id, name),
                answers: terms.iter().copied().zip(&self.owners).map(answer).collect(),
            }
        };
        // A platform is only a way to reach its devices.
        let targets = opened.targets().filter(|listed| listed.target.scope() != Scope::Platform);
        let targets = targets
            .map(|listed| candidate(listed, listed.target.scope().as_str(), listed.target.id()));
        let objects = opened.take_objects().into_iter().map(|(saved, object)| {
            candidate(Examined::new(&object, opened.catalog), "object", &saved.id)
        });
        let candidates = targets.chain(objects).collect();
        Ok(Offer { api, saved: Some(opened.saved), candidates })
    }

    /// Completes a choice so that the expression holds, with devices in preference to libraries. An
    /// API that is not needed is left out.
    fn choose<'a>(
        &self,
        offers: &'a [Offer<'a>],
        chosen: &[(&'a str, &'a Candidate)],
    ) -> Option<Vec<(&'a str, &'a Candidate)>> {
        let Some((offer, rest)) = offers.split_first() else {
            let terms = self.expression.terms();
            let verdict = self.expression.evaluate(&|term| {
                let place = terms.iter().position(|known| std::ptr::eq(*known, term));
                let answers =
                    chosen.iter().filter_map(|(_, target)| target.answers[place?].as_ref());
                let holds = answers.clone().next().is_some() && answers.clone().all(Result::is_ok);
                holds.then_some(()).ok_or(Reason::Unanswered)
            });
            return verdict.is_ok().then(|| chosen.to_vec());
        };
        let mut candidates = Vec::from_iter(&offer.candidates);
        candidates.sort_by_key(|candidate| candidate.is_library);
        let mut tried = BTreeSet::new();
        candidates.retain(|candidate| {
            tried.insert(Vec::from_iter(candidate.answers.iter().flatten().map(Result::is_ok)))
        });
        let with = |candidate| self.choose(rest, &[chosen, &[(offer.api, candidate)]].concat());
        self.choose(rest, chosen).or_else(|| candidates.into_iter().find_map(with))
    }
}

fn ask(examined: Examined<'_>, term: &Term) -> Result<(), Objection> {
    let name = term.name().map(|name| name.text.as_str());
    let is_denied = matches!(
        term,
        Term::Name { negated: true, .. } | Term::WithFallbacks { negated: true, .. }
    );
    let (kind, line) = match (examined.meets(term), name) {
        (Ok(()), Some(name)) if !is_denied && examined.leaves_to_devices(name) => {
            ("no-device", format!("{name} needs a device"))
        }
        (Ok(()), _) => return Ok(()),
        (Err(why), None) => (why.reason().key(), why.detail()),
        (Err(why), Some(_)) if why.reason().key() == "property" => ("property", why.to_string()),
        (Err(why), Some(name)) => {
            let (kind, detail) = (why.reason().key(), why.detail());
            // A function can be refused in its extension's name, which is then worth saying.
            (
                kind,
                format!(
                    "{name} ({kind}): {}",
                    if why.name() == name { detail } else { why.to_string() }
                ),
            )
        }
    };
    Err(Objection { cause: format!("{term} ({kind})"), line })
}

impl Offer<'_> {
    /// A library would only repeat its devices or objects, so it is shown only if it has none.
    fn shown(&self) -> impl Iterator<Item = &Candidate> {
        let is_alone = self.candidates.iter().all(|candidate| candidate.is_library);
        self.candidates.iter().filter(move |candidate| is_alone || !candidate.is_library)
    }

    fn faults(&self) -> Vec<String> {
        let saved = self
            .saved
            .as_deref()
            .filter(|report| report.error_kind.as_deref() != Some("not-found"));
        let assumed = saved.and_then(reports::assumption).map(str::to_owned);
        let faults = saved.into_iter().flat_map(reports::faults).chain(assumed);
        faults.map(|fault| format!("{}: {fault}", self.api)).collect()
    }

    fn is_incomplete(&self) -> bool {
        self.candidates.is_empty() || self.saved.as_deref().is_some_and(reports::has_faults)
    }

    fn causes(&self) -> impl Iterator<Item = String> {
        let kind = self.saved.as_deref().map_or("not in the report", |saved| {
            let mut kinds = saved
                .error_kind
                .iter()
                .chain(saved.targets.iter().flat_map(|target| &target.error_kind));
            kinds.next().map_or("no-device", String::as_str)
        });
        let objections =
            self.shown().flat_map(Candidate::objections).map(|objection| objection.cause.clone());
        self.is_incomplete().then(|| format!("{} ({kind})", self.api)).into_iter().chain(objections)
    }

    fn rejections(&self) -> Vec<String> {
        let (api, mut lines) = (self.api, Vec::new());
        if self.is_incomplete() {
            let why = reports::absence(self.saved.as_deref());
            lines.push(format!("{} {}", terminal::word("no"), plain(format_args!("{api}: {why}"))));
        }
        for candidate in self.shown() {
            let word =
                terminal::word(if candidate.objections().next().is_none() { "yes" } else { "no" });
            lines.push(format!("{word} {}", plain(format_args!("{api} {}", candidate.label))));
            lines.extend(
                candidate.objections().map(|objection| format!("    {}", plain(&objection.line))),
            );
        }
        lines
    }
}

impl Candidate {
    fn objections(&self) -> impl Iterator<Item = &Objection> {
        self.answers.iter().flatten().filter_map(|answer| answer.as_ref().err())
    }
}
