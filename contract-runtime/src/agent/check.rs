//! What an application's checks of an answer look like, and how they say no.

use std::fmt;

use crate::tool::{Gate, ToolError};

/// An `async fn` or an async closure that takes the context and an answer, and whose future is `Send`.
///
/// It is implemented for all of them. A closure may not borrow from what it captures: put that in the context.
pub trait Check<'a, C: 'a, T: 'a, R>: Fn(&'a C, &'a T) -> <Self as Check<'a, C, T, R>>::Future {
    /// What calling it gives.
    type Future: Future<Output = R> + Send + 'a;
}

impl<'a, C: 'a, T: 'a, R, F, Fut> Check<'a, C, T, R> for F
where
    F: Fn(&'a C, &'a T) -> Fut,
    Fut: Future<Output = R> + Send + 'a,
{
    type Future = Fut;
}

/// What is wrong with an answer, which decides whether the model may try again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Flaw {
    /// It is malformed or outside the schema. The model may repair it.
    Schema,
    /// It fits the schema and is wrong. The model may repair it, unless it made this mistake before.
    Mistake,
    /// The input lacks what a right answer needs. Asking again would only invite a guess.
    MissingData,
    /// Something that the user named does not exist or cannot be used. Asking again would only invite a swap.
    BadResource,
}

impl Flaw {
    pub(super) fn gate(self) -> Gate {
        if self == Self::Schema { Gate::Schema } else { Gate::Semantic }
    }
}

/// Why [`Answer::validate`](super::Answer::validate) refuses an answer, or cannot judge it.
///
/// `?` on a shown [`ToolError`] is a [`bad_resource`](Self::bad_resource), so that a tool's `validate` function
/// serves here too. `?` on any other error is logged, and the run is [`Unavailable`](super::End::Unavailable).
#[derive(Debug)]
pub struct Rejection(pub(super) Result<(Flaw, String), ToolError>);

impl Rejection {
    /// The model got it wrong. It is shown `text`, and may try again.
    ///
    /// `text` may quote an outsider, so the conversation is then no longer
    /// [trusted](crate::provider::Conversation::is_trusted).
    pub fn mistake(text: impl fmt::Display) -> Self {
        Self(Ok((Flaw::Mistake, text.to_string())))
    }

    /// The input lacks what a right answer needs. The model is not asked again.
    pub fn missing_data(text: impl fmt::Display) -> Self {
        Self(Ok((Flaw::MissingData, text.to_string())))
    }

    /// Something that the user named does not exist or cannot be used. The model is not asked again.
    pub fn bad_resource(text: impl fmt::Display) -> Self {
        Self(Ok((Flaw::BadResource, text.to_string())))
    }
}

impl<E: Into<ToolError>> From<E> for Rejection {
    fn from(error: E) -> Self {
        let error = error.into();
        match error.shown() {
            Some(text) => Self::bad_resource(text),
            None => Self(Err(error)),
        }
    }
}
