//! How one row of a catalog refers to others: by their place in one of its arrays.

use std::ffi::CStr;
use std::fmt::Debug;
use std::ops::{Deref, Index};

use super::arrays::Catalog;
use super::calls::{Read, Resolver};
use super::forms::Form;
use super::rows::*;
use crate::vocabulary::{Address, Version};

/// The types by which conditions and derived properties refer to things. A catalog has [`Places`].
/// The generator has names, until it knows what is left in a subset.
pub trait Links {
    type Text: Clone + Debug + PartialEq;
    type Texts: Clone + Debug + PartialEq;
    type Number: Clone + Debug + PartialEq;
    type Bits: Clone + Debug + PartialEq;
    type Version: Clone + Debug + PartialEq;
    type Extension: Clone + Debug + PartialEq;
    type Property: Clone + Debug + PartialEq;
    type Conditions: Clone + Debug + PartialEq;
    type Parts: Clone + Debug;
    type Cases: Clone + Debug;
    type Query: Clone + Debug;
    type Form: Clone + Debug;
    type Lister: Clone + Debug;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Places;

impl Links for Places {
    type Text = TextId;
    type Texts = TextIds;
    type Number = NumberId;
    type Bits = NumberId;
    type Version = VersionId;
    type Extension = ExtensionId;
    type Property = PropertyId;
    type Conditions = Conditions;
    type Parts = Parts;
    type Cases = Cases;
    type Query = Query;
    type Form = FormId;
    type Lister = ListerId;
}

/// A call, and the id that it is asked for.
#[derive(Clone, Copy, Debug)]
pub struct Query(pub ReadId, pub NumberId);

/// Declares the types that name one row of an array, and those that name a run of its rows.
macro_rules! links {
    (one { $($one:ident: $array:ident of $row:ty,)* } runs { $($run:ident: $of:ident of $item:ty,)* }) => {
        $(
            #[derive(Clone, Copy, Debug, PartialEq)]
            pub struct $one(pub u16);

            impl Index<$one> for Catalog {
                type Output = $row;

                fn index(&self, link: $one) -> &$row {
                    row(self.$array, link.0)
                }
            }
        )*
        $(
            /// The first row, and how many there are.
            #[derive(Clone, Copy, Debug, PartialEq)]
            pub struct $run(pub u16, pub u16);

            impl $run {
                #[inline]
                pub fn is_empty(self) -> bool {
                    self.1 == 0
                }
            }

            impl Index<$run> for Catalog {
                type Output = [$item];

                fn index(&self, link: $run) -> &[$item] {
                    let start = usize::from(link.0);
                    self.$of.get(start..start + usize::from(link.1)).unwrap_or_default()
                }
            }
        )*
    };
}

/// All uses share one panic, since `array[place]` would add a message and a location for each.
#[inline(always)]
fn row<T>(array: &[T], place: u16) -> &T {
    array.get(usize::from(place)).unwrap_or_else(|| no_such_row())
}

#[cold]
#[inline(never)]
fn no_such_row() -> ! {
    unreachable!("a generated catalog has every row that it refers to")
}

links! {
    one {
        ExtensionId: extensions of ExtensionRow,
        PropertyId: properties of PropertyRow,
        NumberId: numbers of i64,
        VersionId: versions of Version,
        ReadId: reads of Read,
        FormId: forms of &'static Form,
        ResolverId: resolvers of &'static Resolver,
        FillerId: gap_fillers of Address,
        ListerId: listers of &'static dyn ListNames,
    }
    runs {
        TextIds: text_lists of TextId,
        ExtensionIds: extension_lists of ExtensionId,
        Functions: functions of FunctionRow,
        Aliases: aliases of Alias,
        Conditions: conditions of Condition,
        Cases: cases of Case,
        Parts: parts of Part,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextId(pub u16);

impl Catalog {
    /// Where the text starts, and where the NUL after it ends.
    #[inline]
    fn bounds(&self, TextId(place): TextId) -> (usize, usize) {
        let Some(&[start, end, ..]) = self.text_starts.get(usize::from(place)..) else {
            no_such_row()
        };
        (start as usize, end as usize)
    }

    #[inline(never)]
    pub fn text(&self, text: TextId) -> &'static str {
        let (start, end) = self.bounds(text);
        self.text.get(start..end - 1).unwrap_or_default()
    }

    /// Whether the text is `name`. Comparing lengths first rules out most rows of a search.
    #[inline]
    pub fn spells(&self, text: TextId, name: &str) -> bool {
        let (start, end) = self.bounds(text);
        end - start == name.len() + 1 && self.text(text) == name
    }

    #[inline]
    pub fn symbol(&self, text: TextId) -> &'static CStr {
        let (start, end) = self.bounds(text);
        let with_nul = self.text.as_bytes().get(start..end).unwrap_or_else(|| no_such_row());
        // SAFETY: the promise with which the catalog was made. A symbol has no NUL of its own.
        unsafe { CStr::from_bytes_with_nul_unchecked(with_nul) }
    }
}

/// A row or a run of rows, with the catalog that its links lead into.
pub struct Entry<T: ?Sized + 'static> {
    pub catalog: &'static Catalog,
    pub row: &'static T,
}

pub type Extension = Entry<ExtensionRow>;
pub type Function = Entry<FunctionRow>;
pub type Property = Entry<PropertyRow>;
pub type Fallback = Entry<FallbackRow>;

impl Catalog {
    #[inline]
    pub fn at<L>(&'static self, link: L) -> Entry<<Self as Index<L>>::Output>
    where
        Self: Index<L>,
    {
        Entry { catalog: self, row: &self[link] }
    }
}

impl<T: ?Sized> Entry<T> {
    /// What one of its links leads to.
    #[inline]
    pub fn at<L>(self, link: L) -> Entry<<Catalog as Index<L>>::Output>
    where
        Catalog: Index<L>,
    {
        self.catalog.at(link)
    }
}

impl<T> Entry<T> {
    /// The run that has only this row.
    pub fn alone(self) -> Entry<[T]> {
        Entry { catalog: self.catalog, row: std::slice::from_ref(self.row) }
    }
}

impl<T> Entry<[T]> {
    pub fn iter(self) -> impl ExactSizeIterator<Item = Entry<T>> + Clone + use<T> {
        self.row.iter().map(move |row| Entry { catalog: self.catalog, row })
    }
}

impl<T: ?Sized> Deref for Entry<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.row
    }
}

impl<T: ?Sized> Copy for Entry<T> {}

impl<T: ?Sized> Clone for Entry<T> {
    fn clone(&self) -> Self {
        *self
    }
}
