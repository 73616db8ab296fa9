//! A tool with its types erased: the one shape that the gates know.

use std::pin::Pin;

use super::{Approved, Contract, Invocation, Need, Output, Spend, ToolError};
use crate::schema::{Arguments, Limits, Problems};

/// A future that can cross threads, with its type erased.
pub type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// A hook's answer, or `None` if the tool does not have that hook.
pub(crate) type Hook<'a, T> = Option<BoxFuture<'a, Result<T, ToolError>>>;

/// What the server knows about one call.
pub(crate) struct Scope<'a, C> {
    pub(crate) context: &'a C,
    pub(crate) invocation: &'a Invocation,
    pub(crate) contract: &'a Contract,
    pub(crate) limits: &'a Limits,
}

impl<C> Clone for Scope<'_, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for Scope<'_, C> {}

/// How a tool's body ended.
pub(crate) enum Finish {
    Done(Output),
    Failed(ToolError),
    /// It succeeded, but its result broke the output schema or a limit.
    BadOutput(Problems),
}

impl Finish {
    #[inline]
    pub(crate) fn checked(output: Result<Output, Problems>) -> Self {
        output.map_or_else(Self::BadOutput, Self::Done)
    }
}

pub(crate) trait Handler<C>: Send + Sync {
    /// Checks and decodes the arguments. No hook or body runs.
    fn bind<'a>(
        &'a self,
        arguments: Arguments<'_>,
        contract: &Contract,
        limits: &Limits,
    ) -> Result<Box<dyn Bound<'a, C> + 'a>, Problems>;

    /// Decodes the arguments straight into the body's future, which saves an allocation.
    /// `None` means that the tool has hooks, and must go through [`Self::bind`].
    fn start_unhooked<'a>(
        &'a self,
        _arguments: &str,
        _scope: Scope<'a, C>,
    ) -> Option<Result<BoxFuture<'a, Finish>, Problems>> {
        None
    }
}

/// A tool with its arguments. Hooks borrow them, through `&mut` so that they need not be `Sync`.
pub(crate) trait Bound<'a, C>: Send {
    fn authorize<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, bool>;
    fn validate<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, ()>;
    fn preview<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, String>;
    fn target<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, String>;
    fn approval<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, Need>;
    fn quota<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, Option<Spend>>;
    fn how_to_check<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, String>;

    /// Runs the body and the output gate. A write is always given `approved`, and a read never.
    fn run(self: Box<Self>, scope: Scope<'a, C>, approved: Option<&'a Approved>) -> BoxFuture<'a, Finish>;
}
