//! Deserializes a struct whose fields have no `#[serde]` attribute but `default`, as serde's derive would.
//!
//! The derive is most of what a tool costs to compile, and this is type-checked once for all tools. The fields'
//! types form a list: `(A, (B, ()))`.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor},
    forward_to_deserialize_any,
};

type Names = &'static [&'static str];

const EXPECTED: &str = "a tool's arguments";

pub fn deserialize_fields<'de, D: Deserializer<'de>, F: Fields<'de>, A>(
    deserializer: D,
    names: Names,
    assemble: fn(F) -> A,
) -> Result<A, D::Error> {
    deserializer.deserialize_struct("__Arguments", names, Struct(names, PhantomData)).map(assemble)
}

/// A list of field types. In each method, `names` starts with the name of the list's first field.
pub trait Fields<'de>: Sized {
    /// The same list, with each field in an `Option`.
    type Slots: Default;

    /// Reads the next value into the slot at `index`, or skips it if there is no such slot.
    fn fill<M: MapAccess<'de>>(
        slots: &mut Self::Slots,
        names: Names,
        index: usize,
        map: &mut M,
    ) -> Result<(), M::Error>;

    fn from_slots<E: Error>(slots: Self::Slots, names: Names) -> Result<Self, E>;

    fn from_seq<S: SeqAccess<'de>>(seq: S, index: usize) -> Result<Self, S::Error>;
}

impl<'de> Fields<'de> for () {
    type Slots = ();

    fn fill<M: MapAccess<'de>>((): &mut (), _: Names, _: usize, map: &mut M) -> Result<(), M::Error> {
        map.next_value::<IgnoredAny>().map(drop)
    }

    fn from_slots<E: Error>((): (), _: Names) -> Result<Self, E> {
        Ok(())
    }

    fn from_seq<S: SeqAccess<'de>>(_: S, _: usize) -> Result<Self, S::Error> {
        Ok(())
    }
}

impl<'de, T: Deserialize<'de>, Rest: Fields<'de>> Fields<'de> for (T, Rest) {
    type Slots = (Option<T>, Rest::Slots);

    fn fill<M: MapAccess<'de>>(
        (slot, rest): &mut Self::Slots,
        names: Names,
        index: usize,
        map: &mut M,
    ) -> Result<(), M::Error> {
        let (name, names) = split(names);
        match index.checked_sub(1) {
            Some(index) => Rest::fill(rest, names, index, map),
            None if slot.is_some() => Err(Error::duplicate_field(name)),
            None => map.next_value().map(|value| *slot = Some(value)),
        }
    }

    fn from_slots<E: Error>((slot, rest): Self::Slots, names: Names) -> Result<Self, E> {
        let (name, names) = split(names);
        let value = slot.map_or_else(|| T::deserialize(Missing(name, PhantomData)), Ok)?;
        Ok((value, Rest::from_slots(rest, names)?))
    }

    fn from_seq<S: SeqAccess<'de>>(mut seq: S, index: usize) -> Result<Self, S::Error> {
        let value = seq.next_element()?.ok_or_else(|| Error::invalid_length(index, &EXPECTED))?;
        Ok((value, Rest::from_seq(seq, index + 1)?))
    }
}

/// A field with a default is a link with a third member. Its `None` means that it was left out.
impl<'de, T: Deserialize<'de>, Rest: Fields<'de>> Fields<'de> for (Option<T>, Rest, ()) {
    type Slots = (Option<T>, Rest::Slots);

    fn fill<M: MapAccess<'de>>(
        slots: &mut Self::Slots,
        names: Names,
        index: usize,
        map: &mut M,
    ) -> Result<(), M::Error> {
        <(T, Rest)>::fill(slots, names, index, map)
    }

    fn from_slots<E: Error>((slot, rest): Self::Slots, names: Names) -> Result<Self, E> {
        Ok((slot, Rest::from_slots(rest, split(names).1)?, ()))
    }

    fn from_seq<S: SeqAccess<'de>>(mut seq: S, index: usize) -> Result<Self, S::Error> {
        Ok((seq.next_element()?, Rest::from_seq(seq, index + 1)?, ()))
    }
}

#[inline]
fn split(names: Names) -> (&'static str, Names) {
    names.split_first().map_or(("", &[]), |(first, rest)| (first, rest))
}

struct Struct<F>(Names, PhantomData<F>);

impl<'de, F: Fields<'de>> Visitor<'de> for Struct<F> {
    type Value = F;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(EXPECTED)
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<F, M::Error> {
        let mut slots = F::Slots::default();
        while let Some(index) = map.next_key_seed(Key(self.0))? {
            F::fill(&mut slots, self.0, index, &mut map)?;
        }
        F::from_slots(slots, self.0)
    }

    fn visit_seq<S: SeqAccess<'de>>(self, seq: S) -> Result<F, S::Error> {
        F::from_seq(seq, 0)
    }
}

/// Reads a key as its index among the names. An unknown key is past the end.
struct Key(Names);

impl<'de> DeserializeSeed<'de> for Key {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<usize, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl Visitor<'_> for Key {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a parameter's name")
    }

    fn visit_u64<E>(self, index: u64) -> Result<usize, E> {
        Ok(index.try_into().unwrap_or(usize::MAX))
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<usize, E> {
        self.visit_bytes(key.as_bytes())
    }

    fn visit_bytes<E>(self, key: &[u8]) -> Result<usize, E> {
        Ok(self.0.iter().position(|name| name.as_bytes() == key).unwrap_or(usize::MAX))
    }
}

/// Stands for a field that was left out, which only an `Option` accepts.
struct Missing<E>(&'static str, PhantomData<E>);

impl<'de, E: Error> Deserializer<'de> for Missing<E> {
    type Error = E;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, E> {
        Err(E::missing_field(self.0))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        visitor.visit_none()
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
