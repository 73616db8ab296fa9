use std::sync::Arc;

use super::hooks::Hooks;
use crate::{
    schema::{Coercion, Limits},
    tool::{
        Call, Contract, Effect, Invocation,
        handler::{Handler, Scope},
    },
};

/// A tool in a toolbox. It carries its builder's settings, so that merging or narrowing never changes them.
pub(super) struct Entry<C> {
    pub(super) contract: Contract,
    pub(super) handler: Box<dyn Handler<C>>,
    pub(super) limits: Limits,
    pub(super) lenient: bool,
    pub(super) trace_content: bool,
    pub(super) hooks: Arc<Hooks<C>>,
}

impl<C> Entry<C> {
    pub(super) fn scope<'a>(&'a self, context: &'a C, invocation: &'a Invocation) -> Scope<'a, C> {
        Scope { context, invocation, contract: &self.contract, limits: &self.limits }
    }

    pub(super) fn writes(&self) -> bool {
        self.contract.effect() == Effect::Write
    }

    /// Whether it is a read with nothing to do before its gates or after them.
    #[inline]
    pub(super) fn is_bare_read(&self) -> bool {
        !self.writes() && !self.lenient && self.hooks.observers.is_empty()
    }

    /// The call in strict form, if lenient mode is on and has something to repair.
    pub(super) fn repair(&self, call: &Call) -> Option<(Call, Vec<Coercion>)> {
        if !self.lenient {
            return None;
        }
        let (arguments, coercions) = self.contract.input_schema().coerce(call.arguments(), &self.limits)?;
        Some((Call::new(call.id(), call.name(), arguments), coercions))
    }
}
