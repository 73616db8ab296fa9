//! The fence of a write whose tool has since got another name.
//!
//! The ledger fences by the name that the model calls, so a new prefix alone would let an uncertain write be repeated.

use contract_runtime::{Approver, Caller, Contract, ProposalState, ToolError, approval::Query};

use crate::files::Agent;

/// Refuses `tool` while one of its writes, made under another name, is running or uncertain.
pub async fn check_fence(approver: Approver, tool: &Contract) -> Result<(), ToolError> {
    // In this order, one that becomes uncertain meanwhile is still found.
    for state in [ProposalState::Running, ProposalState::Uncertain] {
        let mut after = None;
        loop {
            let page = approver.list(Query::in_state(state).after(after), &Agent.principal()).await?;
            for earlier in page.proposals() {
                if earlier.tool() != tool.name() && origin(earlier.version()) == origin(tool.version()) {
                    return Err(ToolError::new(format!(
                        "an earlier call of this tool, under the name `{}`, may or may not have happened. Do not try \
                         again in any form; a person must first check the proposal {}.",
                        earlier.tool(),
                        earlier.id()
                    )));
                }
            }
            after = page.next();
            if after.is_none() {
                break;
            }
        }
    }
    Ok(())
}

/// The `SERVER/TOOL` with which a remote tool's version starts.
fn origin(version: &str) -> &str {
    version.rsplit_once('/').map_or(version, |(origin, _hash)| origin)
}
