use std::{fmt, marker::PhantomData, sync::Arc};

use super::{BuildError, Entry, Toolbox, write::WritePath};
use crate::{
    approval::Approvals,
    schema::Limits,
    tool::{Caller, Definition, Effect, Reads, Tool, Tools, Writes},
};

/// The state of a [`ToolboxBuilder`] that accepts only reads.
#[derive(Debug)]
pub enum NoApprovals {}

/// The state of a [`ToolboxBuilder`] that accepts writes too.
#[derive(Debug)]
pub enum WithApprovals {}

mod sealed {
    pub trait State {}
    impl State for super::NoApprovals {}
    impl State for super::WithApprovals {}
}

/// Whether a builder in this state accepts tools with effect `E`. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "this tool writes, and the toolbox has no approvals",
    label = "a write needs approvals",
    note = "call `.approvals(approvals)` first; `Approvals::in_memory()` and `Approvals::open(..)` give one"
)]
pub trait Permits<E>: sealed::State {}

#[diagnostic::do_not_recommend]
impl Permits<Reads> for NoApprovals {}
#[diagnostic::do_not_recommend]
impl Permits<Reads> for WithApprovals {}
#[diagnostic::do_not_recommend]
impl Permits<Writes> for WithApprovals {}
// Never used. With only one impl, inference would assume `Reads` and report a mismatch, not the message above.
#[diagnostic::do_not_recommend]
impl Permits<std::convert::Infallible> for NoApprovals {}

/// Collects the tools of a [`Toolbox`].
#[must_use]
pub struct ToolboxBuilder<C = (), A = NoApprovals> {
    definitions: Vec<Definition<C>>,
    limits: Limits,
    lenient: bool,
    trace_content: bool,
    write_path: Option<Arc<dyn WritePath<C>>>,
    state: PhantomData<A>,
}

impl<C> ToolboxBuilder<C> {
    pub(super) fn new() -> Self {
        Self {
            definitions: Vec::new(),
            limits: Limits::default(),
            lenient: false,
            trace_content: false,
            write_path: None,
            state: PhantomData,
        }
    }

    /// Gives the toolbox a ledger. From here on it accepts writes.
    pub fn approvals(self, approvals: Approvals) -> ToolboxBuilder<C, WithApprovals>
    where
        C: Caller,
    {
        let Self { definitions, limits, lenient, trace_content, .. } = self;
        ToolboxBuilder {
            definitions,
            limits,
            lenient,
            trace_content,
            write_path: Some(Arc::new(approvals)),
            state: PhantomData,
        }
    }
}

impl<C, A> ToolboxBuilder<C, A> {
    /// Adds a function that has `#[tool]` on it.
    pub fn tool<T: Tool<C>>(mut self) -> Self
    where
        A: Permits<T::Effect>,
    {
        self.definitions.push(T::definition());
        self
    }

    /// Adds the tools of a value with a `#[tools]` block, or a [`DynamicTool`](crate::DynamicTool).
    pub fn tools<T: Tools<C>>(mut self, tools: T) -> Self
    where
        A: Permits<T::Effect>,
    {
        self.definitions.extend(tools.definitions());
        self
    }

    /// Sets the limits of all this builder's tools.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Turns on lenient mode, for models without constrained decoding.
    ///
    /// A few slips are then repaired before the check, and [`Outcome::coercions`](crate::Outcome::coercions) lists
    /// them: a number, boolean or list sent as a string, an enum value in the wrong case, and a nullable field
    /// left out. Hooks, previews and hashes see only the strict form.
    pub fn lenient(self, lenient: bool) -> Self {
        Self { lenient, ..self }
    }

    /// Puts each call's arguments and result on its span. They are left out by default, as they may be private.
    pub fn trace_content(self, trace_content: bool) -> Self {
        Self { trace_content, ..self }
    }

    /// Finishes the toolbox.
    ///
    /// # Errors
    /// Names every tool whose schema cannot be enforced exactly, or whose name is taken.
    pub fn build(self) -> Result<Toolbox<C>, BuildError> {
        let Self { definitions, limits, lenient, trace_content, write_path, .. } = self;
        let entries = definitions.into_iter().map(|Definition { name, contract, handler }| {
            let contract = contract.map_err(|reason| (name.clone(), reason))?;
            let write_path = match (contract.effect(), &write_path) {
                (Effect::Read, _) => None,
                (Effect::Write, Some(path)) => Some(Arc::clone(path)),
                (Effect::Write, None) => {
                    return Err((name, "it writes, so call `.approvals(..)` first".into()));
                }
            };
            Ok(Arc::new(Entry { contract, handler, limits, lenient, trace_content, write_path }))
        });
        Toolbox::checked(entries, write_path.clone())
    }
}

impl<C, A> fmt::Debug for ToolboxBuilder<C, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ToolboxBuilder").field("tools", &self.definitions).finish_non_exhaustive()
    }
}
