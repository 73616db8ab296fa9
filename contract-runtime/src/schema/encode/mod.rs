//! A serde serializer that writes what `serde_json` writes, but stops at NaN, infinity and the limits.
//!
//! `serde_json` writes NaN as `null`, after which no check can tell it from `None`.

mod compound;

use std::fmt;

use serde::{Serialize, Serializer, ser};

use self::compound::Compound;
use super::{
    Limits, Problems, explain,
    text::{path::Locator, scan::is_plain, string::push_quoted},
};

/// The structs by which `serde_json`'s `RawValue` and arbitrary-precision `Number` pass on JSON text.
const VERBATIM: [&str; 2] = ["$serde_json::private::RawValue", "$serde_json::private::Number"];

pub(super) struct Encoder {
    out: String,
    max_bytes: usize,
    /// How many more containers may open.
    room: usize,
    /// Whether the next string is JSON text already.
    is_verbatim: bool,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Failure {
    TooLong,
    TooDeep,
    NotFinite,
    BadKey,
    /// The type's own error. Like any other error of a tool, it is logged and not shown.
    Refused,
}

impl Encoder {
    #[inline]
    pub(super) fn new(limits: &Limits) -> Self {
        let (max_bytes, room) = (limits.output_bytes(), limits.depth());
        Self { out: String::with_capacity(128), max_bytes, room, is_verbatim: false }
    }

    /// The text, if writing it went well.
    #[inline]
    pub(super) fn text(&self, written: Result<(), Failure>, limits: &Limits) -> Result<&str, Problems> {
        match written.and_then(|()| self.has_space_for(0)) {
            Ok(()) => Ok(&self.out),
            Err(failure) => Err(self.problems(failure, limits)),
        }
    }

    #[inline]
    pub(super) fn into_text(self) -> String {
        self.out
    }

    #[cold]
    fn problems(&self, failure: Failure, limits: &Limits) -> Problems {
        let message = match failure {
            Failure::TooLong => {
                return Problems::one(
                    "",
                    format!("the result is over the limit of {} bytes", self.max_bytes),
                );
            }
            Failure::TooDeep => explain::too_deep(limits.depth()),
            failure => failure.to_string(),
        };
        Problems::one(Locator::new(&self.out).path(self.out.len()), message)
    }

    #[inline]
    fn has_space_for(&self, bytes: usize) -> Result<(), Failure> {
        if self.out.len() + bytes > self.max_bytes { Err(Failure::TooLong) } else { Ok(()) }
    }

    #[inline]
    fn put(&mut self, text: &str) -> Result<(), Failure> {
        self.has_space_for(text.len())?;
        self.out.push_str(text);
        Ok(())
    }

    #[inline]
    fn open(&mut self, bracket: char) -> Result<(), Failure> {
        self.room = self.room.checked_sub(1).ok_or(Failure::TooDeep)?;
        self.out.push(bracket);
        Ok(())
    }

    #[inline]
    fn close(&mut self, bracket: char) {
        self.room += 1;
        self.out.push(bracket);
    }

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "as for `Compound::field`")]
    fn key(&mut self, key: &str) {
        if is_plain(key.as_bytes()) {
            self.out.reserve(key.len() + 3);
            self.out.push('"');
            self.out.push_str(key);
            self.out.push_str("\":");
        } else {
            push_quoted(&mut self.out, key);
            self.out.push(':');
        }
    }

    /// Opens the `{"Name":` around a variant's content.
    fn open_variant(&mut self, name: &str) -> Result<(), Failure> {
        self.open('{')?;
        self.key(name);
        Ok(())
    }
}

macro_rules! integers {
    ($($method:ident($type:ty))*) => {$(
        fn $method(self, value: $type) -> Result<(), Failure> {
            self.put(itoa::Buffer::new().format(value))
        }
    )*};
}

macro_rules! floats {
    ($($method:ident($type:ty))*) => {$(
        fn $method(self, value: $type) -> Result<(), Failure> {
            if value.is_finite() { self.put(zmij::Buffer::new().format_finite(value)) } else { Err(Failure::NotFinite) }
        }
    )*};
}

impl<'e> Serializer for &'e mut Encoder {
    type Ok = ();
    type Error = Failure;
    type SerializeSeq = Compound<'e>;
    type SerializeTuple = Compound<'e>;
    type SerializeTupleStruct = Compound<'e>;
    type SerializeTupleVariant = Compound<'e>;
    type SerializeMap = Compound<'e>;
    type SerializeStruct = Compound<'e>;
    type SerializeStructVariant = Compound<'e>;

    integers!(serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128));
    integers!(serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128));
    floats!(serialize_f32(f32) serialize_f64(f64));

    #[inline]
    fn serialize_bool(self, value: bool) -> Result<(), Failure> {
        if value { self.put("true") } else { self.put("false") }
    }

    fn serialize_char(self, value: char) -> Result<(), Failure> {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, value: &str) -> Result<(), Failure> {
        if self.is_verbatim {
            return self.put(value);
        }
        self.has_space_for(value.len())?;
        push_quoted(&mut self.out, value);
        Ok(())
    }

    fn serialize_bytes(self, value: &[u8]) -> Result<(), Failure> {
        self.collect_seq(value)
    }

    #[inline]
    fn serialize_none(self) -> Result<(), Failure> {
        self.put("null")
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Failure> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<(), Failure> {
        self.put("null")
    }

    fn serialize_unit_struct(self, _: &str) -> Result<(), Failure> {
        self.put("null")
    }

    #[inline]
    fn serialize_unit_variant(self, _: &str, _: u32, name: &str) -> Result<(), Failure> {
        self.serialize_str(name)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result<(), Failure> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        name: &str,
        value: &T,
    ) -> Result<(), Failure> {
        self.open_variant(name)?;
        value.serialize(&mut *self)?;
        self.close('}');
        Ok(())
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Compound<'e>, Failure> {
        Compound::open(self, '[')
    }

    fn serialize_tuple(self, _: usize) -> Result<Compound<'e>, Failure> {
        Compound::open(self, '[')
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Compound<'e>, Failure> {
        Compound::open(self, '[')
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, name: &str, _: usize) -> Result<Compound<'e>, Failure> {
        self.open_variant(name)?;
        Compound::open(self, '[')
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Compound<'e>, Failure> {
        Compound::open(self, '{')
    }

    #[inline]
    fn serialize_struct(self, name: &str, _: usize) -> Result<Compound<'e>, Failure> {
        if VERBATIM.contains(&name) { Ok(Compound::verbatim(self)) } else { Compound::open(self, '{') }
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        name: &str,
        _: usize,
    ) -> Result<Compound<'e>, Failure> {
        self.open_variant(name)?;
        Compound::open(self, '{')
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TooLong => "the result is too long",
            Self::TooDeep => "the result nests too deep",
            Self::NotFinite => "the number is NaN or infinite, which JSON cannot hold",
            Self::BadKey => "a map's key is not a string, a number or a boolean, so JSON cannot hold it",
            Self::Refused => "the value could not be serialized",
        })
    }
}

impl std::error::Error for Failure {}

impl ser::Error for Failure {
    #[cold]
    fn custom<T: fmt::Display>(cause: T) -> Self {
        log_refusal(&cause);
        Self::Refused
    }
}

fn log_refusal(cause: &dyn fmt::Display) {
    tracing::error!(cause = cause.to_string(), "a result could not be serialized");
}
