//! Whether each kind of condition holds.

use super::mask::View;
use super::state::Judge;
use crate::catalog::{Catalog, Condition, Conditions, Entry, Property, TextId, VersionId};
use crate::vocabulary::{Node, Reason, Unsupported, Value, Version, evaluate};

impl Judge {
    pub fn all_hold(
        &self,
        catalog: &'static Catalog,
        conditions: Conditions,
        view: View,
    ) -> Result<(), Reason> {
        if conditions.is_empty() {
            return Ok(());
        }
        evaluate(&Condition::All(conditions), &|&condition| match condition {
            Condition::All(parts) => Node::All(&catalog[parts]),
            Condition::Any(parts) => Node::Any(&catalog[parts]),
            _ => Node::Term(self.holds(catalog, condition, view)),
        })
    }

    fn holds(
        &self,
        catalog: &'static Catalog,
        condition: Condition,
        view: View,
    ) -> Result<(), Reason> {
        self.holds_by_own_facts(catalog, condition, view)?;
        match condition {
            // Under a pose, the real target must have these features too. Limits are checked only
            // against the recorded machine.
            Condition::RemovedIn(_)
            | Condition::Revision { .. }
            | Condition::EarlierRevision(..)
            | Condition::Attribute { .. }
            | Condition::Architecture(..)
            | Condition::Answers(_) => self.and_really(|real| real.holds(catalog, condition, view)),
            _ => Ok(()),
        }
    }

    fn holds_by_own_facts(
        &self,
        catalog: &'static Catalog,
        condition: Condition,
        view: View,
    ) -> Result<(), Reason> {
        // A wider target leaves these to each of its devices.
        if condition.property().is_some_and(|&property| catalog[property].scope > self.scope()) {
            return Ok(());
        }
        let version = |version: Option<_>| version.map(|version: VersionId| catalog[version]);
        let dependency = match condition {
            Condition::Since(needs) => return self.is_at_least(catalog[needs], view),
            Condition::RemovedIn(limit) => {
                let (removed_in, has) = (catalog[limit], self.known_version()?);
                return if has < removed_in {
                    Ok(())
                } else {
                    Err(Reason::Removed { removed_in, has })
                };
            }
            Condition::Within(kind) => {
                let kind = catalog.text(kind);
                let is_it = |judge: &Self| judge.object().is_some_and(|own| own.kind.name == kind);
                return if self.lineage().any(is_it) {
                    Ok(())
                } else {
                    Err(Reason::NeedsObject(kind))
                };
            }
            Condition::Advertised(names) => return self.advertises_any(catalog.at(names)),
            Condition::Revision { name, min, known } => {
                return self.has_revision(catalog.text(name), version(min), version(known));
            }
            Condition::Attribute { property, bits, since } => {
                return self.has_attribute(
                    catalog.at(property),
                    catalog[bits] as u64,
                    version(since),
                );
            }
            Condition::Architecture(property, needs) => {
                return match (self.value(catalog.at(property), View::Real), catalog[needs]) {
                    (Ok(&Value::Version(has)), needs) if has < needs => {
                        Err(Reason::Architecture { needs, has })
                    }
                    (outcome, _) => answered(outcome),
                };
            }
            Condition::Answers(property) => {
                return answered(self.value(catalog.at(property), view));
            }
            Condition::EarlierRevision(extension, limit) => match self.check(catalog.at(extension))
            {
                Ok(()) => return Err(Reason::NotAdvertised),
                Err(cause) => match cause.reason() {
                    Reason::Revision { has: Some(has), .. } if *has < catalog[limit] => Ok(()),
                    _ => Err(cause),
                },
            },
            Condition::EffectiveBelow(limit) => self.is_below(catalog[limit]),
            Condition::Claims(name) => self.claims(catalog.text(name), view),
            Condition::Compare(property, operator, operand) => {
                self.compare(catalog.at(property), operator, catalog.text(operand), view)
            }
            Condition::Extension(other) => self.check(catalog.at(other)),
            Condition::Without(other) => match catalog.at(other) {
                other if other.scope > self.scope() => Ok(()),
                other => self.invert(other.name(), self.check(other)),
            },
            Condition::All(_) | Condition::Any(_) => Ok(()),
        };
        dependency.map_err(Reason::Dependency)
    }

    /// Under a pose, the two machines may each list another of the names.
    fn advertises_any(&self, names: Entry<[TextId]>) -> Result<(), Reason> {
        self.lists_any(names)?;
        self.and_really(|real| real.lists_any(names))
    }

    /// Succeeds if any name is listed. On failure, a more specific reason such as `NotEnabled`
    /// is preferred to `NotAdvertised`.
    fn lists_any(&self, names: Entry<[TextId]>) -> Result<(), Reason> {
        let mut refusal = Reason::NotAdvertised;
        for &name in names.row {
            match self.lists(names.catalog.text(name)) {
                Ok(()) => return Ok(()),
                Err(Reason::NotAdvertised) => {}
                Err(reason) => refusal = reason,
            }
        }
        Err(refusal)
    }

    fn known_version(&self) -> Result<Version, Reason> {
        let reading = self.version();
        reading.number.ok_or_else(|| Reason::UnknownVersion { text: reading.text.clone() })
    }

    pub(super) fn is_at_least(&self, needs: Version, view: View) -> Result<(), Reason> {
        match (self.known_version()?, self.mask(view).max_version) {
            (has, _) if has < needs => Err(Reason::Version { needs, has }),
            (_, Some(limit)) if limit < needs => Err(Reason::VersionMasked { needs, limit }),
            _ => self.and_really(|real| real.is_at_least(needs, view)),
        }
    }

    pub(super) fn is_below(&self, limit: Version) -> Result<(), Unsupported> {
        let reason = match (self.known_version(), self.effective_version()) {
            (Err(unknown), _) => unknown,
            (_, Some(has)) if has >= limit => {
                Reason::Comparison { has: has.to_string(), needs: format!("< {limit}") }
            }
            _ => return Ok(()),
        };
        Err(self.refuse("the version", reason))
    }

    /// Whether the name is advertised, whatever else its extension needs.
    pub fn claims(&self, name: &str, view: View) -> Result<(), Unsupported> {
        let claimed = self.advertises(name).and_then(|()| self.mask(view).allows(name));
        claimed.map_err(|reason| self.refuse(name, reason))
    }

    /// The verdict on `not NAME`. A name that could not be judged fails with `not` too.
    pub(super) fn invert(
        &self,
        name: &str,
        verdict: Result<(), Unsupported>,
    ) -> Result<(), Unsupported> {
        match verdict {
            Ok(()) => Err(self.refuse(name, Reason::Unwanted)),
            Err(why) if why.reason().is_unsure() => Err(why),
            Err(_) => Ok(()),
        }
    }

    fn has_revision(
        &self,
        name: &str,
        min: Option<Version>,
        known: Option<Version>,
    ) -> Result<(), Reason> {
        self.hook().map_or(Ok(()), |hook| hook.shows_revision(self, name))?;
        let has = self.revision(name);
        if let Some(needs) = min.filter(|&needs| has < Some(needs)) {
            return Err(Reason::Revision { needs, has });
        }
        let strict = !self.instance().options.accept_newer_revisions;
        match has.zip(known) {
            Some((has, known)) if strict && has.major() == 0 && has > known => {
                Err(Reason::NewerRevision { known, has })
            }
            _ => Ok(()),
        }
    }

    /// Ignores masks, because masking a 3.0 device down to 2.1 must not give it a feature that it
    /// lacks.
    fn has_attribute(
        &self,
        property: Property,
        bits: u64,
        since: Option<Version>,
    ) -> Result<(), Reason> {
        if since.is_some() && Some(self.known_version()?) < since {
            return Ok(());
        }
        let value = match self.value(property, View::Real) {
            Ok(Value::Text(text)) => Ok(text.len() as u64),
            Ok(Value::List(items)) => {
                Ok(items.iter().filter(|member| is_set(member)).count() as u64)
            }
            Ok(value) => Ok(value.integer().map_or(1, |number| number as u64)),
            Err(why) => match why.reason() {
                Reason::Fault(fault) | Reason::Declined(fault) => Err(fault.clone()),
                _ => return Err(Reason::Dependency(why)),
            },
        };
        match value {
            Ok(number) if number & bits != 0 => Ok(()),
            _ => Err(Reason::DeviceAttribute { attribute: property.name(), value }),
        }
    }
}

/// Drivers often give a single zero for an empty list, so zeros do not count as members.
fn is_set(item: &Value) -> bool {
    item.integer() != Some(0)
}

/// Succeeds if a property has a value. A fault of the driver becomes the asker's own reason.
fn answered(value: Result<&Value, Unsupported>) -> Result<(), Reason> {
    let Err(why) = value else { return Ok(()) };
    Err(match why.reason() {
        Reason::Fault(fault) => Reason::Fault(fault.clone()),
        Reason::Declined(fault) => Reason::Declined(fault.clone()),
        _ => Reason::Dependency(why),
    })
}
