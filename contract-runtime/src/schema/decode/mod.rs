//! A serde deserializer for text that has passed the checker.
//!
//! `serde_json`'s own would not do: it refuses `250.0` for an integer, rounds floats loosely, and changes how it
//! hands over numbers when any crate in the build turns on `arbitrary_precision`.
//!
//! Each generic method is a thin shell around one that is compiled once.

mod access;
mod decoder;
mod log;
mod number;
mod refusal;

use serde::de::{DeserializeOwned, Deserializer, Visitor};

use self::{
    access::{Contents, Variant},
    decoder::Decoder,
    number::Number,
};
pub(crate) use self::{
    log::{Cause, Log, Objection, UNREADABLE},
    refusal::Refusal,
};
use super::{
    text::{decimal::Decimal, tokens::Tokens},
    walk::Note,
};

#[inline]
pub(super) fn decode<T: DeserializeOwned>(checked: &str, notes: &[Note]) -> Result<T, Refusal> {
    T::deserialize(&mut Decoder { tokens: Tokens::new(checked, 0), notes })
}

/// Decodes text that no checker has seen, so that none of it is hidden.
pub(crate) fn made_up<T: DeserializeOwned>(text: &str) -> Result<T, Refusal> {
    decode(text, &[])
}

macro_rules! forward {
    ($target:ident: $($method:ident($($ignored:ty),*))*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $(_: $ignored,)* visitor: V) -> Result<V::Value, Refusal> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for &mut Decoder<'de> {
    type Error = Refusal;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        match self.tokens.peek() {
            Some(b'"') => self.deserialize_str(visitor),
            Some(b'{') => self.deserialize_map(visitor),
            Some(b'[') => self.deserialize_seq(visitor),
            Some(b't' | b'f') => self.deserialize_bool(visitor),
            Some(b'n') => self.deserialize_unit(visitor),
            _ if self.is_at_amount() => self.deserialize_str(visitor),
            _ => self.deserialize_i64(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        let value = self.eat("true");
        if !value {
            self.expect("false", &visitor)?;
        }
        visitor.visit_bool(value)
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        match self.number(&visitor)? {
            Number::Unsigned(value) => visitor.visit_u64(value),
            Number::Signed(value) => visitor.visit_i64(value),
            Number::Float(value) => visitor.visit_f64(value),
        }
    }

    fn deserialize_i128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        let value = self.wide(&visitor, Decimal::to_i128)?;
        visitor.visit_i128(value)
    }

    fn deserialize_u128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        let value = self.wide(&visitor, |number| number.unsigned_abs().filter(|_| number.sign() >= 0))?;
        visitor.visit_u128(value)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        // With some of its features, rust_decimal asks for a float but takes a string too.
        if self.tokens.peek() == Some(b'"') {
            return self.deserialize_str(visitor);
        }
        let value = self.double(&visitor)?;
        visitor.visit_f64(value)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        if let Some(string) = self.tokens.plain_string() {
            return visitor.visit_borrowed_str(string);
        }
        let string =
            if self.is_at_amount() { self.amount(&visitor)? } else { self.escaped_string(&visitor)? };
        visitor.visit_string(string)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        if self.eat("null") { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        self.expect("null", &visitor)?;
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Refusal> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        self.expect("[", &visitor)?;
        let value = visitor.visit_seq(Contents(self))?;
        self.close().map(|()| value)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        self.expect("{", &visitor)?;
        let value = visitor.visit_map(Contents(self))?;
        self.close().map(|()| value)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Refusal> {
        let has_content = self.eat("{");
        let value = visitor.visit_enum(Variant { decoder: self, has_content })?;
        if has_content {
            self.close()?;
        }
        Ok(value)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        if self.tokens.peek() == UNREADABLE.bytes().next() {
            log::record(|log| log.skipped = true);
        }
        self.skip();
        visitor.visit_unit()
    }

    forward!(deserialize_i64: deserialize_i8() deserialize_i16() deserialize_i32());
    forward!(deserialize_i64: deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64());
    forward!(deserialize_f64: deserialize_f32());
    forward!(deserialize_str: deserialize_char() deserialize_string() deserialize_identifier());
    forward!(deserialize_any: deserialize_bytes() deserialize_byte_buf());
    forward!(deserialize_unit: deserialize_unit_struct(&str));
    forward!(deserialize_seq: deserialize_tuple(usize) deserialize_tuple_struct(&str, usize));
    forward!(deserialize_map: deserialize_struct(&str, &[&str]));
}
