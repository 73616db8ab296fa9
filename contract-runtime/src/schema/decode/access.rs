//! The insides of arrays, objects and enums.

use std::any::type_name;

use serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::{decoder::Decoder, refusal::Refusal};

impl<'de> Decoder<'de> {
    /// Reads a part of a container. A refusal that has no position yet is given that of the part.
    #[inline]
    fn part<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Refusal> {
        let at = self.tokens.at;
        seed.deserialize(self).map_err(|refusal| refusal.or_at(at, type_name::<S::Value>()))
    }
}

pub(super) struct Contents<'d, 'de>(pub(super) &'d mut Decoder<'de>);

impl<'de> SeqAccess<'de> for Contents<'_, 'de> {
    type Error = Refusal;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Refusal> {
        if self.0.has_more() { self.0.part(seed).map(Some) } else { Ok(None) }
    }
}

impl<'de> MapAccess<'de> for Contents<'_, 'de> {
    type Error = Refusal;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Refusal> {
        self.next_element_seed(seed)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Refusal> {
        self.0.part(seed)
    }
}

/// A variant that is written as `"Name"`, or with content as `{"Name": content}`.
pub(super) struct Variant<'d, 'de> {
    pub(super) decoder: &'d mut Decoder<'de>,
    pub(super) has_content: bool,
}

impl<'d, 'de> Variant<'d, 'de> {
    fn content(self) -> Result<&'d mut Decoder<'de>, Refusal> {
        if self.has_content { Ok(self.decoder) } else { Err(de::Error::custom("this variant needs content")) }
    }
}

impl<'de> EnumAccess<'de> for Variant<'_, 'de> {
    type Error = Refusal;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Refusal> {
        Ok((seed.deserialize(&mut *self.decoder)?, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_, 'de> {
    type Error = Refusal;

    #[inline]
    fn unit_variant(self) -> Result<(), Refusal> {
        if self.has_content { self.decoder.expect("null", &"null") } else { Ok(()) }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Refusal> {
        self.content()?.part(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Refusal> {
        self.content()?.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Result<V::Value, Refusal> {
        self.content()?.deserialize_map(visitor)
    }
}
