//! The application whose ledgers are in `golden/`. Its schema, preview and target must stay as they are.

use std::{
    future,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use anyhow::Result;
use contract_runtime::{
    Approvals, Approved, Approver, Call, Digest, Proposal, ProposalId, ProposalState, ToolError, Toolbox,
    tool,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Session, keys};

/// About 500 years, so that no golden row ever lapses.
pub const AGES: Duration = Duration::from_hours(500 * 365 * 24);

#[derive(Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Speed {
    #[default]
    Normal,
    Instant,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Line {
    #[schemars(length(max = 80))]
    text: String,
    share: f64,
}

/// The account of the payee `stale` closes once it has been looked at.
fn is_open(payee: &str) -> Result<(), ToolError> {
    static IS_CLOSED: AtomicBool = AtomicBool::new(false);
    if payee == "stale" && IS_CLOSED.swap(true, Ordering::Relaxed) {
        return Err(ToolError::new("The account is closed."));
    }
    Ok(())
}

/// Send money. The name of the payee says how that ends.
#[tool(
    write,
    validate = is_open(payee),
    preview = format!("Send to {payee}"),
    target = payee,
    timeout = AGES,
)]
async fn transfer(
    #[context] session: &Session,
    _approved: &Approved,
    payee: String,
    account: u64,
    #[serde(default)] speed: Speed,
    lines: Vec<Line>,
    memo: Option<String>,
) -> Result<String, ToolError> {
    if let Some(effects) = &session.effects {
        effects.add(&payee)?;
    }
    match payee.as_str() {
        "running" => future::pending().await,
        "uncertain" => Err(ToolError::new("The bank did not answer.")),
        "not_applied" => Err(ToolError::not_applied("The bank said no.")),
        _ => {
            let lines: Vec<_> = lines.iter().map(|Line { text, share }| format!("{share} {text}")).collect();
            Ok(format!("{account}, {speed:?}, {}, {}", lines.concat(), memo.unwrap_or_default()))
        }
    }
}

/// The call whose proposal is in this state. Little of it is in the canonical form.
#[must_use]
pub fn call(state: ProposalState) -> Call {
    let rest = r#""account": 9007199254740993, "speed": null,
        "lines": [{"text": "Zo\u00eb\u0000\ud83d\ude00", "share": 25e-2}], "memo": null"#;
    Call::new("call", "transfer", format!(r#"{{"payee": "{state}", {rest}}}"#))
}

/// Opens a ledger whose proposals and approvals last this long.
pub async fn open(url: &str, lifetime: Duration) -> Result<(Toolbox<Session>, Approver)> {
    let settings = Approvals::builder().proposal_lifetime(lifetime).approval_lifetime(lifetime);
    let (approvals, approver) = settings.denial_hold(AGES).open(url, keys()?).await?;
    Ok((Toolbox::builder().approvals(approvals).tool::<transfer>().build()?, approver))
}

/// What was true of a row when it was made.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Facts {
    pub state: ProposalState,
    pub id: ProposalId,
    pub digest: Digest,
    pub arguments: String,
    pub argument_hash: Digest,
    pub fingerprint: Digest,
    pub trail: Vec<String>,
    pub token: Option<String>,
}

impl Facts {
    /// Reads them from a ledger, except for the token.
    pub async fn of(proposal: &Proposal, approver: &Approver, token: Option<String>) -> Result<Self> {
        let events = approver.audit(proposal.id(), &crate::manager()).await?;
        Ok(Self {
            state: proposal.state(),
            id: proposal.id(),
            digest: proposal.digest(),
            arguments: proposal.arguments().to_owned(),
            argument_hash: proposal.argument_hash(),
            fingerprint: proposal.fingerprint(),
            trail: events.iter().map(|event| format!("{} ({})", event.state(), event.cause())).collect(),
            token,
        })
    }
}
