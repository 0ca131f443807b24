//! A loaded library as a source of facts.

use std::ffi::CStr;
use std::sync::{Arc, OnceLock};

use super::decode;
use super::questions::MAX_BYTES;
use super::session::{Driver, Session};
use crate::catalog::{
    Api, Entry, Form, Function, FunctionRow, Lookup, Meaning, Origin, Property, Query, Reach, text,
};
use crate::facts::source::{Children, Facts, Unlisted, VersionReading};
use crate::load::{Problem, Symbols};
use crate::vocabulary::{Address, Fault, Options, Reason, Scope, Value, Version};

impl Driver {
    /// The library's own target, or why this candidate can't be used.
    ///
    /// # Safety
    ///
    /// The symbols must be those of the API.
    pub(crate) unsafe fn new(
        api: &'static Api,
        symbols: Symbols,
        options: &Options,
    ) -> Result<Self, Problem> {
        // SAFETY: the caller's promise.
        let root = unsafe { Self::unvetted(api, symbols, options) };
        match api.required.iter().find(|function| root.entry_point(function).is_none()) {
            Some(missing) => Err(Problem::MissingSymbol(text(missing.symbol))),
            None => root.vet_version().map(|()| root),
        }
    }

    /// # Safety
    ///
    /// As for [`Self::new`].
    pub unsafe fn unvetted(api: &'static Api, symbols: Symbols, options: &Options) -> Self {
        let session = Arc::new(Session {
            api,
            symbols,
            per_thread_stream: options.per_thread_default_stream,
            entry_points: (0..api.entry_point_count).map(|_| OnceLock::new()).collect(),
            start_up: OnceLock::new(),
            started: OnceLock::new(),
            version: OnceLock::new(),
        });
        let resolver_version = OnceLock::new();

        Self {
            session,
            depth: 0,
            platform: 0,
            device: 0,
            object: None,
            root: None,
            resolver_version,
        }
    }

    /// Asks for the version, because a stub or a broken library fails that call.
    fn vet_version(&self) -> Result<(), Problem> {
        let api = self.session.api;
        let can_be_stub = api.statuses.iter().any(|status| status.meaning == Meaning::Stub);
        let Some(read) = self.level().version.first().filter(|_| api.needs_version || can_be_stub)
        else {
            return Ok(());
        };
        let why = match self.read(read) {
            Err(failure) if failure.meaning == Meaning::Stub => return Err(Problem::Stub),
            _ if !api.needs_version => return Ok(()),
            Err(failure) => failure.fault.to_string(),
            Ok(_) if self.level().version.len() > 1 => return Ok(()),
            Ok(reply) => match decode::version(read.form, reply.bytes()) {
                // A call that writes nothing leaves zero, so zero and negative numbers are not
                // versions.
                Some(version)
                    if version > Version::of([0]) && decode::signed(reply.bytes()) > 0 =>
                {
                    self.session.version.get_or_init(|| version);
                    return Ok(());
                }
                None if !reply.text().is_empty() => return Ok(()),
                _ => format!("{} gave no version", text(read.call.function.symbol)),
            },
        };
        Err(Problem::Unusable(why))
    }
}

impl Facts for Driver {
    fn handle(&self, scope: Scope) -> u64 {
        self.handle_of(scope)
    }

    fn name(&self) -> Option<String> {
        let Some(name) = self.level().name else {
            // SAFETY: such a handle is one of the names that are kept for good.
            return self.level().is_listed_by_name().then(|| unsafe {
                decode::text(
                    &Form::Pointer(&Form::Text),
                    &self.handle_of(self.level().scope).to_ne_bytes(),
                )
            });
        };
        match self.read(name) {
            Ok(reply) => (!reply.is_null()).then(|| reply.text()),
            Err(_) => Some(String::new()),
        }
    }

    fn version(&self) -> Option<VersionReading> {
        self.version_of(self.level())
    }

    fn property(&self, property: Property) -> Option<Result<Value, Reason>> {
        Some(match property.origin {
            Origin::Read(Query(read, id)) => {
                let (read, id) = (property.at(read).row, property.catalog[id] as u64);
                match self.ask(read, id, MAX_BYTES) {
                    Err(failure) => Err(failure.into()),
                    Ok(reply) if matches!(read.form, Form::Pointer(_)) && reply.number() == 0 => {
                        Err(Reason::Unanswered)
                    }
                    // SAFETY: a pointer in the reply is one that the declaration gives as a string.
                    Ok(reply) => Ok(unsafe { decode::value(read.form, reply.bytes()) }),
                }
            }
            Origin::FileName => {
                let file = self.session.symbols.path().and_then(|path| path.canonicalize().ok());
                let name = file.as_deref().and_then(|file| file.file_name()?.to_str());
                name.map(|name| Value::Text(name.to_owned())).ok_or(Reason::Unanswered)
            }
            Origin::Derived(..) | Origin::Listed(_) => return None,
        })
    }

    fn resolve(
        &self,
        functions: Entry<[FunctionRow]>,
        slots: &mut [Option<Address>],
    ) -> Result<(), Reason> {
        if let Some(resolve) = self.session.api.support.resolve {
            resolve(self, functions, slots);
        }
        let mut missing = None;
        for (function, slot) in functions.iter().zip(slots).filter(|(_, slot)| slot.is_none()) {
            *slot = match function.lookup {
                Lookup::Export | Lookup::ExportOr(_) => self.export(function.symbol()),
                Lookup::Resolver(resolver) => {
                    self.resolve_through(function.catalog[resolver], function.symbol())
                }
                _ => None,
            };
            if slot.is_none() {
                missing.get_or_insert(function);
            }
        }
        let export = |function: Function| {
            function.catalog.text(function.export(self.session.per_thread_stream).0)
        };
        missing.map_or(Ok(()), |function| Err(Reason::missing(export(function))))
    }

    fn export(&self, symbol: &CStr) -> Option<Address> {
        self.session.symbols.address(symbol)
    }

    fn children(&self) -> Children {
        let Some(level) = self.session.api.levels.get(self.depth + 1) else {
            return Children::default();
        };
        let mut handles = Vec::new();
        let mut fault = self.list(level.listing, &mut handles).err();
        if handles.is_empty() && matches!(fault, None | Some(Fault::NoDevice)) {
            fault = level.hidden_by.iter().copied().find_map(hiding).or(fault);
        }
        let child = |(index, handle)| (index, Box::new(self.child(handle)) as Box<dyn Facts>);
        Children { listed: handles.into_iter().map(child).collect(), fault }
    }

    fn usable(&self) -> Result<(), Fault> {
        if self.session.api.survives_fork { Ok(()) } else { self.start_up().refuse_if_forked() }
    }

    unsafe fn adopt(&self, kind: Unlisted, handle: u64) -> Result<Box<dyn Facts>, Fault> {
        let levels = self.session.api.levels;
        Ok(Box::new(match (kind, levels.get(2).and_then(|device| device.parent)) {
            (Unlisted::Object(kind, _), _) => {
                let mut driver = self.clone();
                let (place, is_pointer) = match kind.reached_by {
                    Reach::Handle { is_pointer } => (&mut driver.object, is_pointer),
                    Reach::LibraryHandle => (&mut driver.root, true),
                    Reach::Current => (&mut driver.object, false),
                };
                if is_pointer && handle == 0 {
                    return Err(Fault::UnknownHandle);
                }
                *place = Some((kind, handle));
                driver
            }
            (Unlisted::Target(Scope::Platform), _) => self.child(handle),
            (Unlisted::Target(_), Some(parent)) => {
                match self
                    .child(0)
                    .child(handle)
                    .read(parent)
                    .map_err(|failure| failure.fault)?
                    .number()
                {
                    0 => return Err(Fault::UnknownHandle),
                    platform => self.child(platform).child(handle),
                }
            }
            (Unlisted::Target(_), None) => return Err(Fault::UnknownHandle),
        }))
    }
}

/// A variable that is empty counts too, since it then lets no device through.
fn hiding(variable: &'static str) -> Option<Fault> {
    let value = std::env::var_os(variable)?.to_string_lossy().into_owned();
    Some(Fault::Hidden { variable, value })
}
