//! Takes a call through the gates, and asks at the terminal before a write.

use std::io::{self, BufRead, Write};

use contract_runtime::{
    Approvals, Approver, BuildError, Call, Caller, ExportError, Outcome, Proposal, Provider, Toolbox,
    approval::visible,
};
use serde_json::Value;

use crate::tools::{Session, get_order_status, refund_order};

/// A toolbox for one signed-in customer. Clones share their approvals.
#[derive(Debug, Clone)]
pub struct Desk {
    toolbox: Toolbox<Session>,
    approver: Approver,
    session: Session,
}

impl Desk {
    /// Signs in Ann, who has `order-1` and `order-2`.
    ///
    /// # Errors
    /// When a tool's contract cannot be enforced.
    pub fn open() -> Result<Self, BuildError> {
        let (approvals, approver) = Approvals::in_memory();
        let toolbox = Toolbox::builder()
            .approvals(approvals)
            .tool::<get_order_status>()
            .tool::<refund_order>()
            .build()?;
        let session = Session { user: "ann".into(), orders: vec!["order-1".into(), "order-2".into()] };
        Ok(Self { toolbox, approver, session })
    }

    /// The request's `tools`.
    ///
    /// # Errors
    /// When the tools break one of the provider's limits.
    pub fn export(&self, provider: Provider) -> Result<Value, ExportError> {
        self.toolbox.export(provider)
    }

    /// Answers a call, and prints its outcome. A write waits for the person's decision.
    pub async fn answer(&self, call: &Call) -> Outcome {
        let mut outcome = self.toolbox.dispatch(&self.session, call).await;
        if let Some(proposal) = outcome.proposal() {
            if let Err(error) = self.decide(proposal).await {
                eprintln!("No decision was recorded: {error}");
            }
            // This runs the write only if it is approved. Otherwise the outcome says why not.
            outcome = self.toolbox.resume(&self.session, proposal.id()).await.with_call_id(call.id());
        }
        println!("[{}] {}: {}", visible(call.name()), outcome.code(), visible(outcome.model_text()));
        outcome
    }

    async fn decide(&self, proposal: &Proposal) -> anyhow::Result<()> {
        let preview = proposal.preview().to_string();
        let person = self.session.principal();
        if tokio::task::spawn_blocking(move || confirm(&preview)).await?? {
            self.approver.approve(proposal.id(), proposal.digest(), &person).await?;
        } else {
            self.approver
                .deny(proposal.id(), proposal.digest(), &person, "Declined at the terminal.")
                .await?;
        }
        Ok(())
    }
}

/// Anything but "y" or "yes" is a no, and so is the end of input.
fn confirm(preview: &str) -> io::Result<bool> {
    // Locked first, so that calls that run at once ask one at a time.
    let mut input = io::stdin().lock();
    writeln!(io::stderr(), "{preview}\nApprove? [y/N]")?;
    let mut answer = String::new();
    input.read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
