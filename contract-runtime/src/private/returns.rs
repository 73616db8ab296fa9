//! Tells a `Result` from a bare value.
//!
//! No trait can: a `Result` is itself `Serialize`, so its `Err` would go out as a success. Method lookup can, as it
//! tries [`Probe`] before the [`Bare`] that it derefs to. The bounds sit on the methods, where lookup ignores
//! them, so a `Result` with an unusable error is a compile error and never falls through.

#![expect(clippy::unused_self, reason = "`self` is there for method lookup")]

use std::{any::type_name, marker::PhantomData, ops::Deref};

use crate::{
    schema::{Limits, OutputSchema, SchemaError},
    tool::{Contract, IntoOutput, ToolError, handler::Finish},
};

pub(super) type SchemaFn = fn() -> Result<Option<OutputSchema>, SchemaError>;

/// The schema and the output gate of a function that returns `R`.
pub struct Returns<R> {
    pub(super) schema: SchemaFn,
    pub(super) finish: fn(R, &Contract, &Limits) -> Finish,
}

impl<R> Clone for Returns<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Returns<R> {}

/// Tried first, since `Into<ToolError>` would hide the type of anyhow's outermost error from a mapping.
pub struct AnyhowProbe<R>(Probe<R>);

pub struct Probe<R>(Bare<R>);

pub struct Bare<R>(PhantomData<R>);

pub fn probe<R>() -> AnyhowProbe<R> {
    AnyhowProbe(Probe(Bare(PhantomData)))
}

impl<R> Deref for AnyhowProbe<R> {
    type Target = Probe<R>;

    fn deref(&self) -> &Probe<R> {
        &self.0
    }
}

impl<R> Deref for Probe<R> {
    type Target = Bare<R>;

    fn deref(&self) -> &Bare<R> {
        &self.0
    }
}

impl<T> AnyhowProbe<anyhow::Result<T>> {
    pub fn returns(&self) -> Returns<anyhow::Result<T>>
    where
        T: IntoOutput,
    {
        Returns {
            schema: schema::<T>,
            finish: |result, contract, limits| match result {
                Ok(value) => finish(value, contract, limits),
                Err(error) => Finish::Failed(ToolError::from_anyhow(error)),
            },
        }
    }
}

impl<T, E> Probe<Result<T, E>> {
    pub fn returns(&self) -> Returns<Result<T, E>>
    where
        T: IntoOutput,
        E: Failure,
    {
        Returns {
            schema: schema::<T>,
            finish: |result, contract, limits| match result {
                Ok(value) => finish(value, contract, limits),
                Err(error) => Finish::Failed(error.into()),
            },
        }
    }
}

impl<T> Bare<T> {
    pub fn returns(&self) -> Returns<T>
    where
        T: IntoOutput,
    {
        Returns { schema: schema::<T>, finish }
    }
}

#[diagnostic::on_unimplemented(
    message = "a tool cannot fail with `{Self}`",
    label = "the error must convert into `ToolError`",
    note = "implement `std::error::Error` for `{Self}`, which hides it from the model, or return `ToolError`"
)]
pub trait Failure: Into<ToolError> {}

#[diagnostic::do_not_recommend]
impl<E: Into<ToolError>> Failure for E {}

/// Refuses a `Result` that the probe could not see: one inside another, or behind a type parameter.
fn schema<T: IntoOutput>() -> Result<Option<OutputSchema>, SchemaError> {
    let constructor = |name: &'static str| name.split('<').next();
    if constructor(type_name::<T>()) == constructor(type_name::<Result<(), ()>>()) {
        let reason = "a successful value is itself a `Result`, so its `Err` would go out as a success; \
                      return one `Result<T, E>`, written out in the signature";
        return Err(SchemaError::new("", reason));
    }
    T::schema()
}

#[inline]
fn finish<T: IntoOutput>(value: T, contract: &Contract, limits: &Limits) -> Finish {
    Finish::checked(value.into_output(contract.output_schema(), limits))
}
