//! Finding the route to one function: its own symbol, an alias, or a fallback.

use std::ffi::CStr;

use super::mask::View;
use super::state::{Dispatch, Judge};
use crate::catalog::{Catalog, Emulation, ExtensionId, Fallback, Function, Lookup};
use crate::vocabulary::{Address, Binding, Reason, Route, Unsupported};

/// What may fill a slot: a symbol of the driver, or the fallback for a gap.
pub struct Bound {
    pub route: Route,
    pub symbol: &'static CStr,
    pub address: Address,
}

impl From<Bound> for Binding {
    fn from(Bound { route, symbol, address }: Bound) -> Self {
        let symbol = (route != Route::Fallback).then_some((symbol, address));
        Self { route, symbol, timing: None }
    }
}

/// Whether it is device code whose group is refused only because of one member.
fn stands_alone(function: Function, group_refusal: &Unsupported) -> bool {
    let is_about_a_member = match group_refusal.reason() {
        Reason::MissingSymbol { .. } | Reason::NoBody { .. } | Reason::Signature { .. } => true,
        Reason::Disabled { name } => name != group_refusal.name(),
        _ => false,
    };
    matches!(function.lookup, Lookup::Bitcode(_)) && is_about_a_member
}

impl Judge {
    /// Whether the function's own symbol may be used, if it is there. Gives that symbol.
    pub(super) fn permits(&self, function: Function) -> Result<&'static CStr, Reason> {
        let (catalog, instance) = (function.catalog, self.instance());
        instance.mask.allows(function.name())?;
        self.all_hold(catalog, function.conditions, View::Masked)?;
        let (symbol, since) = function.export(instance.options.per_thread_default_stream);
        since.map_or(Ok(()), |since| self.is_at_least(catalog[since], View::Masked))?;
        Ok(catalog.symbol(symbol))
    }

    /// Fills a slot of an extension whose own conditions hold.
    pub fn bind(&self, function: Function) -> Result<Bound, Reason> {
        self.bind_own_symbol(function).or_else(|reason| {
            let is_gap = matches!(reason, Reason::MissingSymbol { .. });
            let filled = || self.bind_gap_filler(function).filter(|_| is_gap);
            self.bind_alias(function).or_else(filled).ok_or(reason)
        })
    }

    fn bind_gap_filler(&self, function: Function) -> Option<Bound> {
        let (filler, symbol) = (function.gap_filler()?, function.symbol());
        self.tracer().note_route(symbol, Route::Fallback);
        Some(Bound {
            route: Route::Fallback,
            symbol,
            address: self.stub(function).unwrap_or(filler),
        })
    }

    fn stub(&self, function: Function) -> Option<Address> {
        self.hook()?.stub(function)
    }

    fn bind_own_symbol(&self, function: Function) -> Result<Bound, Reason> {
        let symbol = self.permits(function)?;
        let address = self.facts().address(function)?;
        // Under a pose, the real target may have filled a gap already.
        if function.gap_filler() == Some(address) {
            return Err(Reason::missing(function.name()));
        }
        Ok(Bound { route: Route::Native, symbol, address })
    }

    fn bind_alias(&self, function: Function) -> Option<Bound> {
        let counts = |extension: ExtensionId| self.check(function.at(extension)).is_ok();
        let mut usable = function.aliases().filter(|(_, extension)| extension.is_none_or(counts));
        let bound = usable.find_map(|(alias, _)| self.bind_own_symbol(alias).ok())?;
        self.tracer().note_route(function.symbol(), Route::Alias);
        Some(Bound { route: Route::Alias, ..bound })
    }

    /// The route through an ordinary table: the best that a supported extension has.
    pub fn native_route(
        &self,
        catalog: &'static Catalog,
        name: &str,
        extensions: &[ExtensionId],
    ) -> Result<Bound, Unsupported> {
        let (mut refusal, mut second_best) = (None, None);
        for extension in extensions.iter().map(|&extension| catalog.at(extension)) {
            let Some(function) = extension.function(name) else { continue };
            if let Some(saved) = self.hook().and_then(|hook| hook.binding(self, function)) {
                return saved.map_err(|why| self.refuse(name, why));
            }
            match self.check(extension) {
                // Device code is not called through a table, so one bad function leaves the rest
                // usable.
                Err(cause) if !stands_alone(function, &cause) => {
                    _ = refusal.get_or_insert((function, cause))
                }
                // A function that one version has removed may be back in a later one.
                _ => match (self.bind(function), &second_best) {
                    (Ok(bound), _) if bound.route == Route::Native => return Ok(bound),
                    (bound, None) | (bound @ Ok(_), Some(Err(_))) => second_best = Some(bound),
                    _ => {}
                },
            }
        }
        if let Some(bound) = second_best {
            return bound.map_err(|why| self.refuse(name, why));
        }
        let reason = match refusal {
            None => Reason::Undescribed,
            Some((_, cause)) if matches!(cause.reason(), Reason::NotAdvertised) => {
                return Err(cause);
            }
            // If the function itself is too new or masked, report that and not its extension's
            // reason.
            Some((function, cause)) => match (cause.reason(), self.bind(function)) {
                (Reason::MissingSymbol { .. } | Reason::Disabled { .. }, Err(own)) => own,
                (_, Err(own @ (Reason::Version { .. } | Reason::Disabled { .. }))) => own,
                _ => return Err(cause),
            },
        };
        Err(self.refuse(name, reason))
    }

    fn fallback_route(&self, fallback: Fallback) -> Result<Binding, Unsupported> {
        let extensions = fallback.at(fallback.extensions).row;
        let native = self.native_route(fallback.catalog, fallback.name(), extensions);
        native.map(Binding::from).or_else(|refusal| {
            let other = fallback.function().and_then(|function| {
                let alias = self.bind_alias(function).map(Binding::from);
                alias.or_else(|| self.emulate(function, fallback.emulation?))
            });
            other.ok_or(refusal)
        })
    }

    fn emulate(&self, function: Function, emulation: Emulation) -> Option<Binding> {
        let timing = emulation.timing.map(|timing| function.catalog.text(timing));
        let binding = Binding { route: Route::Fallback, symbol: None, timing };
        if let Some(was_emulated) = self.hook().and_then(|hook| hook.was_emulated(Some(function))) {
            return was_emulated.then_some(binding);
        }
        self.all_hold(function.catalog, emulation.conditions, View::Masked).ok()?;
        if !emulation.adapts {
            return Some(binding);
        }
        let earlier = self.bind_own_symbol(function).ok()?;
        Some(Binding { symbol: Some((earlier.symbol, earlier.address)), ..binding })
    }

    pub(super) fn has_fallback_table(&self, catalog: &'static Catalog) -> bool {
        let baseline = catalog.baseline.filter(|(scope, _)| *scope == self.scope());
        self.hook().and_then(|hook| hook.was_emulated(None)) == Some(true)
            || baseline.is_some_and(|(_, extension)| self.check(catalog.at(extension)).is_ok())
    }

    /// The best route to a function of these extensions.
    pub fn route_among(
        &self,
        catalog: &'static Catalog,
        name: &str,
        extensions: &[ExtensionId],
    ) -> Result<Binding, Unsupported> {
        let fallback = catalog.all_fallbacks().find(|fallback| fallback.name() == name);
        match fallback.filter(|_| self.has_fallback_table(catalog)) {
            Some(fallback) => self.fallback_route(fallback),
            None => {
                let native = self.native_route(catalog, name, extensions);
                // Where the API has a fallback table, that alone offers a newer function's alias.
                let first = extensions.first().filter(|_| catalog.baseline.is_none());
                let alias = || self.bind_alias(catalog.at(*first?).function(name)?);
                native.or_else(|refusal| alias().ok_or(refusal)).map(Binding::from)
            }
        }
    }

    /// What each function of the fallback table does, in the order of the fallbacks.
    pub fn dispatch(&self, catalog: &'static Catalog) -> &[Result<Dispatch, Unsupported>] {
        let route = |fallback: Fallback| {
            let binding = self.fallback_route(fallback)?;
            // A replay calls a stub, since an emulation would read outputs that stubs never write.
            let stub = self.hook().and_then(|hook| hook.stub(fallback.function()?));
            Ok(match (stub, binding.route, binding.symbol) {
                (None, Route::Fallback, Some((_, address))) => Dispatch::Earlier(address),
                (Some(address), ..) | (_, _, Some((_, address))) => Dispatch::Direct(address),
                (None, _, None) => Dispatch::Emulated,
            })
        };
        self.known.dispatch.get_or_init(|| catalog.all_fallbacks().map(route).collect())
    }
}
