//! `support-desk approvals`: the inbox of the people who decide.

mod json;
mod text;

use anyhow::Result;
use clap::{Subcommand, ValueEnum};
use contract_runtime::{
    Digest, ProposalId, ProposalState,
    approval::{Cursor, Finding, Query},
};

use crate::{
    desk::{Desk, Storage, staff},
    terminal::{say, say_json},
};

/// The command's options.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// The member of staff who acts. Whoever can run this command is trusted to say
    #[arg(long = "as", global = true, value_name = "NAME", default_value = "manager")]
    actor: String,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Debug, Subcommand)]
enum Action {
    /// List proposals, newest first
    List {
        /// Only those in this state, such as pending or uncertain
        #[arg(long)]
        state: Option<ProposalState>,
        /// How many to show
        #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..=500))]
        limit: u32,
        /// Go on from an earlier page
        #[arg(long, value_name = "CURSOR")]
        after: Option<Cursor>,
    },
    /// Show a proposal in full
    Show { id: ProposalId },
    /// Approve a pending proposal; `resume` then runs it
    Approve {
        id: ProposalId,
        /// Refuse unless the proposal has this digest, as `show` printed it
        #[arg(long)]
        digest: Option<Digest>,
    },
    /// Deny a pending proposal
    Deny {
        id: ProposalId,
        /// What the model is told
        #[arg(long, default_value = "")]
        reason: String,
    },
    /// Take an approval back before its write starts
    Revoke {
        id: ProposalId,
        /// What the model is told
        #[arg(long, default_value = "")]
        reason: String,
    },
    /// Record what became of an uncertain write
    Reconcile {
        id: ProposalId,
        finding: Found,
        /// How you know, for the audit trail
        #[arg(long, default_value = "")]
        note: String,
    },
    /// Show every change of a proposal
    Audit { id: ProposalId },
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Found {
    /// It happened
    Succeeded,
    /// It did not happen, and no longer can
    #[value(alias = "not_applied")]
    NotApplied,
}

/// Carries out one action, and prints what it leaves.
pub async fn run(Args { action, actor, json }: Args, storage: &Storage) -> Result<()> {
    let (approver, actor) = (Desk::open(storage).await?.approver, &staff(&actor));
    let proposal = match action {
        Action::List { state, limit, after } => {
            let query = state.map_or_else(Query::all, Query::in_state).with_limit(limit).after(after);
            let page = approver.list(query, actor).await?;
            return if json { say_json(&json::page(&page)) } else { Ok(say(text::page(&page))?) };
        }
        Action::Audit { id } => {
            let events = approver.audit(id, actor).await?;
            return if json { say_json(&json::audit(&events)) } else { Ok(say(text::audit(&events))?) };
        }
        Action::Show { id } => approver.get(id, actor).await?,
        Action::Approve { id, digest } => {
            let stored = approver.get(id, actor).await?.digest();
            // `resume` needs no token, so none is printed.
            let _token = approver.approve(id, digest.unwrap_or(stored), actor).await?;
            approver.get(id, actor).await?
        }
        Action::Deny { id, reason } => {
            approver.deny(id, approver.get(id, actor).await?.digest(), actor, &reason).await?
        }
        Action::Revoke { id, reason } => approver.revoke(id, actor, &reason).await?,
        Action::Reconcile { id, finding, note } => {
            let finding = match finding {
                Found::Succeeded => Finding::Succeeded,
                Found::NotApplied => Finding::NotApplied,
            };
            approver.reconcile(id, finding, actor, &note).await?
        }
    };
    if json { say_json(&json::proposal(&proposal)) } else { Ok(say(text::proposal(&proposal))?) }
}
