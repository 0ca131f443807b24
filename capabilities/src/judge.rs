//! The rules that decide whether an extension is supported.

use crate::catalog::{Attribute, Catalog, Condition, Extension};
use crate::requirement::Expression;
use crate::target::{Internals, Verdict};
use crate::{Reason, Route, Scope, Target, Unsupported, Version};

impl Target {
    pub(crate) fn refuse(&self, name: &str, reason: Reason) -> Unsupported {
        Unsupported::new(name, self.scope(), reason)
    }

    pub(crate) fn judge(&self, extension: &'static Extension) -> Verdict {
        let refuse = |reason| self.refuse(extension.name, reason);
        self.shared.instance.mask.allows(extension.name).map_err(refuse)?;
        if (self.scope(), extension.scope) == (Scope::Platform, Scope::Device) {
            self.every_device_supports(extension)?;
        }
        self.all_hold(extension.conditions).map_err(refuse)?;

        let base = match extension.base.map(|base| self.verdict(base)) {
            Some(Ok(slots)) => &slots[..],
            Some(Err(cause)) => return Err(refuse(Reason::Dependency(cause.clone()))),
            None => &[],
        };
        let mut slots = vec![None; base.len() + extension.functions.len()].into_boxed_slice();
        let (inherited, own) = slots.split_at_mut(base.len());
        inherited.copy_from_slice(base);
        let mut next = 0;
        loop {
            if self.shared.instance.mask.is_empty() {
                next += self.witness().fill(&extension.functions[next..], &mut own[next..]);
            }
            let Some(function) = extension.functions.get(next) else { break };
            match self.bind(function) {
                Ok(bound) => own[next] = Some(bound.address),
                Err(_) if function.optional => {}
                Err(reason) => return Err(refuse(reason)),
            }
            next += 1;
        }
        Ok(slots)
    }

    /// A platform's table may be used with any of its devices, so all of them must agree.
    fn every_device_supports(&self, extension: &'static Extension) -> Result<(), Unsupported> {
        match Internals(self).children() {
            Ok([]) => Err(self.refuse(extension.name, Reason::NoDevice)),
            Ok(devices) => devices.iter().try_for_each(|device| device.check(extension)),
            Err(fault) => Err(self.refuse(extension.name, Reason::Fault(fault))),
        }
    }

    pub(crate) fn check(&self, extension: &'static Extension) -> Result<(), Unsupported> {
        self.verdict(extension).as_ref().map(drop).map_err(Unsupported::clone)
    }

    pub(crate) fn all_hold(&self, conditions: &[Condition]) -> Result<(), Reason> {
        conditions.iter().try_for_each(|condition| self.holds(condition))
    }

    fn holds(&self, condition: &Condition) -> Result<(), Reason> {
        match *condition {
            Condition::Since(needs) => self.is_at_least(needs),
            // The real version counts: a mask must not bring a removed function back.
            Condition::Before(removed_in) => match self.known_version()? {
                has if has >= removed_in => Err(Reason::Removed { removed_in, has }),
                _ => Ok(()),
            },
            Condition::Advertised(names) => self.advertises_any(names),
            Condition::Revision { name, min, known } => self.has_revision(name, min, known),
            Condition::EarlierRevision(extension, limit) => match self.check(extension) {
                Ok(()) => Err(Reason::NotAdvertised),
                Err(cause) => match cause.reason() {
                    Reason::Revision { has: Some(has), .. } if *has < limit => Ok(()),
                    _ => Err(Reason::Dependency(cause)),
                },
            },
            Condition::Attribute(ref attribute) => self.has_attribute(attribute),
            Condition::Architecture(needs) => match self.witness().architecture() {
                Some(Ok(has)) if has < needs => Err(Reason::Architecture { needs, has }),
                Some(Err(fault)) => Err(Reason::Fault(fault)),
                _ => Ok(()),
            },
            Condition::Extension(other) => self.check(other).map_err(Reason::Dependency),
            Condition::All(conditions) => self.all_hold(conditions),
            Condition::Any(conditions) => any(conditions.iter().map(|it| self.holds(it))),
        }
    }

    fn known_version(&self) -> Result<Version, Reason> {
        self.version()
            .ok_or_else(|| Reason::UnknownVersion { text: self.version_text().to_owned() })
    }

    pub(crate) fn is_at_least(&self, needs: Version) -> Result<(), Reason> {
        match (self.known_version()?, self.shared.instance.mask.max_version) {
            (has, _) if has < needs => Err(Reason::Version { needs, has }),
            (_, Some(limit)) if limit < needs => Err(Reason::VersionMasked { needs, limit }),
            _ => Ok(()),
        }
    }

    fn advertises_any(&self, names: &[&str]) -> Result<(), Reason> {
        let advertised = self.witness().advertised().map_err(Reason::Fault)?;
        let listed = |name: &&str| advertised.binary_search_by(|it| it.as_str().cmp(name)).is_ok();
        if names.iter().any(listed) { Ok(()) } else { Err(Reason::NotAdvertised) }
    }

    fn has_revision(
        &self,
        name: &str,
        min: Option<Version>,
        known: Option<Version>,
    ) -> Result<(), Reason> {
        let has = self.revision(name);
        if let Some(needs) = min.filter(|&needs| has < Some(needs)) {
            return Err(Reason::Revision { needs, has });
        }
        let strict = !self.shared.instance.options.accept_newer_revisions;
        match has.zip(known) {
            Some((has, known)) if strict && has.major() == 0 && has > known => {
                Err(Reason::NewerRevision { known, has })
            }
            _ => Ok(()),
        }
    }

    fn has_attribute(&self, attribute: &Attribute) -> Result<(), Reason> {
        if let Some(since) = attribute.since
            && self.known_version()? < since
        {
            return Ok(());
        }
        match self.witness().attribute(attribute) {
            Some(Ok(value)) if value & attribute.mask != 0 => Ok(()),
            Some(value) => Err(Reason::DeviceAttribute { attribute: attribute.name, value }),
            None => Ok(()),
        }
    }

    /// Judges an extension, a function or a name that only the driver knows.
    pub(crate) fn check_name(&self, catalog: &Catalog, name: &str) -> Result<(), Unsupported> {
        if let Some(extension) = catalog.extensions.iter().find(|it| it.name == name) {
            return self.check(extension);
        }
        let homes = catalog.homes_of(name);
        if !homes.is_empty() {
            return match self.route_by_name(catalog, name)? {
                binding if binding.route != Route::Fallback => Ok(()),
                _ => self.native_route(name, &homes).map(drop),
            };
        }
        let advertised = self.advertises_any(&[name]);
        let allowed = advertised.and_then(|()| self.shared.instance.mask.allows(name));
        allowed.map_err(|reason| self.refuse(name, reason))
    }

    pub(crate) fn meets_expression(
        &self,
        catalog: &Catalog,
        expression: &Expression,
    ) -> Result<(), Unsupported> {
        let meets = |term| self.meets_expression(catalog, term);
        let outcome = match expression {
            Expression::Name(name, _) => return self.check_name(catalog, name),
            Expression::All(terms) => return terms.iter().try_for_each(meets),
            Expression::Version(needs) => self.is_at_least(*needs),
            Expression::Any(terms) => {
                any(terms.iter().map(|term| meets(term).map_err(Reason::Dependency)))
            }
        };
        outcome.map_err(|reason| self.refuse("the requirement", reason))
    }
}

/// Succeeds with the first outcome that does, or fails with the reasons of all.
fn any(outcomes: impl Iterator<Item = Result<(), Reason>>) -> Result<(), Reason> {
    match outcomes.map(Result::err).collect() {
        Some(reasons) => Err(Reason::Alternatives(reasons)),
        None => Ok(()),
    }
}
