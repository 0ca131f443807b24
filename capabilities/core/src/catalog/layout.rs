//! Sizes and offsets, which differ from one target to the next.

/// A number of bytes on each of the [`DATA_MODELS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bytes(pub [u16; 4]);

/// What C's types look like on a family of targets.
pub struct DataModel {
    pub pointer: u16,
    pub long: u16,
    /// The alignment of a 64-bit number.
    pub wide_alignment: u16,
}

/// 64-bit Unix, 64-bit Windows, 32-bit x86 Unix, and the other 32-bit targets.
pub const DATA_MODELS: [DataModel; 4] = [
    DataModel { pointer: 8, long: 8, wide_alignment: 8 },
    DataModel { pointer: 8, long: 4, wide_alignment: 8 },
    DataModel { pointer: 4, long: 4, wide_alignment: 4 },
    DataModel { pointer: 4, long: 4, wide_alignment: 8 },
];

const OWN_MODEL: usize = match (size_of::<usize>(), size_of::<std::ffi::c_long>()) {
    (8, 8) => 0,
    (8, _) => 1,
    _ if align_of::<u64>() == 4 => 2,
    _ => 3,
};

impl Bytes {
    /// The size of a pointer.
    pub const WORD: Self = Self([8, 8, 4, 4]);

    pub const fn fixed(bytes: u16) -> Self {
        Self([bytes; 4])
    }

    pub const fn widest(self) -> usize {
        self.0[0] as usize
    }

    /// On the target that this is compiled for.
    pub const fn get(self) -> usize {
        self.0[OWN_MODEL] as usize
    }
}

/// A run of bytes in a struct or a call's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub offset: Bytes,
    pub size: Bytes,
}

impl Span {
    /// One whose size is the same on every target.
    pub const fn new(offset: [u16; 4], size: u16) -> Self {
        Self { offset: Bytes(offset), size: Bytes::fixed(size) }
    }

    pub(crate) fn range(self) -> std::ops::Range<usize> {
        self.offset.get()..self.offset.get() + self.size.get()
    }
}
