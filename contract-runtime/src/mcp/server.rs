use std::{fmt, sync::Arc, time::Duration};

use rmcp::model::{Implementation, ServerCapabilities, ServerConfig, Tool};
use tokio::sync::watch;

use super::{
    caught::caught,
    form::Form,
    listing::Era,
    offer::{Offer, Replacer},
};
use crate::{
    approval::Approver,
    tool::{Caller, Contract, Proposal},
    toolbox::Toolbox,
};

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
    pub(super) current: watch::Receiver<Arc<Offer<C>>>,
    pub(super) info: ServerConfig,
    pub(super) form: Option<Form<C>>,
    pub(super) message_bytes: usize,
    pub(super) wait: Option<Duration>,
    filter: Option<Arc<Filter<C>>>,
    hint: Option<Arc<Hint>>,
    url: Option<Arc<Hint>>,
}

impl<C> Server<C> {
    /// A server that gives clients this name and version.
    pub fn new(name: impl Into<String>, version: impl Into<String>, toolbox: Toolbox<C>) -> Self {
        let info = ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(name, version));
        Self {
            current: watch::channel(Offer::new(toolbox)).1,
            info,
            form: None,
            message_bytes: DEFAULT_MESSAGE_BYTES,
            wait: None,
            filter: None,
            hint: None,
            url: None,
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

    /// Gives the address of a proposal's page in an inbox. A host that can open a URL offers it to its user, if one
    /// person's approval is enough. It is also the default [hint](Self::with_approval_hint).
    ///
    /// The model is given it, so the page must ask its visitor to sign in.
    pub fn with_approval_url(self, url: impl Fn(&Proposal) -> String + Send + Sync + 'static) -> Self {
        Self { url: Some(Arc::new(url)), ..self }
    }

    /// Keeps the call of a write open for up to `limit`, with progress every two seconds, and runs it as soon as it is
    /// approved. After that time it is answered as it would have been at once.
    ///
    /// Many hosts give up after 60 seconds. A call that repeats a success is answered at once, with that result.
    pub fn with_wait(self, limit: Duration) -> Self {
        Self { wait: Some(limit).filter(|limit| !limit.is_zero()), ..self }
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

    /// Also gives a way to replace the toolbox while the server runs. Clients are told that its list can change.
    pub fn replaceable(mut self) -> (Self, Replacer<C>) {
        self.info.capabilities.tools.get_or_insert_default().list_changed = Some(true);
        let (replacer, current) = watch::channel(self.offer());
        (Self { current, ..self }, Replacer(replacer))
    }

    pub(super) fn offers(&self, context: &C, tool: &Contract) -> bool {
        self.filter
            .as_ref()
            .is_none_or(|keep| caught("the tool filter", || keep(context, tool)) == Some(true))
    }

    pub(super) fn offer(&self) -> Arc<Offer<C>> {
        Arc::clone(&self.current.borrow())
    }

    pub(super) fn tools_for(&self, context: &C, era: Era) -> Vec<Tool> {
        let offer = self.offer();
        let offered = offer.tools(era).filter(|(contract, _)| self.offers(context, contract));
        offered.map(|(_, tool)| tool.clone()).collect()
    }

    pub(super) fn is_replaceable(&self) -> bool {
        self.info.capabilities.tools.as_ref().is_some_and(|tools| tools.list_changed == Some(true))
    }

    pub(super) fn url_for(&self, proposal: &Proposal) -> Option<String> {
        let url = self.url.as_ref()?;
        caught("the approval URL", || url(proposal))
    }

    pub(super) fn hint_for(&self, proposal: &Proposal) -> String {
        let own = self.hint.as_ref().and_then(|hint| caught("the approval hint", || hint(proposal)));
        let with_url = || Some(format!("It can be approved at {}", self.url_for(proposal)?));
        own.or_else(with_url).unwrap_or_else(|| {
            format!(
                "It can be approved in the application behind this server, as proposal {}.",
                proposal.id()
            )
        })
    }
}

impl<C> Clone for Server<C> {
    fn clone(&self) -> Self {
        Self {
            current: self.current.clone(),
            info: self.info.clone(),
            form: self.form.clone(),
            message_bytes: self.message_bytes,
            wait: self.wait,
            filter: self.filter.clone(),
            hint: self.hint.clone(),
            url: self.url.clone(),
        }
    }
}

impl<C> fmt::Debug for Server<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("name", &self.info.server_info.name)
            .field("toolbox", &self.offer().toolbox)
            .field("form_approval", &self.form.is_some())
            .finish_non_exhaustive()
    }
}
