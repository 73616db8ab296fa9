//! JSON types.

use std::ops::{BitAnd, BitOr};

/// A set of JSON types.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Kinds(u8);

impl Kinds {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const NULL: Self = Self(1);
    pub(crate) const BOOLEAN: Self = Self(1 << 1);
    pub(crate) const STRING: Self = Self(1 << 2);
    pub(crate) const ARRAY: Self = Self(1 << 3);
    pub(crate) const OBJECT: Self = Self(1 << 4);
    pub(crate) const INTEGER: Self = Self(1 << 5);
    pub(crate) const FRACTION: Self = Self(1 << 6);
    pub(crate) const NUMBER: Self = Self(Self::INTEGER.0 | Self::FRACTION.0);
    pub(crate) const ALL: Self = Self(0x7F);

    /// The types that the first byte of a value tells apart.
    pub(crate) const DISTINCT: [Self; 6] =
        [Self::NULL, Self::BOOLEAN, Self::STRING, Self::ARRAY, Self::OBJECT, Self::NUMBER];

    #[inline]
    pub(crate) fn starting_with(byte: u8) -> Self {
        match byte {
            b'n' => Self::NULL,
            b't' | b'f' => Self::BOOLEAN,
            b'"' => Self::STRING,
            b'[' => Self::ARRAY,
            b'{' => Self::OBJECT,
            _ => Self::NUMBER,
        }
    }

    /// The place in [`Self::DISTINCT`] of what [`Self::starting_with`] gives.
    #[inline]
    pub(super) fn distinct_index(self) -> usize {
        self.0.trailing_zeros() as usize
    }

    /// Whether the two sets have a type in common.
    #[inline]
    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Kinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Kinds {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
