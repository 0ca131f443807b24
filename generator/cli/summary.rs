//! A report for people to read.

use std::collections::BTreeMap;

use capgen_capabilities::report::{ApiReport, ExtensionReport, Report, TargetReport};

use super::reports::{assumption, error_lines, identity, label};
use super::terminal::{BAD, FAINT, GOOD, NOTABLE, STRONG, paint, plain};
use crate::model::is_hidden;

const WIDTH: usize = 100;

pub fn of(report: &Report, all: bool) -> String {
    let sections =
        report.apis.iter().map(|(name, api)| api_lines(name, api, all).join("\n") + "\n");
    sections.collect::<Vec<_>>().join("\n")
}

fn api_lines(name: &str, api: &ApiReport, all: bool) -> Vec<String> {
    let source = api
        .evidence
        .as_ref()
        .filter(|_| api.was_loaded())
        .map(|evidence| format!("from {}", evidence.source));
    let place = api
        .path
        .clone()
        .or(source)
        .map_or(paint(BAD, "not available"), |place| paint(FAINT, place));
    let mut lines = vec![format!("{}  {place}", paint(STRONG, name))];
    lines.extend(
        api.skipped.iter().map(|skip| format!("  {} {}", paint(NOTABLE, "skipped"), plain(skip))),
    );
    let (told, left_out) = match &api.error {
        Some(error) if all => (error.lines().map(str::to_owned).collect(), 0),
        _ => error_lines(api),
    };
    lines.extend(told.iter().map(|line| format!("  {}", plain(line))));
    if left_out > 0 {
        lines.push(paint(
            FAINT,
            format_args!("    {left_out} places without the file (--all lists them)"),
        ));
    }
    lines.extend(assumption(api).map(|note| format!("  {}", paint(NOTABLE, note))));
    if api.error.is_none() && api.targets.is_empty() {
        lines.push(format!("  {}", paint(NOTABLE, "the loader works, and lists no platform")));
    }
    for target in api.targets.iter().chain(&api.objects) {
        let margin = if target.parent.is_some() { "    " } else { "  " };
        lines.push(format!("{margin}{}", heading(target)));
        lines.extend(identity(target).map(|line| format!("{margin}  {}", plain(line))));
        let has_devices = api.targets.iter().any(|other| other.parent.as_ref() == Some(&target.id));
        if target.scope == "platform" && !has_devices {
            lines.push(format!("{margin}  {}", paint(FAINT, "no device")));
        }
        // A platform or driver that has devices would only repeat what they show.
        if all || !(has_devices || target.scope == "platform") {
            let body = verdicts(target, all, WIDTH - margin.len() - 2)
                .into_iter()
                .chain(routes(target, all))
                .chain(properties(target).filter(|_| all));
            lines.extend(body.map(|line| format!("{margin}  {line}")));
        }
    }
    lines
}

fn heading(target: &TargetReport) -> String {
    let mut parts = vec![paint(STRONG, label(target))];
    parts.extend(target.version.iter().map(|version| plain(format_args!("version {version}"))));
    parts.extend(target.arch.iter().map(plain));
    parts.extend(target.error.iter().map(|error| paint(BAD, error)));
    parts.join(", ")
}

fn properties(target: &TargetReport) -> impl Iterator<Item = String> {
    let shown = target.properties.iter().filter(|(name, _)| !is_hidden(name));
    shown.map(|(name, value)| format!("{} {}", plain(name), paint(FAINT, value)))
}

fn verdicts(target: &TargetReport, all: bool, width: usize) -> Vec<String> {
    let (supported, refused): (Vec<_>, Vec<_>) =
        target.extensions.iter().partition(|(_, verdict)| verdict.supported);
    let (undecided, usable): (Vec<_>, Vec<_>) =
        supported.into_iter().partition(|(_, verdict)| verdict.per_device == Some(true));
    let mut lines = wrapped(&paint(GOOD, "yes"), &usable, width);
    if !undecided.is_empty() {
        lines.push(paint(NOTABLE, "the driver has these, and each device has the last word:"));
        lines.extend(wrapped("   ", &undecided, width));
    }
    let (unknown, refused): (Vec<_>, Vec<_>) = refused
        .into_iter()
        .partition(|(_, verdict)| !all && verdict.reason.as_deref() == Some("unanswered"));
    if !unknown.is_empty() {
        lines.push(paint(NOTABLE, "these need something that is not known (--all says what):"));
        lines.extend(wrapped("   ", &unknown, width));
    }
    let mut counted = [
        ("not-advertised", "are not advertised", 0),
        ("needs-object", "are judged for each object that a program creates", 0),
        ("not-recorded", "can't be judged from what was saved", 0),
    ];
    for (name, verdict) in refused {
        let reason = verdict.reason.as_deref().filter(|_| !all);
        if let Some((.., count)) = counted.iter_mut().find(|(key, ..)| reason == Some(key)) {
            *count += 1;
            continue;
        }
        let detail = verdict.detail.as_deref().unwrap_or_default();
        lines.push(format!("{}  {} {}", paint(BAD, "no"), plain(name), paint(FAINT, detail)));
    }
    for (_, what, count) in counted.into_iter().filter(|&(.., count)| count > 0) {
        let rest = paint(FAINT, format_args!("{count} others {what}"));
        lines.push(format!("{}  {rest}", paint(BAD, "no")));
    }
    lines
}

fn routes(target: &TargetReport, all: bool) -> Vec<String> {
    let mut counts = BTreeMap::<&str, usize>::new();
    let mut lines = Vec::new();
    for (name, function) in &target.functions {
        let is_undecided = function.per_device == Some(true) && function.route != "absent";
        *counts
            .entry(if is_undecided { "left to each device" } else { &function.route })
            .or_default() += 1;
        if function.route == "alias" || (all && function.route != "native") {
            let how =
                function.detail.as_ref().or(function.symbol.as_ref()).map_or("", String::as_str);
            lines.push(format!(
                "{} {} {}",
                paint(NOTABLE, &function.route),
                plain(name),
                paint(FAINT, how)
            ));
        }
    }
    let counts: Vec<_> =
        counts.iter().rev().map(|(route, count)| format!("{count} {route}")).collect();
    lines.push(plain(format_args!("functions: {}", counts.join(", "))));
    lines
}

/// The extensions' names, beside a lead that is three columns wide.
fn wrapped(lead: &str, extensions: &[(&String, &ExtensionReport)], width: usize) -> Vec<String> {
    let names = Vec::from_iter(extensions.iter().map(|(name, _)| plain(name))).join(" ");
    let lead = format!("{lead} ");
    let layout = textwrap::Options::new(width)
        .initial_indent(&lead)
        .subsequent_indent("    ")
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&names, layout).lines().map(str::to_owned).collect()
}
