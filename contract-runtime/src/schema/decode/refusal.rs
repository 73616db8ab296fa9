//! A type's own "no" to a value that its schema allows.

use std::fmt;

use serde::de::{self, Expected, Unexpected};

use super::log::{self, Cause, Objection};
use crate::schema::{
    problems::Problems,
    text::{
        path::{Locator, quoted, visible},
        tokens::Tokens,
    },
};

/// A type's message may quote the value, so it is cut after this many bytes.
const LONGEST_MESSAGE: usize = 300;

/// Boxed, to keep the results of the hot path small.
#[derive(Debug)]
pub(crate) struct Refusal(Box<(Objection, Option<Place>)>);

/// The position of the value, and the name of the type that was reading it.
type Place = (usize, &'static str);

impl Refusal {
    fn new(cause: Cause, message: &dyn fmt::Display) -> Self {
        let objection = Objection { cause, message: message.to_string() };
        log::record(|log| log.errors.push(objection.clone()));
        Self(Box::new((objection, None)))
    }

    pub(crate) fn into_objection(self) -> Objection {
        self.0.0
    }

    #[cold]
    pub(super) fn unread(at: usize) -> Self {
        <Self as de::Error>::custom("the tool has no use for this").or_at(at, "")
    }

    #[cold]
    pub(super) fn or_at(mut self, at: usize, recipient: &'static str) -> Self {
        self.0.1.get_or_insert((at, recipient));
        self
    }

    pub(crate) fn place(&self) -> Option<Place> {
        self.0.1
    }

    #[cold]
    pub(crate) fn into_problems(self, text: &str) -> Problems {
        let (Objection { message, .. }, place) = *self.0;
        let mut tokens = Tokens::new(text, place.map_or(0, |(at, _)| at));
        tokens.peek();
        Problems::one(Locator::new(text).path(tokens.at), visible(&message, LONGEST_MESSAGE, &[]))
    }
}

/// An error that has a cause keeps the words that serde gives it.
impl de::Error for Refusal {
    #[cold]
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(Cause::Other, &message)
    }

    #[cold]
    fn missing_field(field: &'static str) -> Self {
        Self::new(Cause::MissingField(field), &de::value::Error::missing_field(field))
    }

    #[cold]
    fn unknown_field(field: &str, known: &'static [&'static str]) -> Self {
        Self::new(Cause::UnknownField(field.into()), &de::value::Error::unknown_field(field, known))
    }

    #[cold]
    fn unknown_variant(variant: &str, known: &'static [&'static str]) -> Self {
        Self::new(Cause::UnknownVariant(variant.into()), &de::value::Error::unknown_variant(variant, known))
    }

    #[cold]
    fn invalid_type(given: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::invalid_value(given, expected)
    }

    #[cold]
    fn invalid_value(given: Unexpected<'_>, expected: &dyn Expected) -> Self {
        match given {
            Unexpected::Str(given) => {
                Self::custom(format_args!("expected {expected}, got {}", quoted(given)))
            }
            Unexpected::Map => {
                Self::new(Cause::UnwantedObject, &format_args!("expected {expected}, got map"))
            }
            given => Self::custom(format_args!("expected {expected}, got {given}")),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.0.message)
    }
}

impl std::error::Error for Refusal {}
