//! What can be typed.

use std::time::Duration;

use clap::{Args, Subcommand, ValueEnum};
use contract_runtime::{
    Digest, ProposalId, ProposalState,
    approval::{Cursor, Finding, GrantTerms},
};

/// The commands that need only the ledger.
#[expect(missing_docs, reason = "a field's comment would be shown as help")]
#[derive(Debug, Subcommand)]
pub enum Action {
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
    /// Approve a pending proposal
    Approve {
        #[command(flatten)]
        consent: Consent,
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
        /// End the grant with this id instead
        #[arg(long)]
        grant: bool,
    },
    /// Record what became of an uncertain write
    Reconcile {
        id: ProposalId,
        finding: Found,
        /// How you know, for the audit trail
        #[arg(long, default_value = "")]
        note: String,
    },
    /// Replace a finding of `reconcile` that was wrong. The audit trail keeps both
    Correct {
        id: ProposalId,
        finding: Found,
        /// How you know, for the audit trail
        #[arg(long, default_value = "")]
        note: String,
    },
    /// Show every change of a proposal
    Audit { id: ProposalId },
    /// Approve a proposal, and the next ones of the same caller, tool and target
    Grant {
        #[command(flatten)]
        consent: Consent,
        #[command(flatten)]
        reach: Reach,
    },
    /// List the grants, newest first
    Grants,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum Found {
    /// It happened
    Succeeded,
    /// It did not happen, and no longer can
    #[value(alias = "not_applied")]
    NotApplied,
}

impl From<Found> for Finding {
    fn from(found: Found) -> Self {
        match found {
            Found::Succeeded => Self::Succeeded,
            Found::NotApplied => Self::NotApplied,
        }
    }
}

#[derive(Debug, Args)]
pub struct Consent {
    pub(crate) id: ProposalId,
    /// Refuse unless the proposal has this digest, as `show` printed it
    #[arg(long)]
    pub(crate) digest: Option<Digest>,
    /// A note for the audit trail. The model is not told
    #[arg(long, default_value = "")]
    pub(crate) note: String,
    /// Do not ask first
    #[arg(long, short)]
    pub(crate) yes: bool,
}

#[derive(Debug, Args)]
pub struct Reach {
    /// How many more writes it covers
    #[arg(long, value_name = "COUNT")]
    pub(crate) uses: u32,
    /// How long it lasts, such as 30m or 8h
    #[arg(long = "for", value_name = "TIME", value_parser = humantime::parse_duration)]
    lifetime: Duration,
    /// Cover every target, not only this proposal's
    #[arg(long)]
    any_target: bool,
    /// Apply even if the model may have read an outsider's text. Over MCP it always may
    #[arg(long)]
    despite_untrusted: bool,
    /// Cover a write that is identical to one that has succeeded
    #[arg(long)]
    repeats_are_harmless: bool,
}

impl Reach {
    pub(crate) fn terms(&self) -> GrantTerms {
        let mut terms = GrantTerms::new(self.uses, self.lifetime);
        if self.any_target {
            terms = terms.any_target();
        }
        if self.despite_untrusted {
            terms = terms.despite_untrusted();
        }
        if self.repeats_are_harmless {
            terms = terms.repeats_are_harmless();
        }
        terms
    }
}

/// The command that needs the toolbox too.
#[derive(Debug, Args)]
pub struct Amend {
    pub(crate) id: ProposalId,
    /// The arguments to change, as a JSON object such as '{"cents": 300}'
    pub(crate) changes: String,
    /// Refuse unless the proposal has this digest, as `show` printed it
    #[arg(long)]
    pub(crate) digest: Option<Digest>,
}
