//! The insides of arrays and objects.

use serde::{Serialize, ser};

use super::encoder::{Encoder, Failure};

pub(crate) struct Compound<'e> {
    encoder: &'e mut Encoder,
    is_empty: bool,
}

impl<'e> Compound<'e> {
    #[inline]
    pub(super) fn open(encoder: &'e mut Encoder, bracket: char) -> Result<Self, Failure> {
        encoder.open(bracket)?;
        Ok(Self { encoder, is_empty: true })
    }

    /// A struct whose one field holds JSON text, which is written in its place.
    pub(super) fn verbatim(encoder: &'e mut Encoder) -> Self {
        encoder.is_verbatim = true;
        Self { encoder, is_empty: true }
    }

    #[inline]
    fn separate(&mut self) -> Result<(), Failure> {
        if std::mem::take(&mut self.is_empty) { Ok(()) } else { self.encoder.put(",") }
    }

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "the name is then a constant, which needs no scan for escapes")]
    fn field(&mut self, name: &str) -> Result<(), Failure> {
        if !self.encoder.is_verbatim {
            self.separate()?;
            self.encoder.key(name);
        }
        Ok(())
    }

    /// Turns the value that was written from `start` on into a key.
    fn end_key(&mut self, start: usize) -> Result<(), Failure> {
        let out = &mut self.encoder.out;
        match out.as_bytes().get(start) {
            Some(b'"') => {}
            Some(b'-' | b'0'..=b'9' | b't' | b'f') => {
                out.insert(start, '"');
                out.push('"');
            }
            _ => {
                out.truncate(start);
                return Err(Failure::BadKey);
            }
        }
        self.encoder.put(":")
    }

    #[inline]
    fn close(self, brackets: &str) {
        if !std::mem::take(&mut self.encoder.is_verbatim) {
            brackets.chars().for_each(|bracket| self.encoder.close(bracket));
        }
    }
}

/// Implements one of serde's traits for a list of values, named or not, that ends in these brackets.
macro_rules! compound {
    ($trait:ident, $method:ident($($name:ident)?), $before:ident, $brackets:literal) => {
        impl ser::$trait for Compound<'_> {
            type Ok = ();
            type Error = Failure;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Result<(), Failure> {
                self.$before($($name)?)?;
                value.serialize(&mut *self.encoder)
            }

            #[inline]
            fn end(self) -> Result<(), Failure> {
                self.close($brackets);
                Ok(())
            }
        }
    };
}

compound!(SerializeSeq, serialize_element(), separate, "]");
compound!(SerializeTuple, serialize_element(), separate, "]");
compound!(SerializeTupleStruct, serialize_field(), separate, "]");
compound!(SerializeTupleVariant, serialize_field(), separate, "]}");
compound!(SerializeStruct, serialize_field(name), field, "}");
compound!(SerializeStructVariant, serialize_field(name), field, "}}");

impl ser::SerializeMap for Compound<'_> {
    type Ok = ();
    type Error = Failure;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Failure> {
        self.separate()?;
        let start = self.encoder.out.len();
        key.serialize(&mut *self.encoder)?;
        self.end_key(start)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Failure> {
        value.serialize(&mut *self.encoder)
    }

    fn end(self) -> Result<(), Failure> {
        self.close("}");
        Ok(())
    }
}
