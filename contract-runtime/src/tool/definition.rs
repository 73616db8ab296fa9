use std::fmt;

use super::{
    contract::{Contract, Declaration, Defect},
    handler::Handler,
};
use crate::schema::{InputSchema, OutputSchema, SchemaError};

/// A function with `#[tool]` on it, for a toolbox whose context is `C`. Only the macro implements this.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tool",
    note = "put `#[tool(read)]` or `#[tool(write)]` on an async function, and name that function here"
)]
pub trait Tool<C> {
    /// [`Reads`] or [`Writes`].
    type Effect;

    #[doc(hidden)]
    fn definition() -> Definition<C>;
}

/// A value that holds tools: a type with a `#[tools]` block, or a [`DynamicTool`](super::DynamicTool).
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no tools",
    note = "put `#[tools]` on an `impl` block of `{Self}`; a function is registered with `.tool::<name>()`"
)]
pub trait Tools<C> {
    /// [`Writes`] if any of them writes, else [`Reads`].
    type Effect;

    #[doc(hidden)]
    fn definitions(self) -> Vec<Definition<C>>;
}

/// Marks tools that only read.
#[derive(Debug)]
pub enum Reads {}

/// Marks tools that write, and so need a toolbox with approvals.
#[derive(Debug)]
pub enum Writes {}

/// A tool on its way into a toolbox.
pub struct Definition<C> {
    pub(crate) name: String,
    /// An error waits here, so that `build()` can report every tool's at once.
    pub(crate) contract: Result<Contract, Defect>,
    pub(crate) handler: Box<dyn Handler<C>>,
}

impl<C> Definition<C> {
    pub(crate) fn new(
        declared: Declaration,
        input: Result<InputSchema, SchemaError>,
        output: Result<Option<OutputSchema>, SchemaError>,
        handler: Box<dyn Handler<C>>,
    ) -> Self {
        Self { name: declared.name.clone(), contract: Contract::new(declared, input, output), handler }
    }
}

impl<C> fmt::Debug for Definition<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Definition").field("name", &self.name).finish_non_exhaustive()
    }
}
