//! Collecting the facts that the judge goes by.

use crate::catalog::{Catalog, Form, Function, Origin};
use crate::judge::{Judge, View};
use crate::saved::{ApiEvidence, SavedFault, TargetEvidence, TargetReport};
use crate::vocabulary::Reason;

/// `None` where the verdicts would not follow from any facts: under a pose, and in a replay of a
/// report that has none.
pub fn of_api(library: &Judge, catalog: &'static Catalog) -> Option<ApiEvidence> {
    let origin = match library.hook() {
        Some(pose) if pose.real().is_some() => return None,
        Some(record) => record.saved().0.evidence.clone()?,
        None => ApiEvidence::of_this_machine(),
    };
    let instance = library.instance();
    let mut disabled = instance.mask.disabled.clone();
    disabled.sort();
    disabled.dedup();
    let loader = || of_target(library, catalog, &TargetReport::default());
    Some(ApiEvidence {
        disabled,
        max_version: instance.mask.max_version.map(|limit| limit.to_string()),
        accept_newer_revisions: instance.options.accept_newer_revisions,
        per_thread_stream: instance.options.per_thread_default_stream,
        attempts: instance.skipped.iter().map(Into::into).collect(),
        loader: library.level().only_a_loader.then(loader),
        ..origin
    })
}

/// What `report`, which has the target's properties, does not say yet.
pub fn of_target(
    target: &Judge,
    catalog: &'static Catalog,
    report: &TargetReport,
) -> TargetEvidence {
    let listing = target.children().1.as_ref().map(SavedFault::from);
    let mut evidence = TargetEvidence { listing, ..TargetEvidence::default() };
    if let Some(recorded) = target.hook().and_then(|hook| hook.saved().1?.evidence.as_ref()) {
        evidence.cut_off.clone_from(&recorded.cut_off);
        evidence.cut_off.retain(|list, _| !report.properties.contains_key(list));
    }
    // A replay compares each copy of the name with this one, to find which was edited.
    evidence.derived.insert("name".to_owned(), target.name().into());
    let own = catalog.all_properties().filter(|property| target.owns(*property));
    for property in own.filter(|property| !matches!(property.form(), Form::Handle { .. })) {
        let (name, listed) = (property.name().to_owned(), report.properties.get(property.name()));
        if matches!(property.origin, Origin::Derived(..)) {
            // An edit that nothing else explains has to be found again when this is replayed.
            let is_worked_out = target.facts().property(property).is_none();
            evidence
                .derived
                .extend(listed.filter(|_| is_worked_out).map(|json| (name, json.clone())));
            continue;
        }
        match target.value(property, View::Real).as_ref().map_err(|why| why.reason()) {
            Ok(value) if listed.is_none() => drop(evidence.unlisted.insert(name, value.to_json())),
            Err(reason @ (Reason::Fault(fault) | Reason::Declined(fault))) => {
                let declined = matches!(reason, Reason::Declined(_));
                evidence.faults.insert(name, SavedFault { declined, ..fault.into() });
            }
            _ => {}
        }
    }
    if !target.level().only_a_loader {
        catalog.all_functions().for_each(|function| add_symbol(target, function, &mut evidence));
        // As another's alias, an object's function is also asked for where it is not enabled.
        evidence.missing.retain(|name| !evidence.symbols.contains(name));
    }
    evidence
}

fn add_symbol(target: &Judge, function: Function, evidence: &mut TargetEvidence) {
    let (name, own) = (function.name().to_owned(), target.facts().address(function).map(drop));
    let parent = target.parent().filter(|parent| !parent.level().only_a_loader);
    if parent.is_some_and(|parent| parent.facts().address(function).map(drop) == own) {
        return;
    }
    match own {
        Ok(()) => drop(evidence.symbols.insert(name)),
        Err(Reason::MissingSymbol { .. }) => drop(evidence.missing.insert(name)),
        Err(Reason::NoBody { .. }) => drop(evidence.without_body.insert(name)),
        Err(Reason::Signature { found, .. }) => drop(evidence.other_signatures.insert(name, found)),
        Err(_) => {}
    }
}
