//! A server's tools in a toolbox.

use std::time::Duration;

use contract_runtime::{
    Approvals, Approver, Call, Controls, Outcome, ProposalId, ProposalState, Toolbox,
    mcp_client::{Endpoint, Pins, Remote, RemoteTool},
};
use mcp_tests::Scripted;
use serde_json::{Value, json};

use crate::{client::soon, rig::manager};

pub struct Bridge {
    pub remote: Remote,
    pub pins: Pins,
    pub toolbox: Toolbox,
    pub approvals: Approvals,
    pub approver: Approver,
}

impl Bridge {
    /// With `find` as a read, and `save` as a write on its path.
    pub async fn scripted() -> (Self, Scripted) {
        let server = Scripted::start().await;
        let mut bridge =
            Self::to(Endpoint::url(&server.url).unwrap().with_listing_lifetime(Duration::ZERO)).await;
        bridge.import("find", "save", |tool| tool);
        (bridge, server)
    }

    /// Pins all that the server lists, and imports nothing yet.
    pub async fn to(endpoint: Endpoint) -> Self {
        let (approvals, approver) = Approvals::in_memory();
        let (remote, toolbox) = (Remote::start("other", endpoint), Toolbox::builder().build().unwrap());
        let mut bridge = Self { remote, pins: Pins::new(), toolbox, approvals, approver };
        bridge.pin().await;
        bridge
    }

    pub async fn pin(&mut self) {
        for definition in soon(self.remote.list()).await.unwrap().definitions() {
            self.pins.accept("other", definition.clone());
        }
    }

    pub fn tool(&self, name: &str) -> RemoteTool {
        self.remote.tool(&self.pins, name).unwrap()
    }

    pub fn import(&mut self, read: &str, write: &str, change: impl Fn(RemoteTool) -> RemoteTool) {
        let write = change(self.tool(write)).write();
        let write = write.target(|call| Box::pin(async move { Ok(call.arguments()["path"].to_string()) }));
        let builder = Toolbox::builder().approvals(self.approvals.clone()).lenient(true);
        self.toolbox = builder.tools(self.tool(read).read()).tools(write).build().unwrap();
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Outcome {
        self.call_with(tool, arguments, Controls::new()).await
    }

    pub async fn call_with(&self, tool: &str, arguments: Value, controls: Controls) -> Outcome {
        soon(self.toolbox.dispatch_or_resume(&(), &Call::new("1", tool, arguments.to_string()), controls))
            .await
    }

    pub async fn approved(&self, tool: &str, arguments: Value) -> ProposalId {
        let outcome = self.call(tool, arguments).await;
        let proposal = outcome.proposal().unwrap_or_else(|| panic!("{outcome:?}"));
        self.approver.approve(proposal.id(), proposal.digest(), &manager()).await.unwrap().proposal_id()
    }

    pub async fn resume(&self, id: ProposalId) -> Outcome {
        soon(self.toolbox.resume(&(), id)).await
    }

    pub async fn state(&self, id: ProposalId) -> ProposalState {
        self.approver.get(id, &manager()).await.unwrap().state()
    }
}

pub fn path(path: &str) -> Value {
    json!({"path": path})
}

/// Moves the clock on. It runs again afterwards, since real servers take real time.
pub async fn skip(seconds: u64) {
    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(seconds)).await;
    tokio::time::resume();
}

pub async fn until(holds: impl Fn() -> bool) {
    soon(async {
        while !holds() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    })
    .await;
}
