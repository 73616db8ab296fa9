//! The text that is being written, and its limits.

use std::fmt;

use serde::ser;

use crate::schema::{
    explain,
    limits::Limits,
    problems::Problems,
    text::{path::Locator, scan::is_plain, string::push_quoted},
};

pub(crate) struct Encoder {
    pub(super) out: String,
    max_bytes: usize,
    /// How many more containers may open.
    levels: usize,
    /// Whether the next string is JSON text already.
    pub(super) is_verbatim: bool,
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
    pub(crate) fn new(limits: &Limits) -> Self {
        let (max_bytes, levels) = (limits.output_bytes(), limits.depth());
        Self { out: String::with_capacity(128), max_bytes, levels, is_verbatim: false }
    }

    /// The text, if writing it went well.
    #[inline]
    pub(crate) fn text(&self, written: Result<(), Failure>, limits: &Limits) -> Result<&str, Problems> {
        match written.and_then(|()| self.has_space_for(0)) {
            Ok(()) => Ok(&self.out),
            Err(failure) => Err(self.problems(failure, limits)),
        }
    }

    #[inline]
    pub(crate) fn into_text(self) -> String {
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
    pub(super) fn has_space_for(&self, bytes: usize) -> Result<(), Failure> {
        if self.out.len() + bytes > self.max_bytes { Err(Failure::TooLong) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn put(&mut self, text: &str) -> Result<(), Failure> {
        self.has_space_for(text.len())?;
        self.out.push_str(text);
        Ok(())
    }

    #[inline]
    pub(super) fn open(&mut self, bracket: char) -> Result<(), Failure> {
        self.levels = self.levels.checked_sub(1).ok_or(Failure::TooDeep)?;
        self.out.push(bracket);
        Ok(())
    }

    #[inline]
    pub(super) fn close(&mut self, bracket: char) {
        self.levels += 1;
        self.out.push(bracket);
    }

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "as for `Compound::field`")]
    pub(super) fn key(&mut self, key: &str) {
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
    pub(super) fn open_variant(&mut self, name: &str) -> Result<(), Failure> {
        self.open('{')?;
        self.key(name);
        Ok(())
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
