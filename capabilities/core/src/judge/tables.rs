//! Judging an extension, and filling its table.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use super::mask::View;
use super::state::{Judge, Verdict};
use crate::catalog::{Catalog, Extension, ExtensionId};
use crate::vocabulary::{Reason, Scope, Unsupported};

/// What [`Judge::answers`] holds for an extension that has been checked. It is 0 before that.
const YES: u8 = 1;
const NO: u8 = 2;

impl Judge {
    /// Inlined with a constant `index`, so a repeated check reads one cached byte.
    #[inline]
    pub fn supports(&self, catalog: &'static Catalog, index: usize) -> bool {
        match self.answers.get(index).map_or(0, |answer| answer.load(Relaxed)) {
            0 => self.first_answer(catalog, index),
            answer => answer == YES,
        }
    }

    #[cold]
    fn first_answer(&self, catalog: &'static Catalog, index: usize) -> bool {
        let is_supported = self.verdict_at(catalog, index).is_ok();
        self.answers[index].store(if is_supported { YES } else { NO }, Relaxed);
        is_supported
    }

    #[inline]
    pub fn verdict_at(&self, catalog: &'static Catalog, index: usize) -> &Verdict {
        let earlier = self.known.verdicts.get().and_then(|cells| cells.get(index)?.get());
        earlier.unwrap_or_else(|| self.first_verdict(catalog, index))
    }

    /// The table of the extension with this index in the catalog.
    ///
    /// # Safety
    ///
    /// `T` must be `repr(C)`, with its base's table, then one function pointer for each of the
    /// extension's functions in order, and then a tracer. The pointers of optional functions must be
    /// `Option`s. A table of bitcode has no function.
    #[inline]
    pub unsafe fn table<T>(
        &self,
        catalog: &'static Catalog,
        index: usize,
    ) -> Result<&T, Unsupported> {
        let slots = self.verdict_at(catalog, index).as_ref().map_err(Unsupported::clone)?;
        // SAFETY: the caller promises this layout, and every required slot has been filled.
        Ok(unsafe { &*slots.as_ptr().cast() })
    }

    #[cold]
    fn first_verdict(&self, catalog: &'static Catalog, index: usize) -> &Verdict {
        self.cell(index).get_or_init(|| self.judge(catalog.at(ExtensionId(index as u16))))
    }

    #[inline]
    fn cell(&self, index: usize) -> &OnceLock<Verdict> {
        let empty = || self.answers.iter().map(|_| OnceLock::new()).collect();
        &self.known.verdicts.get_or_init(empty)[index]
    }

    /// Takes another judge's verdict as its own.
    pub(super) fn settle(&self, extension: Extension, verdict: Verdict) {
        self.cell(extension.index()).get_or_init(|| verdict);
    }

    pub fn verdict(&self, extension: Extension) -> &Verdict {
        self.verdict_at(extension.catalog, extension.index())
    }

    #[inline(never)]
    pub fn check(&self, extension: Extension) -> Result<(), Unsupported> {
        self.verdict(extension).as_ref().map(drop).map_err(Unsupported::clone)
    }

    /// Whether the extension's own conditions hold, whatever becomes of its base and its functions.
    pub fn admits(&self, extension: Extension) -> Result<(), Unsupported> {
        let refuse = |reason| self.refuse(extension.name(), reason);
        self.instance().mask.allows(extension.name()).map_err(refuse)?;
        if let Some(verdict) = self.hook().and_then(|hook| hook.admits(self, extension)) {
            return verdict;
        }
        if extension.scope > self.scope() && !self.level().judges_alone {
            self.every_device_supports(extension)?;
            // A library gives out no table for its devices' extensions, so their verdicts are
            // enough.
            if self.scope() == Scope::Library {
                return Ok(());
            }
        }
        self.all_hold(extension.catalog, extension.conditions, View::Masked).map_err(refuse)?;
        // An extension without functions may be a tier of limits, so a pose checks it only against
        // the recorded machine.
        if extension.functions.is_empty() { Ok(()) } else { self.really_admits(extension) }
    }

    pub fn really_admits(&self, extension: Extension) -> Result<(), Unsupported> {
        let admitted = self.and_really(|real| real.admits(extension).map_err(Reason::Dependency));
        admitted.map_err(|reason| self.refuse(extension.name(), reason))
    }

    fn judge(&self, extension: Extension) -> Verdict {
        let refuse = |reason| self.refuse(extension.name(), reason);
        self.admits(extension)?;
        if let Some(verdict) = self.hook().and_then(|hook| hook.table(self, extension)) {
            return verdict;
        }
        let base = match extension.base.map(|base| self.verdict(extension.at(base))) {
            Some(Ok(slots)) => &slots[..],
            Some(Err(cause)) => return Err(refuse(Reason::Dependency(cause.clone()))),
            None => &[],
        };
        let (count, tracer) = (extension.functions().len(), self.tracer().as_slots());
        let mut slots = vec![None; base.len() + count + tracer.len()].into_boxed_slice();
        let (inherited, own) = slots.split_at_mut(base.len());
        let (own, last) = own.split_at_mut(count);
        inherited.copy_from_slice(base);
        last.copy_from_slice(&tracer);
        let _ = self.facts().resolve(extension.at(extension.functions), own);
        let is_masked = !self.instance().mask.is_empty();
        for (function, slot) in extension.functions().zip(own) {
            // Most slots are settled by their address, and an optional one by having none.
            let is_settled = match slot {
                Some(_) => function.conditions.is_empty() && !is_masked,
                None => function.is_optional && function.aliases.is_empty(),
            };
            if is_settled || (slot.is_some() && self.permits(function).is_ok()) {
                continue;
            }
            *slot = match self.bind(function) {
                Ok(bound) => Some(bound.address),
                Err(_) if function.is_optional => None,
                Err(reason) => return Err(refuse(self.count_missing(reason, extension))),
            };
        }
        Ok(slots)
    }

    /// Adds how many more symbols are missing. One suggests a driver bug, and many a header that is
    /// too new.
    #[cold]
    fn count_missing(&self, reason: Reason, extension: Extension) -> Reason {
        let Reason::MissingSymbol { symbol, .. } = reason else { return reason };
        let required = extension.functions().filter(|function| !function.is_optional);
        let missing = required
            .filter(|&function| matches!(self.bind(function), Err(Reason::MissingSymbol { .. })));
        Reason::MissingSymbol { symbol, others: missing.count().saturating_sub(1) }
    }

    /// A platform's table may be used with any of its devices, so all of them must agree.
    fn every_device_supports(&self, extension: Extension) -> Result<(), Unsupported> {
        match self.children() {
            (_, Some(fault)) => Err(self.refuse(extension.name(), Reason::Fault(fault))),
            ([], None) => Err(self.refuse(extension.name(), Reason::NoDevice)),
            ([only], None) if self.scope() == Scope::Platform => only.check(extension),
            (devices, None) => devices.iter().try_for_each(|device| {
                device.check(extension).map_err(|why| why.naming_device(device.id()))
            }),
        }
    }
}
