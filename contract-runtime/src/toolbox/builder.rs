use std::{error::Error, fmt, marker::PhantomData, sync::Arc};

use super::{
    entry::Entry,
    error::BuildError,
    hooks::{GuardedCall, Hooks, ObservedCall},
    tools::Toolbox,
    write::WritePath,
};
use crate::{
    approval::Approvals,
    schema::Limits,
    tool::{Caller, Definition, Effect, Reads, Tool, ToolError, Tools, Writes, handler::BoxFuture},
};

const RULES_NEED_QUOTAS: &str = "it has an `approval` or `quota` hook, and this ledger cannot keep rules; \
                                 use a built-in ledger, or implement `Ledger::quotas`";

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
    hooks: Hooks<C>,
    write_path: Option<Arc<dyn WritePath<C>>>,
    state: PhantomData<A>,
}

impl<C> Toolbox<C> {
    /// Starts a toolbox with no tools.
    pub fn builder() -> ToolboxBuilder<C> {
        ToolboxBuilder {
            definitions: Vec::new(),
            limits: Limits::default(),
            lenient: false,
            trace_content: false,
            hooks: Hooks::new(),
            write_path: None,
            state: PhantomData,
        }
    }
}

impl<C> ToolboxBuilder<C> {
    /// Gives the toolbox a ledger. From here on it accepts writes.
    pub fn approvals(self, approvals: Approvals) -> ToolboxBuilder<C, WithApprovals>
    where
        C: Caller,
    {
        let Self { definitions, limits, lenient, trace_content, hooks, .. } = self;
        ToolboxBuilder {
            definitions,
            limits,
            lenient,
            trace_content,
            hooks,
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

    /// Adds a check that runs once for each call of this builder's tools, after the schema and before `authorize`.
    ///
    /// [`ToolError::new`] makes the call `rejected` in those words, which should say whether to try again. Any other
    /// error makes it `unavailable`. A guard is asked again before an approved write starts, and refusing then spends
    /// nothing. It is not asked when a call is only given the recorded outcome of an earlier run.
    ///
    /// ```
    /// use std::sync::atomic::{AtomicU32, Ordering};
    ///
    /// use contract_runtime::{ToolError, Toolbox};
    ///
    /// let toolbox = Toolbox::<AtomicU32>::builder()
    ///     .guard(|call| {
    ///         Box::pin(async move {
    ///             match call.context().fetch_add(1, Ordering::Relaxed) {
    ///                 ..100 => Ok(()),
    ///                 _ => Err(ToolError::new("too many calls. Try again in a minute.")),
    ///             }
    ///         })
    ///     })
    ///     .build()?;
    /// # Ok::<(), contract_runtime::BuildError>(())
    /// ```
    pub fn guard(
        mut self,
        guard: impl for<'a> Fn(GuardedCall<'a, C>) -> BoxFuture<'a, Result<(), ToolError>> + Send + Sync + 'static,
    ) -> Self {
        self.hooks.guards.push(Box::new(guard));
        self
    }

    /// Adds a function that sees each outcome of this builder's tools, and of calls that name no tool.
    ///
    /// It runs before the caller is answered, so it must not block. A panic in it is logged and changes nothing.
    pub fn observe(mut self, observer: impl Fn(&ObservedCall<'_, C>) + Send + Sync + 'static) -> Self {
        self.hooks.observers.push(Box::new(observer));
        self
    }

    /// Turns errors of type `E` into shown or `not_applied` ones, for the bodies, `validate` hooks and guards of this
    /// builder's tools. `None` leaves an error hidden.
    ///
    /// `E` is found anywhere in an error's chain of sources; for anyhow, see [`ToolError::from_anyhow`]. Map to
    /// `not_applied` only an error that no tool returns after it has changed something.
    ///
    /// ```
    /// use std::io::{Error, ErrorKind};
    ///
    /// use contract_runtime::{ToolError, Toolbox};
    ///
    /// let toolbox = Toolbox::<()>::builder()
    ///     .map_error(|error: &Error| match error.kind() {
    ///         ErrorKind::NotFound => Some(ToolError::not_applied("there is no such file.")),
    ///         _ => None,
    ///     })
    ///     .build()?;
    /// # Ok::<(), contract_runtime::BuildError>(())
    /// ```
    pub fn map_error<E: Error + 'static>(
        mut self,
        mapping: impl Fn(&E) -> Option<ToolError> + Send + Sync + 'static,
    ) -> Self {
        self.hooks.mappings.push(Box::new(move |cause| mapping(cause.downcast_ref()?)));
        self
    }

    /// Finishes the toolbox.
    ///
    /// # Errors
    /// Names every tool whose schema cannot be enforced exactly, whose name is taken, or whose rules the ledger
    /// cannot keep.
    pub fn build(self) -> Result<Toolbox<C>, BuildError> {
        let Self { definitions, limits, lenient, trace_content, hooks, write_path, .. } = self;
        let (hooks, mut entries) = (Arc::new(hooks), Vec::new());
        for Definition { name, contract, handler } in definitions {
            let contract = contract.and_then(|contract| match &write_path {
                None if contract.effect() == Effect::Write => {
                    Err("it writes, so call `.approvals(..)` first".into())
                }
                Some(path) if contract.has_rules() && !path.approvals().keeps_quotas() => {
                    Err(RULES_NEED_QUOTAS.into())
                }
                _ => Ok(contract),
            });
            entries.push(match contract {
                Ok(contract) => Ok(Arc::new(Entry {
                    contract: contract.joining_toolbox(lenient),
                    handler,
                    limits,
                    lenient,
                    trace_content,
                    hooks: Arc::clone(&hooks),
                })),
                Err(reason) => Err((name, reason)),
            });
        }
        Toolbox::checked(entries, Vec::from_iter(write_path), vec![hooks])
    }
}

impl<C, A> fmt::Debug for ToolboxBuilder<C, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ToolboxBuilder").field("tools", &self.definitions).finish_non_exhaustive()
    }
}
