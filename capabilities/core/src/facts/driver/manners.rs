//! Making a described call that needs more than being made once.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::ptr::with_exposed_provenance;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::memory::Memory;
use super::questions::{Failure, Reply};
use super::session::Driver;
use crate::catalog::{Bytes, Form, Gives, Manner, Member, RESULT_ROOM, Read, text};
use crate::vocabulary::{Fault, Scope};

/// The most items that are asked for one by one.
const MAX_ITEMS: usize = 1 << 16;
/// A driver may hold several errors, and a lost one may give errors without end.
const MAX_PENDING_ERRORS: usize = 32;

impl Driver {
    /// What every [`Manner`] has as its `ask`.
    pub fn ask_in_manner(
        &self,
        read: &'static Read,
        subject: u64,
        limit: usize,
    ) -> Result<Reply, Failure> {
        let manner = read.call.manner.expect("only a manner leads here");
        let question = Question { driver: self, read, manner, limit };
        match (question.answer(subject), manner.otherwise) {
            (Err(_), Some(other)) => self.ask(other, subject, limit),
            (outcome, _) => outcome,
        }
    }
}

struct Question<'a> {
    driver: &'a Driver,
    read: &'static Read,
    manner: &'static Manner,
    limit: usize,
}

impl Question<'_> {
    fn answer(&self, subject: u64) -> Result<Reply, Failure> {
        // Either may wait for another thread's call, so they come before the turn is taken.
        self.driver.prepare(self.read.call)?;
        if let Gives::EachItem(count) = self.manner.gives {
            self.driver.prepare(count.call)?;
        }
        let _turn = self.manner.is_exclusive.then(Turn::take);
        match self.manner.gives {
            Gives::Reply => self.call(subject, 0).map(with_own_text),
            Gives::IfWritten => self.if_written(subject),
            Gives::EachItem(count) => self.each_item(count),
            Gives::Names => self.names(subject),
            Gives::Member(members) => self.member(members, subject),
        }
    }

    fn function(&self) -> &'static str {
        text(self.read.call.function.symbol)
    }

    fn no_answer(&self) -> Failure {
        Failure::no_answer(self.read.call.function.symbol)
    }

    fn too_many(&self, reported: u64) -> Result<(), Failure> {
        let (function, limit) = (self.function(), self.limit.min(MAX_ITEMS) as u64);
        if reported > limit {
            Err(Fault::Limit { function, reported, limit }.into())
        } else {
            Ok(())
        }
    }

    /// Makes the call in a frame that is filled with this byte.
    fn call(&self, subject: u64, filler: u8) -> Result<Reply, Failure> {
        let mut frame = Memory::new(self.read.call.frame.get());
        frame.bytes_mut().fill(filler);
        // An error from before would be taken for this call's.
        let _ = self.take_errors();
        let reply = self.driver.ask_once(self.read, subject, self.limit, frame);
        self.take_errors().and(reply)
    }

    /// Clears the driver's errors, and gives the first as this call's failure.
    fn take_errors(&self) -> Result<(), Failure> {
        let Some(error) = self.manner.error else { return Ok(()) };
        let mut first = Ok(());
        for _ in 0..MAX_PENDING_ERRORS {
            let code = self.driver.read(error)?.number() as i32;
            let outcome = self.driver.check(self.read.call.function.symbol, code);
            if code == 0 || outcome.is_ok() {
                break;
            }
            first = first.and(outcome);
        }
        first
    }

    /// Zeros may be the answer, or what the frame started with. A second call tells which.
    fn if_written(&self, subject: u64) -> Result<Reply, Failure> {
        let is_still = |reply: &Reply, filler| {
            reply.0.bytes().iter().skip(RESULT_ROOM.get()).all(|byte| *byte == filler)
        };
        let reply = self.call(subject, 0)?;
        if is_still(&reply, 0) && is_still(&self.call(subject, u8::MAX)?, u8::MAX) {
            return Err(self.no_answer());
        }
        Ok(reply)
    }

    fn each_item(&self, count: &'static Read) -> Result<Reply, Failure> {
        let Form::List { stride, item } = self.read.form else { return Err(self.no_answer()) };
        let (count, mut items) = (self.driver.read(count)?.number(), Vec::new());
        self.too_many(count)?;
        for index in 0..count {
            let reply = self.call(index, 0)?;
            match (item, returned_pointer(&reply)) {
                (Form::Pointer(_), None) => {}
                (Form::Pointer(_), Some(name)) => {
                    // SAFETY: the declaration gives it as a string.
                    items.extend(kept(unsafe { CStr::from_ptr(name) }));
                }
                _ => items.extend(reply.0.bytes().iter().take(stride.get())),
            }
        }
        Ok(Reply(Memory::of(&items), self.read))
    }

    fn names(&self, subject: u64) -> Result<Reply, Failure> {
        let mut next = returned_pointer(&self.call(subject, 0)?).ok_or_else(|| self.no_answer())?;
        let mut items = Vec::new();
        // SAFETY: the description says that strings follow each other, up to an empty one.
        while let name = unsafe { CStr::from_ptr(next) }
            && !name.is_empty()
        {
            items.extend(kept(name));
            self.too_many((items.len() / size_of::<usize>()) as u64)?;
            next = next.wrapping_add(name.count_bytes() + 1);
        }
        Ok(Reply(Memory::of(&items), self.read))
    }

    fn member(&self, members: &[Member], name: u64) -> Result<Reply, Failure> {
        // SAFETY: a resolver is asked about a function's name.
        let name = unsafe { CStr::from_ptr(with_exposed_provenance(name as usize)) };
        let version = || self.driver.version_at(Scope::Library).and_then(|reading| reading.number);
        let is_there = |member: &&Member| member.since.is_none() || version() >= member.since;
        let member = members.iter().find(|member| member.name == name).filter(is_there);
        let Member { offset, since, .. } = member.ok_or_else(|| self.no_answer())?;
        let mut reply = self.call(since.map_or(0, |since| since.minor().into()), 0)?;
        let start = returned_pointer(&reply).ok_or_else(|| self.no_answer())?;
        // SAFETY: the description says that the struct of this version reaches that far.
        let address = unsafe { start.add(offset.get()).cast::<usize>().read_unaligned() };
        reply.0.write(0..Bytes::WORD.get(), address as u64);
        Ok(reply)
    }
}

/// What the function returned, unless that is null.
fn returned_pointer(reply: &Reply) -> Option<*const c_char> {
    let address = usize::from_ne_bytes(*reply.0.bytes().first_chunk()?);
    (address != 0).then(|| with_exposed_provenance(address))
}

/// A pointer to a copy that lasts, since the driver may use its own memory again. Each name is kept
/// once, however often it is listed.
fn kept(name: &CStr) -> [u8; size_of::<usize>()] {
    static NAMES: Mutex<Vec<&CStr>> = Mutex::new(Vec::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let place = names.binary_search_by(|known| (**known).cmp(name)).unwrap_or_else(|place| {
        names.insert(place, Box::leak(name.into()));
        place
    });
    names[place].as_ptr().expose_provenance().to_ne_bytes()
}

/// Copies a string of the driver's into the reply, before another call can overwrite it.
fn with_own_text(reply: Reply) -> Reply {
    let (Form::Pointer(_), Some(pointer), false) = (reply.1.form, reply.1.part, reply.is_null())
    else {
        return reply;
    };
    let (frame, text) = (reply.0.bytes(), reply.text());
    let mut memory = Memory::of(&[frame, text.as_bytes()].concat());
    let copy = memory.address() + frame.len() as u64;
    memory.write(pointer.range(), copy);
    Reply(memory, reply.1)
}

/// The right to call a library that is not safe for two threads. One call may need another, so a
/// thread that has the turn can take it again.
struct Turn(Option<MutexGuard<'static, ()>>);

thread_local! {
    static HAS_THE_TURN: Cell<bool> = const { Cell::new(false) };
}

impl Turn {
    fn take() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let is_first = !HAS_THE_TURN.replace(true);
        Self(is_first.then(|| TURN.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        HAS_THE_TURN.set(self.0.is_none());
    }
}
