//! How one function is reached: natively, through an alias, or through a fallback.

use std::ffi::{CStr, c_void};
use std::ptr::NonNull;

use crate::catalog::{self, Catalog, Emulation, Extension, Fallback, Function, Lookup};
use crate::target::{Address, Internals};
use crate::{Reason, Target, Unsupported};

/// The way by which a function is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Route {
    /// The driver's own function of that name.
    Native,
    /// Another of the driver's functions, with the same signature and meaning.
    Alias,
    /// An emulation, which only the fallback table offers.
    Fallback,
}

impl Route {
    /// The word that reports use.
    pub fn key(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Alias => "alias",
            Self::Fallback => "fallback",
        }
    }
}

/// What stands behind a function on one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding {
    pub(crate) route: Route,
    symbol: Option<(&'static CStr, Address)>,
    timing: Option<&'static str>,
}

impl Binding {
    /// The way by which the function is reached.
    pub fn route(&self) -> Route {
        self.route
    }

    /// The driver's symbol that is called, unless the fallback is built from other functions.
    pub fn symbol(&self) -> Option<&'static str> {
        self.symbol.map(|(symbol, _)| catalog::text(symbol))
    }

    /// The address of [`symbol`](Self::symbol), unless that is device code.
    pub fn address(&self) -> Option<NonNull<c_void>> {
        self.symbol
            .map(|(_, address)| address)
            .filter(|it| *it != Address::NOT_ON_HOST)
            .map(|it| it.0)
    }

    /// How a fallback's timing differs from the native function's, if it does.
    pub fn timing(&self) -> Option<&'static str> {
        self.timing
    }
}

/// A symbol of the driver that may fill a slot.
pub(crate) struct Bound {
    pub route: Route,
    pub symbol: &'static CStr,
    pub address: Address,
}

impl From<Bound> for Binding {
    fn from(Bound { route, symbol, address }: Bound) -> Self {
        Self { route, symbol: Some((symbol, address)), timing: None }
    }
}

impl Catalog {
    pub(crate) fn homes_of(&self, function: &str) -> Vec<&'static Extension> {
        self.extensions.iter().copied().filter(|it| it.function(function).is_some()).collect()
    }
}

impl Extension {
    pub(crate) fn function(&self, name: &str) -> Option<&'static Function> {
        self.functions.iter().find(|function| function.symbol.to_bytes() == name.as_bytes())
    }
}

impl Function {
    /// Whether it is an intrinsic, and its group is refused only for the sake of some member.
    fn stands_alone(&self, group_refusal: &Unsupported) -> bool {
        let is_about_a_member = match group_refusal.reason() {
            Reason::MissingSymbol { .. } | Reason::NoBody { .. } | Reason::Signature { .. } => true,
            Reason::Disabled { name } => name != group_refusal.name(),
            _ => false,
        };
        matches!(self.lookup, Lookup::Bitcode(_)) && is_about_a_member
    }
}

impl Target {
    /// Fills a slot of an extension whose own conditions hold.
    pub(crate) fn bind(&self, function: &Function) -> Result<Bound, Reason> {
        self.bind_own_symbol(function).or_else(|reason| self.bind_alias(function).ok_or(reason))
    }

    fn bind_own_symbol(&self, function: &Function) -> Result<Bound, Reason> {
        let mask = &self.shared.instance.mask;
        mask.allows(function.name())?;
        self.all_hold(function.conditions)?;
        let (symbol, address) = self.witness().resolve(function, mask.max_version)?;
        Ok(Bound { route: Route::Native, symbol, address })
    }

    fn bind_alias(&self, function: &Function) -> Option<Bound> {
        let mut usable = (function.aliases.iter())
            .filter(|alias| alias.extension.is_none_or(|it| self.verdict(it).is_ok()));
        let bound = usable.find_map(|alias| self.bind_own_symbol(&alias.function).ok())?;
        Some(Bound { route: Route::Alias, ..bound })
    }

    /// The route through an ordinary table: that of the first supported extension that has it.
    pub(crate) fn native_route(
        &self,
        name: &str,
        homes: &[&'static Extension],
    ) -> Result<Bound, Unsupported> {
        let mut refusal = None;
        for (home, function) in homes.iter().filter_map(|it| Some((it, it.function(name)?))) {
            match self.check(home) {
                Ok(()) => return self.bind(function).map_err(|why| self.refuse(name, why)),
                // Nothing calls an intrinsic through a table, so one that fails spoils no other.
                Err(cause) if function.stands_alone(&cause) => {
                    return self.bind(function).map_err(|why| self.refuse(name, why));
                }
                Err(cause) => refusal = refusal.or(Some((function, cause))),
            }
        }
        let reason = match refusal {
            None => Reason::Undescribed,
            Some((_, cause)) if *cause.reason() == Reason::NotAdvertised => return Err(cause),
            // Where the function itself is too new or masked, that says more than its extension.
            Some((function, cause)) => match (cause.reason(), self.bind(function)) {
                (Reason::MissingSymbol { .. } | Reason::Disabled { .. }, Err(own)) => own,
                (_, Err(own @ (Reason::Version { .. } | Reason::Disabled { .. }))) => own,
                _ => return Err(cause),
            },
        };
        Err(self.refuse(name, reason))
    }

    fn fallback_route(&self, fallback: &Fallback) -> Result<Binding, Unsupported> {
        let native = self.native_route(fallback.name, fallback.homes).map(Binding::from);
        native.or_else(|refusal| {
            let function = fallback.homes.first().and_then(|home| home.function(fallback.name));
            let stand_in = function.and_then(|function| {
                let alias = self.bind_alias(function).map(Binding::from);
                alias.or_else(|| self.emulate(function, fallback.emulation.as_ref()?))
            });
            stand_in.ok_or(refusal)
        })
    }

    fn emulate(&self, function: &Function, emulation: &Emulation) -> Option<Binding> {
        self.all_hold(emulation.conditions).ok()?;
        let symbol = match emulation.adapts {
            true => self.bind_own_symbol(function).map(|it| Some((it.symbol, it.address))).ok()?,
            false => None,
        };
        Some(Binding { route: Route::Fallback, symbol, timing: emulation.timing })
    }

    pub(crate) fn route_by_name(
        &self,
        catalog: &Catalog,
        name: &str,
    ) -> Result<Binding, Unsupported> {
        self.route_among(catalog, name, &catalog.homes_of(name))
    }

    pub(crate) fn route_among(
        &self,
        catalog: &Catalog,
        name: &str,
        homes: &[&'static Extension],
    ) -> Result<Binding, Unsupported> {
        let has_table = || {
            catalog
                .baseline
                .is_some_and(|(scope, it)| scope == self.scope() && self.verdict(it).is_ok())
        };
        match catalog.fallbacks.iter().find(|fallback| fallback.name == name && has_table()) {
            Some(fallback) => self.fallback_route(fallback),
            None => self.native_route(name, homes).map(Binding::from),
        }
    }
}

/// What a function of the fallback table does when it is called.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum Dispatch {
    /// Calls this address, which has the function's signature.
    Direct(Address),
    /// Calls the Rust stand-in. An adapter is given this address, with its earlier signature.
    Emulated(Option<Address>),
}

/// The dispatch of every function of a fallback table, in the order of its fallbacks.
pub type Routes<'a> = &'a [Result<Dispatch, Unsupported>];

#[doc(hidden)]
impl<'a> Internals<'a> {
    pub fn routes(self, fallbacks: &[Fallback]) -> Routes<'a> {
        let dispatch = |binding: Binding| match (binding.route, binding.symbol) {
            (Route::Native | Route::Alias, Some((_, address))) => Dispatch::Direct(address),
            (_, symbol) => Dispatch::Emulated(symbol.map(|(_, address)| address)),
        };
        let route = |fallback| self.0.fallback_route(fallback).map(dispatch);
        self.0.shared.dispatch.get_or_init(|| fallbacks.iter().map(route).collect())
    }
}
