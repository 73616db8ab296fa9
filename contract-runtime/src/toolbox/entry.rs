use std::sync::Arc;

use super::write::WritePath;
use crate::{
    schema::{Coercion, Limits},
    tool::{
        Contract, Invocation,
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
    /// Set for every write, and for no read.
    pub(super) write_path: Option<Arc<dyn WritePath<C>>>,
}

impl<C> Entry<C> {
    pub(super) fn scope<'a>(&'a self, context: &'a C, invocation: &'a Invocation) -> Scope<'a, C> {
        Scope { context, invocation, contract: &self.contract, limits: &self.limits }
    }

    pub(super) fn is_strict_read(&self) -> bool {
        self.write_path.is_none() && !self.lenient
    }

    /// The arguments in strict form, if lenient mode is on and has something to repair.
    pub(super) fn coerce(&self, arguments: &str) -> Option<(String, Vec<Coercion>)> {
        self.lenient.then(|| self.contract.input_schema().coerce(arguments, &self.limits)).flatten()
    }
}
