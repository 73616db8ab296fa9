//! A type's own "no" to a value that its schema allows.

use std::fmt;

use serde::de::{self, Expected, Unexpected};

use super::trial;
use crate::schema::{
    Problems,
    text::{
        path::{Locator, quoted, visible},
        tokens::Tokens,
    },
};

/// A type's message may quote the value, so it is cut after this many bytes.
const LONGEST_MESSAGE: usize = 300;

/// Boxed, to keep the results of the hot path small.
#[derive(Debug)]
pub(crate) struct Refusal(Box<(String, Option<Place>)>);

/// The position of the value, and the name of the type that was reading it.
type Place = (usize, &'static str);

impl Refusal {
    #[cold]
    pub(super) fn unread(at: usize) -> Self {
        <Self as de::Error>::custom("the tool has no use for this").or_at(at, "")
    }

    #[cold]
    pub(super) fn or_at(mut self, at: usize, reader: &'static str) -> Self {
        self.0.1.get_or_insert((at, reader));
        self
    }

    pub(super) fn place(&self) -> Option<Place> {
        self.0.1
    }

    #[cold]
    pub(crate) fn into_problems(self, text: &str) -> Problems {
        let (message, place) = *self.0;
        let mut tokens = Tokens::new(text, place.map_or(0, |(at, _)| at));
        tokens.peek();
        Problems::one(Locator::new(text).path(tokens.at), visible(&message, LONGEST_MESSAGE, &[]))
    }
}

impl de::Error for Refusal {
    #[cold]
    fn custom<T: fmt::Display>(message: T) -> Self {
        let message = message.to_string();
        trial::record(|trial| trial.errors.push(message.clone()));
        Self(Box::new((message, None)))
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
            given => Self::custom(format_args!("expected {expected}, got {given}")),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.0)
    }
}

impl std::error::Error for Refusal {}
