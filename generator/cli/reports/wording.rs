//! What a report says, in the words that the commands share.

use std::collections::BTreeSet;

use capgen_capabilities::property::Value;
use capgen_capabilities::report::{ApiReport, TargetReport};

/// How many machines are named before the rest are counted.
const MAX_NAMED: usize = 3;

/// `a, b, c and 7 more`.
pub fn listed(machines: &[impl AsRef<str>], all: bool) -> String {
    let shown = if all || machines.len() <= MAX_NAMED + 1 { machines.len() } else { MAX_NAMED };
    let names = Vec::from_iter(machines[..shown].iter().map(AsRef::as_ref)).join(", ");
    if shown == machines.len() {
        names
    } else {
        format!("{names} and {} more", machines.len() - shown)
    }
}

/// The saved objects that tell of the machine, as an OpenGL context does. One that was created with
/// names tells only what the program chose.
pub fn witnesses(api: &ApiReport) -> impl Iterator<Item = &TargetReport> + Clone {
    api.objects.iter().filter(|saved| saved.object.is_some() && saved.enabled.is_none())
}

/// The extensions that something on one machine supports. A driver speaks for its devices only if it
/// lists none, and then only if it is `trusted` with what they decide.
pub fn supported(api: &ApiReport, trusted: bool) -> BTreeSet<&str> {
    let has_devices = api.targets.iter().any(|target| target.scope == "device");
    let speaker = if has_devices { "device" } else { "library" };
    let verdicts = api
        .targets
        .iter()
        .filter(|target| target.scope == speaker)
        .chain(witnesses(api))
        .flat_map(|target| &target.extensions);
    let supported = verdicts
        .filter(|(_, verdict)| verdict.supported && (trusted || verdict.per_device != Some(true)));
    supported.map(|(name, _)| name.as_str()).collect()
}

/// What a sentence calls it: its scope, or an object's type.
pub fn kind(target: &TargetReport) -> &str {
    target.object.as_ref().unwrap_or(&target.scope)
}

/// `device 0.0: name`.
pub fn label(target: &TargetReport) -> String {
    let kind = if target.object.is_some() { "object" } else { &target.scope };
    label_of(kind, &target.id, &target.name)
}

pub fn label_of(scope: &str, id: &str, name: &str) -> String {
    match scope {
        "library" => "library".to_owned(),
        scope => format!("{scope} {id}: {name}").replace('\n', " "),
    }
}

/// What a device is: `gpu, 8 GiB, driver 550.54`.
pub fn identity(target: &TargetReport) -> Option<String> {
    let get = |name| target.properties.get(name);
    let is_integrated = get("integrated").is_some_and(|value| value == true);
    let kind = get("kind").and_then(serde_json::Value::as_str).map(|kind| match kind {
        "gpu" if is_integrated => "integrated gpu".to_owned(),
        kind => kind.to_owned(),
    });
    let memory = get("memory")
        .and_then(serde_json::Value::as_u64)
        .map(|bytes| Value::Size(bytes).to_string());
    let driver = get("driver_version")
        .and_then(serde_json::Value::as_str)
        .map(|version| format!("driver {version}"));
    let parts = Vec::from_iter([kind, memory, driver].into_iter().flatten());
    (!parts.is_empty()).then(|| parts.join(", ").replace('\n', " "))
}

/// An API's error as lines, and how many places that merely lack the file are left out of them.
pub fn error_lines(api: &ApiReport) -> (Vec<String>, usize) {
    let mut lines = api.error.iter().flat_map(|error| error.lines()).map(str::to_owned);
    let attempts = api.evidence.iter().flat_map(|evidence| &evidence.attempts);
    let (empty, told): (Vec<_>, Vec<_>) =
        attempts.partition(|attempt| attempt.problem == "not-found");
    match (api.was_loaded(), empty.len(), api.error_kind.as_deref()) {
        (false, 1.., _) => {
            let told = told.iter().map(|saved| format!("  {}", saved.attempt()));
            (lines.next().into_iter().chain(told).collect(), empty.len())
        }
        (false, 0, Some("not-found")) if api.evidence.is_none() => {
            (Vec::from_iter(lines.next()), lines.count())
        }
        _ => (lines.collect(), 0),
    }
}

/// What failed while an API was asked, each in one line.
pub fn faults(api: &ApiReport) -> impl Iterator<Item = String> {
    let one_line =
        |lines: &mut dyn Iterator<Item = &str>| Vec::from_iter(lines.map(str::trim)).join(" ");
    let of_target = move |target: &TargetReport| {
        let error = one_line(&mut target.error.as_ref()?.lines());
        Some(if target.scope == "library" { error } else { format!("{}: {error}", label(target)) })
    };
    let (lines, left_out) = error_lines(api);
    let mut of_api = one_line(&mut lines.iter().map(String::as_str));
    if lines.len() == 1 && left_out > 0 {
        of_api += &format!(" {left_out} places");
    }
    api.error.as_ref().map(|_| of_api).into_iter().chain(api.targets.iter().filter_map(of_target))
}

/// The warning for a report whose symbols were assumed, not looked up.
pub fn assumption(api: &ApiReport) -> Option<&'static str> {
    let is_a_dump = api
        .evidence
        .as_ref()
        .is_some_and(|evidence| evidence.symbols_assumed && evidence.source != "code");
    is_a_dump.then_some("the dump has no symbols, so they are assumed to be present")
}

pub fn has_faults(api: &ApiReport) -> bool {
    faults(api).next().is_some()
}

/// Why some or all of an API's targets are missing, in one line.
pub fn absence(api: Option<&ApiReport>) -> String {
    match api.map(|api| Vec::from_iter(faults(api))) {
        None => "it is not in the report".to_owned(),
        Some(faults) if faults.is_empty() => "it has no device".to_owned(),
        Some(faults) => faults.join("; "),
    }
}

/// What one target says of one extension or function.
pub struct Verdict {
    /// Whether it may be called without emulation.
    pub supported: bool,
    /// `yes`, `no`, or a route other than the native one.
    pub word: String,
    pub reason: Option<String>,
    pub detail: String,
    /// Whether only a device can give the real answer.
    pub per_device: bool,
}

impl Verdict {
    /// Whether the report does not say, so that this is neither a yes nor a no.
    pub fn is_unknown(&self) -> bool {
        matches!(self.reason.as_deref(), Some("not-recorded" | "unanswered" | "needs-object"))
    }
}

pub fn verdict(target: &TargetReport, name: &str) -> Verdict {
    let extension = target.extensions.get(name);
    // As in a generated crate, an extension goes before a function of the same name.
    if let (None, Some(function)) = (extension, target.functions.get(name)) {
        let word = match function.route.as_str() {
            "native" => "yes",
            "absent" => "no",
            route => route,
        };
        let symbol = function
            .symbol
            .iter()
            .filter(|symbol| *symbol != name)
            .map(|symbol| format!("through {symbol}"));
        let notes: Vec<_> =
            symbol.chain(function.detail.clone()).chain(function.timing.clone()).collect();
        return Verdict {
            supported: matches!(word, "yes" | "alias"),
            word: word.to_owned(),
            reason: function.reason.clone(),
            detail: notes.join("; "),
            per_device: function.per_device == Some(true),
        };
    }
    let supported = extension.is_some_and(|verdict| verdict.supported);
    Verdict {
        supported,
        word: if supported { "yes" } else { "no" }.to_owned(),
        reason: extension
            .map_or(Some("not-advertised".to_owned()), |verdict| verdict.reason.clone()),
        detail: match extension {
            Some(extension) => extension.detail.clone().unwrap_or_default(),
            None => format!("is not advertised by this {}", kind(target)),
        },
        per_device: extension.is_some_and(|verdict| verdict.per_device == Some(true)),
    }
}
