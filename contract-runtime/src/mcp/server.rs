use std::{
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use rmcp::model::{Implementation, ServerCapabilities, ServerConfig, Tool};

use super::{
    form::Form,
    listing::{Era, Listing},
};
use crate::{Approver, Caller, Contract, Proposal, Toolbox};

const DEFAULT_MESSAGE_BYTES: usize = 4 << 20;

type Filter<C> = dyn Fn(&C, &Contract) -> bool + Send + Sync;
type Hint = dyn Fn(&Proposal) -> String + Send + Sync;

/// An MCP server for a toolbox. Every call passes the toolbox's gates.
///
/// A write is answered with an error that says that it has not run. Once a person has approved it, the same call
/// runs it. No token goes to a client.
///
/// ```no_run
/// use contract_runtime::{Toolbox, mcp::Server, tool};
///
/// /// Add two numbers.
/// #[tool(read)]
/// async fn add(a: i32, b: i32) -> i64 {
///     i64::from(a) + i64::from(b)
/// }
///
/// #[tokio::main]
/// async fn main() -> Result<(), Box<dyn std::error::Error>> {
///     let toolbox = Toolbox::builder().tool::<add>().build()?;
///     Ok(Server::new("calculator", "1.0.0", toolbox).serve_stdio(()).await?)
/// }
/// ```
#[must_use]
pub struct Server<C = ()> {
    pub(super) toolbox: Toolbox<C>,
    pub(super) info: ServerConfig,
    pub(super) form: Option<Form<C>>,
    pub(super) message_bytes: usize,
    listing: Arc<Listing>,
    filter: Option<Arc<Filter<C>>>,
    hint: Option<Arc<Hint>>,
}

impl<C> Server<C> {
    /// A server that gives clients this name and version.
    pub fn new(name: impl Into<String>, version: impl Into<String>, toolbox: Toolbox<C>) -> Self {
        let info = ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(name, version));
        let listing = Arc::new(Listing::new(toolbox.contracts()));
        Self {
            toolbox,
            info,
            form: None,
            message_bytes: DEFAULT_MESSAGE_BYTES,
            listing,
            filter: None,
            hint: None,
        }
    }

    /// Sets a name for people.
    pub fn with_title(mut self, title: impl Into<String>) -> Self {
        self.info.server_info.title = Some(title.into());
        self
    }

    /// Sets advice on using the tools, which a host may give to its model.
    pub fn with_instructions(mut self, instructions: impl Into<String>) -> Self {
        self.info.instructions = Some(instructions.into());
        self
    }

    /// Says where a proposal can be approved. The model is given the text, so it must hold no secret.
    ///
    /// ```
    /// # use contract_runtime::{Toolbox, mcp::Server};
    /// # let server = Server::new("shop", "1.0.0", Toolbox::<()>::builder().build().unwrap());
    /// let server = server.with_approval_hint(|proposal| {
    ///     format!("A manager can approve it at https://shop.example/approvals/{}", proposal.id())
    /// });
    /// ```
    pub fn with_approval_hint(self, hint: impl Fn(&Proposal) -> String + Send + Sync + 'static) -> Self {
        Self { hint: Some(Arc::new(hint)), ..self }
    }

    /// Lets the client's own confirmation form count as the caller's approval. The ledger's policies still apply.
    ///
    /// Use it only with hosts that you trust to ask a person: the server cannot tell who answered. A client without
    /// forms is treated as by default. `approver` must belong to the toolbox's approvals.
    pub fn with_form_approval(self, approver: Approver) -> Self
    where
        C: Caller,
    {
        Self { form: Some(Form::new(approver)), ..self }
    }

    /// Gives each caller only the tools that `keep` accepts. To that caller the others do not exist.
    pub fn with_tool_filter(self, keep: impl Fn(&C, &Contract) -> bool + Send + Sync + 'static) -> Self {
        Self { filter: Some(Arc::new(keep)), ..self }
    }

    /// Sets the largest message from a client: a line on stdio, or a body on HTTP. The default is 4 MiB.
    pub fn with_message_bytes(self, message_bytes: usize) -> Self {
        Self { message_bytes: message_bytes.max(1), ..self }
    }

    pub(super) fn offers(&self, context: &C, tool: &Contract) -> bool {
        self.filter
            .as_ref()
            .is_none_or(|keep| caught("the tool filter", || keep(context, tool)) == Some(true))
    }

    pub(super) fn tools(&self, era: Era) -> impl Iterator<Item = (&Contract, &Tool)> {
        self.toolbox.contracts().zip(self.listing.tools(era))
    }

    pub(super) fn tools_for(&self, context: &C, era: Era) -> Vec<Tool> {
        let offered = self.tools(era).filter(|(contract, _)| self.offers(context, contract));
        offered.map(|(_, tool)| tool.clone()).collect()
    }

    pub(super) fn hint_for(&self, proposal: &Proposal) -> String {
        let own = self.hint.as_ref().and_then(|hint| caught("the approval hint", || hint(proposal)));
        own.unwrap_or_else(|| {
            format!(
                "It can be approved in the application behind this server, as proposal {}.",
                proposal.id()
            )
        })
    }
}

/// Runs the application's code. rmcp would leave a request unanswered if its handler panicked.
pub(super) fn caught<T>(what: &str, code: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(code)).inspect_err(|_| tracing::error!("{what} panicked")).ok()
}

impl<C> Clone for Server<C> {
    fn clone(&self) -> Self {
        Self {
            toolbox: self.toolbox.clone(),
            info: self.info.clone(),
            form: self.form.clone(),
            message_bytes: self.message_bytes,
            listing: Arc::clone(&self.listing),
            filter: self.filter.clone(),
            hint: self.hint.clone(),
        }
    }
}

impl<C> fmt::Debug for Server<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("name", &self.info.server_info.name)
            .field("toolbox", &self.toolbox)
            .field("form_approval", &self.form.is_some())
            .finish_non_exhaustive()
    }
}
