//! Listing, describing and creating one kind of operation.

use std::any::Any;
use std::collections::BTreeSet;
use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::ptr::{null, null_mut};
use std::sync::{Arc, Mutex, PoisonError};

use capgen_core::__internals::{
    Address, Fault, Judge, Library, ListNames, Options, Origin, Property, Reason, Value,
};

use super::error::OperationError;

const MAX_COUNT: c_uint = 1 << 20;

type Creator = *mut c_void;
type Text = *const c_char;
type List = unsafe extern "C" fn(*mut c_uint, *mut *const Creator) -> c_int;
type Create =
    unsafe extern "C" fn(Creator, c_uint, *const Text, *const Text, *mut *mut c_void) -> c_int;

type Operations = Arc<[Described]>;

/// Gives the address of an export.
type Exports<'a> = &'a dyn Fn(&'static CStr) -> Option<Address>;

/// The functions by which a library lists, describes and creates one kind of operation.
#[derive(Debug)]
#[doc(hidden)]
pub struct Family {
    pub name: &'static str,
    pub list: &'static CStr,
    pub describe: &'static CStr,
    pub create: &'static CStr,
    /// Gives the message of the last failure.
    pub error: Option<&'static CStr>,
    /// How many more `const char **` there are after the seven parameters of `describe`.
    pub extra_outputs: u8,
}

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

/// The operations that each `list` function has given. A library is never unloaded.
static LISTED: Mutex<Vec<(Option<Address>, Operations)>> = Mutex::new(Vec::new());

impl ListNames for Family {
    unsafe fn list(&self, exports: Exports<'_>, _: &Options) -> Result<Value, Reason> {
        // SAFETY: the caller's promise.
        let operations = exports(self.create).and_then(|_| unsafe { self.listed(exports) }.ok());
        let names = operations
            .iter()
            .flat_map(|list| list.iter())
            .map(|operation| self.full_name(operation));
        Ok(Value::List(BTreeSet::from_iter(names).into_iter().map(Value::Text).collect()))
    }
}

#[doc(hidden)]
impl Family {
    /// The family behind a property, if it is one's list.
    pub fn behind(property: Property) -> Option<&'static Self> {
        let Origin::Listed(lister) = property.origin else { return None };
        (property.catalog[lister] as &dyn Any).downcast_ref()
    }

    pub(super) fn all_of(library: &Judge) -> impl Iterator<Item = &'static Self> {
        library.level().advertised.iter().filter_map(|&list| Self::behind(library.essential(list)))
    }

    /// What a library says of the operations of each of its families.
    pub fn describe_all(library: &Library) -> Vec<(&'static str, Result<Operations, String>)> {
        let exports = exports_of(library.judge());
        // SAFETY: the families are this library's own.
        Self::all_of(library.judge())
            .map(|family| (family.name, unsafe { family.listed(&exports) }))
            .collect()
    }

    /// Creates the operation that is advertised under this name, if it is of this family.
    ///
    /// # Safety
    ///
    /// The family must be the library's own, and the arguments sound for it to act on.
    pub(super) unsafe fn create(
        &self,
        library: &Judge,
        name: &str,
        arguments: &[(&str, String)],
    ) -> Option<Result<*mut c_void, OperationError>> {
        let name = name.strip_prefix(self.name)?.strip_prefix('.')?;
        let exports = exports_of(library);
        // SAFETY: the caller's promise.
        unsafe {
            let operations = self.listed(&exports).ok()?;
            Some(create(
                &exports,
                self,
                operations.iter().find(|operation| operation.name == name)?,
                arguments,
            ))
        }
    }

    fn full_name(&self, operation: &Described) -> String {
        format!("{}.{}", self.name, operation.name)
    }

    /// # Safety
    ///
    /// As for [`list`].
    unsafe fn listed(&self, exports: Exports<'_>) -> Result<Operations, String> {
        let (mut listed, key) =
            (LISTED.lock().unwrap_or_else(PoisonError::into_inner), exports(self.list));
        if let Some((_, operations)) = listed.iter().find(|(function, _)| *function == key) {
            return Ok(Arc::clone(operations));
        }
        // SAFETY: the caller's promise.
        let operations = Arc::from(unsafe { list(exports, self) }?);
        listed.push((key, Arc::clone(&operations)));
        Ok(operations)
    }
}

fn exports_of(library: &Judge) -> impl Fn(&'static CStr) -> Option<Address> {
    |symbol| library.worker().facts().export(symbol)
}

/// # Safety
///
/// `F` must be the function's pointer type.
unsafe fn function<F>(exports: Exports<'_>, name: &'static CStr) -> Result<F, String> {
    let missing = || Fault::MissingSymbol(capgen_core::__internals::text(name)).to_string();
    // SAFETY: the caller's promise.
    exports(name).map(|address| unsafe { std::mem::transmute_copy(&address) }).ok_or_else(missing)
}

/// # Safety
///
/// The family's functions must have the signatures that the generator checked, here and below.
unsafe fn list(exports: Exports<'_>, family: &Family) -> Result<Vec<Described>, String> {
    let (mut count, mut creators) = (0, null());
    // SAFETY: the caller's promise. The array may be reused by the next call, so it is copied.
    unsafe {
        let list: List = function(exports, family.list)?;
        check(exports, family, list(&mut count, &mut creators))?;
        let creators = array(creators, count)?.to_vec();
        // One operation that can't be described leaves the others usable.
        Ok(creators
            .into_iter()
            .filter_map(|creator| describe(exports, family, creator).ok())
            .collect())
    }
}

unsafe fn describe(
    exports: Exports<'_>,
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
            let describe: Describe = function(exports, family.describe)?;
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
        check(exports, family, status)?;
        let columns = [array(names, count)?, array(types, count)?, array(docs, count)?];
        let arguments =
            (0..count as usize).map(|index| columns.map(|column| text(column[index]))).collect();
        Ok(Described { name: text(name), doc: text(doc), arguments, creator: creator as usize })
    }
}

unsafe fn create(
    exports: Exports<'_>,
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
        function::<Create>(exports, family.create).and_then(|create| {
            check(
                exports,
                family,
                create(creator, count, keys.as_ptr(), values.as_ptr(), &mut handle),
            )
        })
    };
    created.map(|()| handle).map_err(OperationError::Refused)
}

unsafe fn check(exports: Exports<'_>, family: &Family, status: c_int) -> Result<(), String> {
    if status == 0 {
        return Ok(());
    }
    // SAFETY: the caller's promise.
    let message = family.error.and_then(|name| unsafe {
        function::<unsafe extern "C" fn() -> Text>(exports, name)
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
