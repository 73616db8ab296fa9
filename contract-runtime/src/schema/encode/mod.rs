//! A serde serializer that writes what `serde_json` writes, but stops at NaN, infinity and the limits.
//!
//! `serde_json` writes NaN as `null`, after which no check can tell it from `None`.

mod compound;
mod encoder;

use serde::{Serialize, Serializer};

use self::compound::Compound;
pub(super) use self::encoder::{Encoder, Failure};
use super::text::string::push_quoted;

/// The structs by which `serde_json`'s `RawValue` and arbitrary-precision `Number` pass on JSON text.
const VERBATIM: [&str; 2] = ["$serde_json::private::RawValue", "$serde_json::private::Number"];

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
