//! Libraries that list their own operations, each with named arguments that are passed as text.

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::ptr::{null, null_mut};

use crate::OperationError;
use crate::catalog::Family;
use crate::load::Symbols;

const MAX_COUNT: c_uint = 1 << 20;

type Creator = *mut c_void;
type Text = *const c_char;
type List = unsafe extern "C" fn(*mut c_uint, *mut *const Creator) -> c_int;
type Create =
    unsafe extern "C" fn(Creator, c_uint, *const Text, *const Text, *mut *mut c_void) -> c_int;

/// What a library says of one operation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Described {
    pub name: String,
    pub doc: String,
    /// Each argument's name, type string and description.
    pub arguments: Vec<[String; 3]>,
    creator: usize,
}

/// # Safety
///
/// The family's functions must have the signatures that the generator checked, here and below.
pub(super) unsafe fn list(symbols: &Symbols, family: &Family) -> Result<Vec<Described>, String> {
    let (mut count, mut creators) = (0, null());
    // SAFETY: the caller's promise. The array may be reused by the next call, so it is copied.
    unsafe {
        let list: List = symbols.function(family.list).map_err(|problem| problem.to_string())?;
        check(symbols, family, list(&mut count, &mut creators))?;
        let creators = array(creators, count)?.to_vec();
        // One operation that can't be described leaves the others usable.
        Ok(creators
            .into_iter()
            .filter_map(|creator| describe(symbols, family, creator).ok())
            .collect())
    }
}

unsafe fn describe(
    symbols: &Symbols,
    family: &Family,
    creator: Creator,
) -> Result<Described, String> {
    let (mut name, mut doc, mut count) = (null(), null(), 0);
    let (mut names, mut types, mut docs) = (null(), null(), null());
    macro_rules! call {
        ($($extra:ty),*) => {{
            type Texts = *mut *const Text;
            type Describe = unsafe extern "C" fn(
                Creator, *mut Text, *mut Text, *mut c_uint, Texts, Texts, Texts, $(*mut $extra),*
            ) -> c_int;
            let describe: Describe = symbols.function(family.describe).map_err(|it| it.to_string())?;
            describe(creator, &mut name, &mut doc, &mut count, &mut names, &mut types, &mut docs, $(&mut (null() as $extra)),*)
        }};
    }
    // SAFETY: the caller's promise, and on success each array holds `count` C strings.
    unsafe {
        let status = match family.extra_outputs {
            0 => call!(),
            1 => call!(Text),
            _ => call!(Text, Text),
        };
        check(symbols, family, status)?;
        let columns = [array(names, count)?, array(types, count)?, array(docs, count)?];
        let arguments =
            (0..count as usize).map(|index| columns.map(|column| text(column[index]))).collect();
        Ok(Described { name: text(name), doc: text(doc), arguments, creator: creator as usize })
    }
}

pub(super) unsafe fn create(
    symbols: &Symbols,
    family: &Family,
    operation: &Described,
    arguments: &[(&str, String)],
) -> Result<*mut c_void, OperationError> {
    let mut strings = Vec::new();
    for (key, value) in arguments {
        let pair = CString::new(*key).ok().zip(CString::new(value.as_str()).ok());
        strings.push(
            pair.ok_or_else(|| OperationError::Refused(format!("the value of {key} holds a NUL")))?,
        );
    }
    let (keys, values): (Vec<_>, Vec<_>) =
        strings.iter().map(|(key, value)| (key.as_ptr(), value.as_ptr())).unzip();
    let (creator, count, mut handle) =
        (operation.creator as Creator, keys.len() as c_uint, null_mut());
    // SAFETY: the caller's promise, and both arrays hold `count` C strings.
    let created = unsafe {
        (symbols.function::<Create>(family.create).map_err(|problem| problem.to_string())).and_then(
            |create| {
                check(
                    symbols,
                    family,
                    create(creator, count, keys.as_ptr(), values.as_ptr(), &mut handle),
                )
            },
        )
    };
    created.map(|()| handle).map_err(OperationError::Refused)
}

unsafe fn check(symbols: &Symbols, family: &Family, status: c_int) -> Result<(), String> {
    if status == 0 {
        return Ok(());
    }
    // SAFETY: the caller's promise.
    let message = family.error.and_then(|name| unsafe {
        symbols
            .function::<unsafe extern "C" fn() -> Text>(name)
            .ok()
            .map(|last_error| text(last_error()))
    });
    Err(message.unwrap_or_else(|| format!("the library returned {status}")))
}

unsafe fn array<'a, T>(start: *const T, count: c_uint) -> Result<&'a [T], String> {
    match count {
        0 => Ok(&[]),
        1..=MAX_COUNT if !start.is_null() => {
            // SAFETY: the caller's promise.
            Ok(unsafe { std::slice::from_raw_parts(start, count as usize) })
        }
        _ => Err(format!(
            "the library gave a list of {count} that is null or above the limit of {MAX_COUNT}"
        )),
    }
}

unsafe fn text(pointer: Text) -> String {
    if pointer.is_null() {
        return String::new();
    }
    // SAFETY: the caller passes a C string or null.
    unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned()
}
