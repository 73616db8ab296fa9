//! A server's tool as a [`DynamicTool`].
//!
//! 1. Before `validate`, the server's definition is compared with the pin. For a write the server is asked anew, when it
//!    is proposed and again once it is claimed. A difference makes its approval stale; a server that is down spends
//!    nothing.
//! 2. The body takes a connection that has listed the pinned definition. Until then nothing has been sent.
//! 3. It sends the call once. From here on, only the server's own answer can say that nothing happened.

use std::{sync::Arc, time::Duration};

use rmcp::model::CallToolRequestParams;
use serde_json::Value;

use super::{
    connection::Connection,
    definition::Definition,
    error::RemoteError,
    pins::Pins,
    remote::Remote,
    result::{self, Success},
};
use crate::tool::{DynamicCall, DynamicTool, Effect, Invocation, ToolError, Writes, visible};

const WITHHELD: &str =
    "its server has changed this tool, so it is withheld until a person accepts the change.";

/// One of a server's tools, which has yet to be declared a [read](Self::read) or a [write](Self::write).
///
/// Either gives an [adapted](DynamicTool::adapt) tool, to which hooks and rules can be added. Progress and
/// `traceparent` pass through. Its results are untrusted. They keep their structured content, text and images, and are
/// checked against the output schema and the limits; a sound or a binary file is only named.
///
/// Its version is `SERVER/TOOL/HASH`, where the hash covers the pinned definition and the endpoint's
/// [identity](super::Endpoint::with_identity). Do not set another, or approvals would outlast a change of either.
#[derive(Debug)]
#[must_use]
pub struct RemoteTool {
    remote: Remote,
    pinned: Definition,
    name: String,
    errors_change_nothing: bool,
}

impl Remote {
    /// The tool `name`, built from its pin. This does not ask the server, so it works while the server is down.
    ///
    /// # Errors
    /// When the tool has no pin, or the server's [last listing](Self::last_listing) differs from the pin. The error
    /// shows the difference.
    pub fn tool(&self, pins: &Pins, name: &str) -> Result<RemoteTool, RemoteError> {
        let withheld = |why: &str| {
            RemoteError(format!(
                "the tool `{}` of `{}` is withheld: {why}",
                visible(name),
                visible(self.name())
            ))
        };
        let pinned = pins.get(self.name(), name).ok_or_else(|| withheld("it has no pin"))?;
        if let Some(difference) = self.last_listing().and_then(|listing| listing.difference(pinned)) {
            return Err(withheld(&format!("it differs from its pin\n{difference}")));
        }
        let (remote, pinned) = (self.clone(), pinned.clone());
        Ok(RemoteTool { remote, pinned, name: name.to_owned(), errors_change_nothing: false })
    }
}

impl RemoteTool {
    /// Sets the name that the model calls, for one that clashes or that a provider would refuse.
    ///
    /// The ledger knows a tool by this name. Reconcile its uncertain writes before you change it, since they fence
    /// nothing under a new name.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Promises that the tool has changed nothing when it answers with `isError` or refuses its parameters.
    ///
    /// Such a write is then `not_applied`. By default it is `uncertain`, and fences its target.
    pub fn errors_change_nothing(self) -> Self {
        Self { errors_change_nothing: true, ..self }
    }

    /// Declares that it changes nothing, so that it runs unasked. The server's own hints play no part.
    pub fn read<C: Sync + 'static>(self) -> DynamicTool<C> {
        let (age, tool) = (self.remote.listing_lifetime(), Arc::new(self));
        let sender = Arc::clone(&tool);
        let read = DynamicTool::read(&tool.name, tool.description(), tool.input_schema(), move |call| {
            let (tool, arguments, invocation) = (Arc::clone(&sender), call.arguments(), call.invocation());
            Box::pin(async move { tool.send(arguments, Effect::Read, invocation).await })
        });
        tool.describe(read, age)
    }

    /// Declares that it needs approval. Each approved call is sent at most once, and a lost answer leaves it `uncertain`.
    ///
    /// A call that has been sent is never cancelled on the server, even after its timeout, since that could leave it
    /// half done. Give the tool a [`target`](DynamicTool::target), or one uncertain write fences all of the caller's
    /// writes with this tool.
    pub fn write<C: Sync + 'static>(self) -> DynamicTool<C, Writes> {
        let tool = Arc::new(self);
        let sender = Arc::clone(&tool);
        let write =
            DynamicTool::write(&tool.name, tool.description(), tool.input_schema(), move |call, _| {
                let (tool, arguments, invocation) =
                    (Arc::clone(&sender), call.arguments(), call.invocation());
                Box::pin(async move { tool.send(arguments, Effect::Write, invocation).await })
            });
        let advice = format!(
            "It was sent to the server `{}` at most once. Look there, or use one of its reads, for its effect.",
            tool.remote.name()
        );
        tool.describe(write, Duration::ZERO)
            .how_to_check(move |_| Box::pin(std::future::ready(Ok(advice.clone()))))
    }

    /// `age` is how old a listing may be that a call relies on.
    fn describe<C: Sync + 'static, E>(
        self: Arc<Self>,
        mut tool: DynamicTool<C, E>,
        age: Duration,
    ) -> DynamicTool<C, E> {
        let parts = self.pinned.as_json();
        if let Some(title) = parts["title"].as_str() {
            tool = tool.title(title);
        }
        tool = tool.adapt().version(format_args!(
            "{}/{}/{}.{}",
            self.remote.name(),
            self.pinned.name(),
            self.pinned.hash(),
            self.remote.identity()
        ));
        let pinned = self.pinned.clone();
        tool.remote(pinned.as_json().get("outputSchema"), move |_: DynamicCall<'_, C>| {
            let tool = Arc::clone(&self);
            Box::pin(
                async move { tool.connection(age).await?.map(drop).ok_or_else(|| ToolError::new(WITHHELD)) },
            )
        })
    }

    fn description(&self) -> &str {
        let texts = ["description", "title"].map(|key| self.pinned.as_json()[key].as_str());
        texts.into_iter().flatten().find(|text| !text.trim().is_empty()).unwrap_or(self.pinned.name())
    }

    fn input_schema(&self) -> Value {
        self.pinned.as_json()["inputSchema"].clone()
    }

    /// `None` if the server lists another definition.
    async fn connection(&self, age: Duration) -> Result<Option<Arc<Connection>>, RemoteError> {
        let (connection, listing) = self.remote.reach(age).await?;
        let Some(difference) = listing.difference(&self.pinned) else { return Ok(Some(connection)) };
        tracing::warn!(
            tool = visible(&self.name),
            "a tool differs from its pin, and is withheld\n{difference}"
        );
        Ok(None)
    }

    async fn send(
        &self,
        arguments: &Value,
        effect: Effect,
        invocation: &Invocation,
    ) -> Result<Success, ToolError> {
        let connection = tokio::select! {
            biased;
            connection = self.connection(Duration::MAX) => connection,
            () = invocation.cancelled() => return Err(ToolError::not_applied("it was stopped before it was sent.")),
        };
        let connection = connection.map_err(|_| ToolError::not_applied("its server is not available."))?;
        let connection = connection.ok_or_else(|| ToolError::not_applied(WITHHELD))?;

        let mut params = CallToolRequestParams::new(self.pinned.name().to_owned());
        params.arguments = arguments.as_object().cloned();
        result::judge(connection.call(params, effect, invocation).await, self.errors_change_nothing)
    }
}
