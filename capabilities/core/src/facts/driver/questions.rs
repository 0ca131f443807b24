//! Making a described call, and what its status means.

use std::ffi::CStr;
use std::ops::Range;
use std::path::Path;

use super::decode;
use super::memory::Memory;
use super::process::StartUp;
use super::session::Driver;
use crate::catalog::{
    Argument, Call, Counted, EntryPoint, Form, Level, MAX_ARGUMENTS, Meaning, Object, RETURNED,
    Read, Resolver, Status, text,
};
use crate::facts::source::VersionReading;
use crate::vocabulary::{Address, Fault, Reason, Scope, Version};

/// The most that one reply may hold.
pub const MAX_BYTES: usize = 16 << 20;
/// How often a list that keeps growing is asked for.
const MAX_TRIES: usize = 4;

/// Why a call gave no reply.
pub struct Failure {
    pub fault: Fault,
    pub meaning: Meaning,
}

impl Failure {
    /// The function gave nothing. That leaves a property unanswered, but for `init` it is a fault.
    pub(super) fn no_answer(function: &'static CStr) -> Self {
        Self { fault: Fault::NoAnswer(text(function)), meaning: Meaning::Absent }
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self { fault, meaning: Meaning::Failure(None) }
    }
}

impl From<Failure> for Reason {
    fn from(Failure { fault, meaning }: Failure) -> Self {
        match (meaning, fault) {
            (Meaning::Absent, Fault::NoAnswer(_)) => Self::Unanswered,
            (Meaning::Absent, fault) => Self::Declined(fault),
            (_, fault) => Self::Fault(fault),
        }
    }
}

/// A call's frame, or what it counted.
pub struct Reply(pub(super) Memory, pub(super) &'static Read);

impl Reply {
    /// The bytes of the value.
    pub fn bytes(&self) -> &[u8] {
        let (all, Read { part, length, form, .. }) = (self.0.bytes(), self.1);
        let bytes = part.map_or(all, |span| decode::part(all, span));
        let (Some(length), Form::List { stride, .. }) = (length, form) else { return bytes };
        let used = decode::unsigned(decode::part(all, *length)) as usize;
        bytes.get(..used.saturating_mul(stride.get())).unwrap_or(bytes)
    }

    pub fn number(&self) -> u64 {
        decode::unsigned(self.bytes())
    }

    /// Whether it is a null pointer where a string or a handle should be.
    pub fn is_null(&self) -> bool {
        matches!(self.1.form, Form::Pointer(_) | Form::Handle { is_pointer: true })
            && self.number() == 0
    }

    pub(super) fn unless_null(self) -> Result<Self, Failure> {
        let function = self.1.call.function.symbol;
        if self.is_null() { Err(Failure::no_answer(function)) } else { Ok(self) }
    }

    pub fn text(&self) -> String {
        // SAFETY: a pointer in the reply is one that the declaration gives as a string.
        unsafe { decode::text(self.1.form, self.bytes()) }
    }
}

/// What changes from one use of a call to the next.
#[derive(Default)]
struct Variables {
    subject: u64,
    frame: u64,
    buffer: u64,
    room: u64,
}

/// Whether a reply is known to be all there.
enum Fit {
    Whole,
    /// It is text with no closing NUL, which some drivers leave out and others cut off.
    Unended,
    /// The driver says that it has this many items.
    CutShort(u64),
}

/// A call that needs a count first, and then gets room for that many.
struct Counting<'a> {
    driver: &'a Driver,
    read: &'static Read,
    counted: Counted,
    address: Address,
    frame: Memory,
    variables: Variables,
}

impl Counting<'_> {
    fn invoke(&mut self, buffer: u64, room: u64) -> Result<(), Failure> {
        (self.variables.buffer, self.variables.room) = (buffer, room);
        if let Some(span) = self.counted.count {
            self.frame.write(span.range(), room);
        }
        self.driver.invoke(self.read.call, self.address, &mut self.frame, &self.variables)
    }

    fn written_count(&self) -> Option<u64> {
        Some(decode::unsigned(decode::part(self.frame.bytes(), self.counted.count?)))
    }

    fn count(&mut self) -> Result<u64, Failure> {
        if let Some(other) = self.counted.counted_by {
            return Ok(self.driver.ask(other, self.variables.subject, 0)?.number());
        }
        match self.invoke(0, 0) {
            Err(failure) if failure.meaning != Meaning::TooSmall => Err(failure),
            _ => Ok(self.written_count().unwrap_or(0)),
        }
    }

    fn fill(&mut self, room: u64, limit: usize) -> Result<(Reply, Fit), Failure> {
        let (read, stride) = (self.read, self.counted.stride.get().max(1));
        let function = text(read.call.function.symbol);
        let limit = limit.min(MAX_BYTES / stride) as u64;
        if room > limit {
            return Err(Fault::Limit { function, reported: room, limit }.into());
        }
        let size = room as usize * stride;
        let expected = match (read.whole, read.form) {
            (Some(whole), _) if read.may_be_narrow && 2 * size == whole.get() => size,
            (Some(whole), _) => whole.get(),
            (None, Form::List { stride, .. }) => size.next_multiple_of(stride.get().max(1)),
            (None, _) => size,
        };
        let wrong_size = |reported: usize| {
            Fault::Size { function, reported: reported as u64, expected: expected as u64 }.into()
        };
        if size != expected {
            return Err(wrong_size(size));
        }
        let (mut buffer, mut written) = (Memory::new(size), room);
        for (span, argument) in self.counted.presets {
            let Range { start, end } = span.range();
            let value = self.driver.argument(*argument, &self.variables);
            (0..size)
                .step_by(stride)
                .for_each(|item| buffer.write(item + start..item + end, value));
        }
        if room > 0 {
            self.invoke(buffer.address(), room)?;
            written = self.written_count().unwrap_or(room);
            buffer.truncate(written.min(room) as usize * stride);
        }
        let fit = match buffer.bytes() {
            bytes if read.whole.is_some() && bytes.len() != size => {
                return Err(wrong_size(bytes.len()));
            }
            _ if written > room => Fit::CutShort(written),
            [.., 1..=u8::MAX] if matches!(read.form, Form::Text) => Fit::Unended,
            _ => Fit::Whole,
        };
        Ok((Reply(buffer, read), fit))
    }
}

impl Driver {
    pub(super) fn read(&self, read: &'static Read) -> Result<Reply, Failure> {
        self.ask(read, read.id as u64, MAX_BYTES)
    }

    /// `limit` is the most items that a counted call may report.
    #[inline(never)]
    pub(super) fn ask(
        &self,
        read: &'static Read,
        subject: u64,
        limit: usize,
    ) -> Result<Reply, Failure> {
        match read.call.manner {
            Some(manner) => (manner.ask)(self, read, subject, limit),
            None => self.ask_once(read, subject, limit, Memory::new(read.call.frame.get())),
        }
    }

    /// The function's address, after starting the library if the call needs that.
    #[inline]
    pub(super) fn prepare(&self, call: &Call) -> Result<Address, Fault> {
        if call.after_init {
            self.start()?;
        }
        let missing = || Fault::MissingSymbol(text(call.function.symbol));
        self.entry_point(&call.function).ok_or_else(missing)
    }

    /// Asks in this frame, whatever the call's manner is.
    pub(super) fn ask_once(
        &self,
        read: &'static Read,
        subject: u64,
        limit: usize,
        mut frame: Memory,
    ) -> Result<Reply, Failure> {
        let (call, function) = (read.call, || text(read.call.function.symbol));
        let address = self.prepare(call)?;
        let variables = Variables { subject, frame: frame.address(), ..Variables::default() };
        for (span, argument) in call.presets {
            frame.write(span.range(), self.argument(*argument, &variables));
        }
        let Some(counted) = call.counted else {
            return self.invoke(call, address, &mut frame, &variables).map(|()| Reply(frame, read));
        };

        let mut question = Counting { driver: self, read, counted, address, frame, variables };
        let (mut room, mut tries) = (question.count()?, 0);
        // A list can grow between the two calls, and a name that is cut short may be another name.
        loop {
            tries += 1;
            let filled = question.fill(room, limit);
            if matches!(filled, Ok((_, Fit::Whole))) {
                return filled.map(|(reply, _)| reply);
            }
            match (question.count(), filled) {
                (Ok(now), _) if now > room && tries < MAX_TRIES => room = now,
                (Ok(reported), _) | (_, Ok((_, Fit::CutShort(reported)))) if reported > room => {
                    return Err(Fault::Limit { function: function(), reported, limit: room }.into());
                }
                (_, filled) => return filled.map(|(reply, _)| reply),
            }
        }
    }

    fn argument(&self, argument: Argument, variables: &Variables) -> u64 {
        match argument {
            Argument::Number(number) => number as u64,
            Argument::Size(bytes) => bytes.get() as u64,
            Argument::Text(text) => text.as_ptr().expose_provenance() as u64,
            Argument::Frame(offset) => variables.frame + offset.get() as u64,
            Argument::Handle(scope) => self.handle_of(scope),
            Argument::Object => self.object_handle(),
            Argument::Subject => variables.subject,
            Argument::Buffer => variables.buffer,
            Argument::Room => variables.room,
        }
    }

    #[inline(never)]
    fn object_handle(&self) -> u64 {
        self.object.or(self.root).map_or(0, |(_, handle)| handle)
    }

    #[inline(never)]
    pub(super) fn handle_of(&self, scope: Scope) -> u64 {
        match (scope, self.root, self.session.started.get()) {
            (Scope::Platform, ..) => self.platform,
            (Scope::Device, ..) => self.device,
            (_, Some((_, library)), _) | (.., Some(&Ok(library))) => library,
            _ => 0,
        }
    }

    fn invoke(
        &self,
        call: &Call,
        address: Address,
        frame: &mut Memory,
        variables: &Variables,
    ) -> Result<(), Failure> {
        let mut words = [0; MAX_ARGUMENTS];
        for (word, argument) in words.iter_mut().zip(call.arguments) {
            *word = self.argument(*argument, variables);
        }
        // SAFETY: the promise with which the driver was made.
        let returned = unsafe { (call.thunk)(call, address, &words) };
        let (size, is_status) = call.returns;
        frame.write(RETURNED.get()..RETURNED.get() + size.get(), returned);
        let code = decode::extend_sign(returned, size.get()) as i32;
        if is_status { self.check(call.function.symbol, code) } else { Ok(()) }
    }

    pub(super) fn check(&self, symbol: &'static CStr, code: i32) -> Result<(), Failure> {
        let unknown = Status { code, name: None, meaning: Meaning::Failure(None) };
        let known = self.session.api.statuses.iter().find(|status| status.code == code);
        let Status { name, meaning, .. } = *known.unwrap_or(&unknown);
        if matches!(meaning, Meaning::Success) {
            return Ok(());
        }
        let function = text(symbol);
        let fault = match meaning {
            Meaning::NoDevice => Fault::Unavailable { function, code, name },
            Meaning::Mismatch => {
                Fault::Mismatch { path: self.session.symbols.path().map(Path::to_owned), code }
            }
            Meaning::Failure(causes) => Fault::Call { function, code, name, causes },
            _ => Fault::Call { function, code, name, causes: None },
        };
        Err(Failure { fault, meaning })
    }

    pub(super) fn entry_point(&self, function: &EntryPoint) -> Option<Address> {
        match function.resolver {
            Some(resolver) => self.resolve_through(resolver, function.symbol),
            None => *(self.session.entry_points.get(function.index)?)
                .get_or_init(|| self.export(function.symbol)),
        }
    }

    pub(super) fn resolve_through(
        &self,
        resolver: &'static Resolver,
        symbol: &CStr,
    ) -> Option<Address> {
        let is = |own: Option<(&Object, _)>| own.map(|(kind, _)| kind.name) == resolver.object;
        if resolver.object.is_some() && !is(self.object) && !is(self.root)
            || resolver.scope > self.level().scope
        {
            return Some(Address::ELSEWHERE);
        }
        // A loader would forward a newer resolver to an older platform's empty slot.
        let version = || self.version_at(resolver.scope).and_then(|reading| reading.number);
        let is_too_new = resolver.since.is_some()
            && *self.resolver_version.get_or_init(version) < resolver.since;
        if is_too_new || self.entry_point(&resolver.address.call.function).is_none() {
            return self.resolve_through(resolver.otherwise?, symbol);
        }
        let name = symbol.as_ptr().expose_provenance() as u64;
        let address = self.ask(&resolver.address, name, 0).ok()?.number() as usize;
        std::ptr::NonNull::new(std::ptr::with_exposed_provenance_mut(address)).map(Address)
    }

    /// The version that the target of this scope reports, which is this one or a wider one.
    pub fn version_at(&self, scope: Scope) -> Option<VersionReading> {
        self.version_of(self.session.api.levels.iter().find(|level| level.scope == scope)?)
    }

    pub(super) fn version_of(&self, level: &Level) -> Option<VersionReading> {
        let read = match level.version {
            [] => return None,
            [whole] => whole,
            numbers => return Some(self.version_by_numbers(numbers)),
        };
        let is_library = std::ptr::eq(level, self.session.api.levels.as_ptr());
        if let (true, Some(&number)) = (is_library, self.session.version.get()) {
            return Some(VersionReading { number: Some(number), text: String::new() });
        }
        Some(match self.read(read).and_then(Reply::unless_null) {
            Ok(reply) if read.form.is_text() => VersionReading::of_text(reply.text(), level),
            Ok(reply) => VersionReading {
                number: decode::version(read.form, reply.bytes()),
                text: String::new(),
            },
            Err(failure) => VersionReading { number: None, text: failure.fault.to_string() },
        })
    }

    fn version_by_numbers(&self, reads: &[&'static Read]) -> VersionReading {
        let mut numbers = Vec::new();
        for read in reads {
            match self.read(read) {
                Ok(reply) => numbers.push(reply.number() as u32),
                Err(why) => return VersionReading { number: None, text: why.fault.to_string() },
            }
        }
        VersionReading { number: Version::from_numbers(numbers), text: String::new() }
    }

    pub(super) fn start_up(&self) -> &'static StartUp {
        self.session.start_up.get_or_init(|| {
            StartUp::of(
                self.session.api.init.and_then(|init| self.entry_point(&init.call.function)),
            )
        })
    }

    /// Starts the library, unless that is done or its start belongs to another process.
    pub(super) fn start(&self) -> Result<(), Fault> {
        let api = self.session.api;
        let (Some(init), None) = (api.init, self.root) else { return Ok(()) };
        if !api.survives_fork {
            self.start_up().claim()?;
        }
        let started = self.session.started.get_or_init(|| self.initialise(init));
        started.as_ref().map(drop).map_err(Fault::clone)
    }

    fn initialise(&self, init: &'static Read) -> Result<u64, Fault> {
        let (mut created, key) = (self.start_up().take_turn(), std::ptr::from_ref(init).addr());
        // Nothing ever destroys what it creates, so every instance of the bindings shares one.
        if let Some(&(_, handle)) = created.iter().find(|(by, _)| *by == key) {
            return Ok(handle);
        }
        match self.read(init).and_then(Reply::unless_null) {
            Ok(reply) if matches!(init.form, Form::Handle { .. }) => {
                created.push((key, reply.number()));
                Ok(reply.number())
            }
            Ok(_) => Ok(0),
            Err(Failure { meaning: Meaning::Empty, .. }) => Err(Fault::NoDevice),
            Err(failure) => Err(failure.fault),
        }
    }
}
