//! Compares two values of a parameter by whatever its type offers, so that `build()` can test a write's defaults.
//!
//! A method whose bound does not hold is passed over, and `Deref` leads on to the next.

#![expect(clippy::unnecessary_wraps, clippy::unused_self, reason = "the three methods need one signature")]

use std::{fmt::Debug, ops::Deref};

pub fn pair<'a, T>(one: &'a T, other: &'a T) -> ByEquality<'a, T> {
    ByEquality(ByDebug(Incomparable(one, other)))
}

pub struct ByEquality<'a, T>(ByDebug<'a, T>);

pub struct ByDebug<'a, T>(Incomparable<'a, T>);

pub struct Incomparable<'a, T>(&'a T, &'a T);

impl<T: PartialEq> ByEquality<'_, T> {
    pub fn is_alike(&self) -> Option<bool> {
        let Incomparable(one, other) = self.0.0;
        Some(one == other)
    }
}

impl<T: Debug> ByDebug<'_, T> {
    pub fn is_alike(&self) -> Option<bool> {
        let Incomparable(one, other) = self.0;
        Some(pieces(one) == pieces(other))
    }
}

impl<T> Incomparable<'_, T> {
    pub fn is_alike(&self) -> Option<bool> {
        None
    }
}

impl<'a, T> Deref for ByEquality<'a, T> {
    type Target = ByDebug<'a, T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'a, T> Deref for ByDebug<'a, T> {
    type Target = Incomparable<'a, T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// The pieces are sorted, since equal hash sets print in different orders.
fn pieces(value: &dyn Debug) -> Vec<String> {
    let text = format!("{value:?}");
    let mut pieces: Vec<_> = text.split([',', '{', '}']).map(|piece| piece.trim().to_owned()).collect();
    pieces.sort_unstable();
    pieces
}
