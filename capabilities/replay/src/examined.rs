//! Asking a target by name, for the command, which has no generated types.

use capgen_core::__internals::{
    Catalog, ExtensionReport, Given, Judge, Library, Named, Reason, Target, TargetReport, Term,
    Unsupported, View, leaves_to_devices,
};

/// A target, with the catalog that its names are looked up in.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Examined<'a> {
    pub target: &'a Target,
    catalog: &'static Catalog,
}

/// Each target but a loader, before its children.
pub fn examine<'a>(library: &'a Library, catalog: &'static Catalog) -> Vec<Examined<'a>> {
    let (mut found, mut pending) = (Vec::new(), vec![library.root()]);
    while let Some(target) = pending.pop() {
        pending.extend(Target::all(target.judge().children().0).iter().rev());
        found.extend(
            (!target.judge().level().only_a_loader).then_some(Examined { target, catalog }),
        );
    }
    found
}

/// Makes a saved object again, on a recorded target. Those of one kind come in the report's order.
pub fn recreate(saved: &TargetReport, on: Examined<'_>) -> Option<Target> {
    on.judge().hook().filter(|hook| hook.real().is_none())?;
    let mut kinds = on.judge().instance().api.objects.iter();
    let kind = kinds.find(|kind| saved.object.as_deref() == Some(kind.name))?;
    // SAFETY: the catalog is the target's own, and a record calls no driver.
    let object = unsafe { on.judge().create(kind, on.catalog, 0, Given::default()) }.ok()?;
    Target::all(&[object]).first().cloned()
}

#[doc(hidden)]
impl<'a> Examined<'a> {
    pub fn new(target: &'a Target, catalog: &'static Catalog) -> Self {
        Self { target, catalog }
    }

    fn judge(&self) -> &Judge {
        self.target.judge()
    }

    pub fn meets(&self, term: &Term) -> Result<(), Unsupported> {
        self.judge().meets_term(self.catalog, term)
    }

    /// Whether this is a library, and only each of its devices can say yes to the name.
    pub fn leaves_to_devices(&self, name: &str) -> bool {
        let extensions = match self.catalog.extension(name) {
            Some(extension) => vec![extension.id()],
            None => self.catalog.extensions_with(name),
        };
        let saved = self.judge().hook().and_then(|hook| hook.saved().1);
        let by_the_report = saved.and_then(|saved| {
            let of_function = || saved.functions.get(name)?.per_device;
            saved.extensions.get(name).map_or_else(of_function, |verdict| verdict.per_device)
        });
        by_the_report.unwrap_or(
            !extensions.is_empty() && leaves_to_devices(self.judge(), self.catalog, &extensions),
        )
    }

    pub fn check(&self, name: &str) -> Result<(), Unsupported> {
        match self.catalog.look_up(name) {
            // A name that the recorded machine advertises is not a misspelling.
            Named::Unknown(_) => self.judge().claims(name, View::Masked),
            _ => self.judge().check_name(self.catalog, name),
        }
    }

    /// Whether the report's own verdicts and values are not what its evidence leads to, as after an
    /// edit by hand.
    pub fn is_edited(self) -> bool {
        let (target, catalog) = (self.target, self.catalog);
        let Some(saved) = self.judge().hook().and_then(|hook| hook.saved().1) else {
            return false;
        };
        let has_changed = |(name, json): (&String, &serde_json::Value)| {
            let value = catalog.property(name).map(|known| self.judge().value(known, View::Masked));
            value.is_some_and(|value| !value.is_ok_and(|value| value.to_json() == *json))
        };
        let is_no_longer_listed = |(name, verdict): (&String, &ExtensionReport)| {
            let is_unlisted = |why: Unsupported| *why.reason() == Reason::NotAdvertised;
            verdict.supported && self.check(name).is_err_and(is_unlisted)
        };
        let is_newly_listed = |name: &str| {
            let was_unlisted = |verdict: &ExtensionReport| {
                verdict.reason.as_deref() == Some(Reason::NotAdvertised.key())
            };
            saved.extensions.get(name).is_none_or(was_unlisted)
        };
        target.name() != saved.name
            || target.version().map(|version| version.to_string()) != saved.version
            || saved.properties.iter().any(has_changed)
            || saved.extensions.iter().any(is_no_longer_listed)
            || target.advertised().any(is_newly_listed)
    }
}
