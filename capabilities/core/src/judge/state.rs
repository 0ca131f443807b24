//! One target's facts, and what has been concluded from them so far.

use std::any::Any;
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::sync::atomic::AtomicU8;
use std::sync::{Arc, OnceLock};

use super::mask::Mask;
use super::objects::Created;
use super::tracing::Tracer;
use crate::catalog::{Api, Level, Reach};
use crate::facts::{Facts, VersionReading};
use crate::load::Attempt;
use crate::vocabulary::{Address, Fault, Options, Reason, Scope, Unsupported, Value};

/// What all the targets of one loaded library share.
#[cfg_attr(feature = "replay", derive(Clone))]
pub struct Instance {
    pub api: &'static Api,
    pub options: Options,
    pub mask: Mask,
    pub path: Option<PathBuf>,
    pub skipped: Vec<Attempt>,
}

/// A table's fields, or why there is no table.
pub type Verdict = Result<Box<[Option<Address>]>, Unsupported>;

/// A property's value, or why there is none.
#[doc(hidden)]
pub struct Reading {
    pub(crate) value: Result<Value, Unsupported>,
    /// The low bits of its number, cached so that reading it needs no match on the kind of value.
    pub(crate) word: Option<u64>,
    /// A list as a `Vec` of its key's type.
    pub typed: OnceLock<Box<dyn Any + Send + Sync>>,
}

/// A cell for each property. Most stay empty, and dropping those one by one would show in a start.
pub(super) struct Readings(pub Box<[ManuallyDrop<OnceLock<Box<Reading>>>]>);

impl Readings {
    pub fn new(count: usize) -> Self {
        Self((0..count).map(|_| ManuallyDrop::default()).collect())
    }
}

impl Drop for Readings {
    fn drop(&mut self) {
        for cell in self.0.iter_mut().filter(|cell| cell.get().is_some()) {
            cell.take();
        }
    }
}

/// What a function of the fallback table does when it is called.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum Dispatch {
    /// Calls this address, which has the function's signature.
    Direct(Address),
    /// Adapts the call to this address, which has an earlier revision's signature.
    Earlier(Address),
    /// Calls the Rust code that emulates it.
    Emulated,
}

/// The judge of one target. Clones share their conclusions, each of which is reached once.
///
/// Validation rules out circular dependencies, so no cell ever waits for itself.
#[derive(Clone)]
pub struct Judge {
    /// Each verdict in one byte. It is outside `known`, which keeps a repeated check one load shorter.
    pub(super) answers: Arc<[AtomicU8]>,
    pub(super) known: Arc<Known>,
    // Also outside `known`: children hold their parent's, so listing them there would make a cycle.
    family: Arc<Family>,
}

pub(super) struct Known {
    pub facts: Box<dyn Facts>,
    pub api: &'static Api,
    pub instance: Arc<Instance>,
    pub level: &'static Level,
    pub scope: Scope,
    pub parent: Option<Judge>,
    pub id: String,
    pub tracer: Tracer,
    pub object: Option<Arc<Created>>,
    pub name: OnceLock<String>,
    pub version: OnceLock<VersionReading>,
    pub advertised: OnceLock<Result<Vec<String>, Fault>>,
    pub verdicts: OnceLock<Box<[OnceLock<Verdict>]>>,
    pub readings: OnceLock<Readings>,
    pub dispatch: OnceLock<Box<[Result<Dispatch, Unsupported>]>>,
}

#[derive(Default)]
struct Family {
    children: OnceLock<(Vec<Judge>, Option<Fault>)>,
    grandchildren: OnceLock<Vec<Judge>>,
}

impl Judge {
    pub fn of_library(facts: Box<dyn Facts>, instance: Instance) -> Self {
        Self::new("library".to_owned(), facts, Arc::new(instance), None, None)
    }

    /// The judge of a target that this one's list leaves out.
    pub fn of_child(&self, id: String, facts: Box<dyn Facts>) -> Self {
        Self::new(id, facts, Arc::clone(&self.known.instance), Some(self.as_parent()), None)
    }

    pub(super) fn as_parent(&self) -> Self {
        Self { family: Arc::default(), ..self.clone() }
    }

    pub(super) fn new(
        id: String,
        facts: Box<dyn Facts>,
        instance: Arc<Instance>,
        parent: Option<Self>,
        object: Option<Arc<Created>>,
    ) -> Self {
        let api = instance.api;
        let depth = parent.as_ref().map_or(0, |parent| parent.lineage().count());
        let own = object.as_ref().and_then(|object| object.kind.identity.as_ref());
        let level = own.unwrap_or_else(|| &api.levels[depth]);
        let (name, version, advertised, verdicts, readings, dispatch) = Default::default();
        let tracer = Tracer::new(api, &instance.options);
        #[rustfmt::skip]
        let known = Known {
            facts, api, instance, level, scope: level.scope, parent, id, tracer, object,
            name, version, advertised, verdicts, readings, dispatch,
        };
        let answers = (0..api.extension_count).map(|_| AtomicU8::default()).collect();
        Self { answers, known: Arc::new(known), family: Arc::default() }
    }

    pub fn facts(&self) -> &dyn Facts {
        &*self.known.facts
    }

    pub fn instance(&self) -> &Instance {
        &self.known.instance
    }

    #[inline]
    pub fn tracer(&self) -> &Tracer {
        &self.known.tracer
    }

    pub fn level(&self) -> &'static Level {
        self.known.level
    }

    pub fn scope(&self) -> Scope {
        self.known.scope
    }

    pub fn id(&self) -> &str {
        &self.known.id
    }

    pub fn parent(&self) -> Option<&Self> {
        self.known.parent.as_ref()
    }

    /// Whether the two are clones.
    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.known, &other.known)
    }

    pub fn is_a_sibling_of(&self, other: &Self) -> bool {
        self.parent().zip(other.parent()).is_some_and(|(ours, theirs)| ours.is(theirs))
    }

    /// This target, and each wider one that it belongs to.
    pub fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |judge| judge.parent())
    }

    pub fn refuse(&self, name: &str, reason: Reason) -> Unsupported {
        let asked = self.object().map_or(self.scope().as_str(), |object| object.kind.name);
        Unsupported::new(name, asked, reason)
    }

    /// A library's platforms or devices, or a platform's devices, and why any are missing.
    pub fn children(&self) -> (&[Self], Option<Fault>) {
        let lists = self.object().is_none_or(|own| own.kind.reached_by == Reach::LibraryHandle);
        let Some(level) = self.known.api.levels.get(self.lineage().count()).filter(|_| lists)
        else {
            return (&[], None);
        };
        let (children, fault) = self.family.children.get_or_init(|| {
            let found = self.facts().children();
            let mut children = Vec::with_capacity(found.listed.len());
            for (index, facts) in found.listed {
                let id = match self.parent() {
                    None => index.to_string(),
                    Some(_) => format!("{}.{index}", self.id()),
                };
                children.push(self.of_child(id, facts));
            }
            // A platform may be empty, but a library that is there for its devices has then failed.
            let lacks_devices = children.is_empty() && self.parent().is_none();
            let no_device =
                (lacks_devices && level.scope == Scope::Device).then_some(Fault::NoDevice);
            (children, found.fault.or(no_device))
        });
        match self.facts().usable() {
            Ok(()) => (children, fault.clone()),
            Err(fault) => (&[], Some(fault)),
        }
    }

    /// The devices of every platform that can list them.
    pub fn grandchildren(&self) -> &[Self] {
        let (children, _) = self.children();
        if children.is_empty() {
            return &[];
        }
        self.family.grandchildren.get_or_init(|| {
            let mut devices = Vec::new();
            children.iter().for_each(|platform| devices.extend_from_slice(platform.children().0));
            devices
        })
    }
}
