//! Proposals, tokens and the ledgers that keep them.
//!
//! A toolbox holds [`Approvals`], and stores each write that a model asks for as a [`Proposal`]. Whoever holds the
//! [`Approver`] decides. The toolbox then starts the write at most once.

// From the bottom up: a `ledger` keeps rows; a `record` is a checked row; the `machine` gives its next revision; the
// `store` swaps that in. The rest are the things that can be done with a proposal, one to a file.
mod allow;
mod amend;
mod approvals;
mod approver;
mod audit;
mod backend;
mod builder;
mod charges;
mod claim;
mod error;
mod grant;
mod keys;
pub mod ledger;
mod listen;
mod listing;
mod machine;
mod notice;
#[cfg(feature = "inbox")]
mod outlook;
mod page;
mod payload;
mod policy;
mod progress;
mod propose;
mod recall;
mod record;
mod settings;
mod signals;
mod sql;
mod store;
mod survey;
mod tasks;
mod terms;
mod token;
mod upkeep;
mod wait;

pub use approvals::Approvals;
pub use approver::Approver;
pub use audit::{AuditEvent, Cause};
pub use builder::ApprovalsBuilder;
pub use error::ApprovalError;
pub use grant::{Grant, GrantTerms, Revocation};
pub use keys::{KeyError, Keys};
pub use ledger::{LedgerError, ManualClock};
pub use listen::{Listener, ListenerError};
pub use machine::Finding;
pub use notice::Notice;
pub use page::{Cursor, Page, Query};
pub use policy::{Action, FourEyes, Policy, Review};
pub use token::Token;

pub use crate::tool::{
    Amendment, Digest, ParseError, Preview, PreviewField, Proposal, ProposalId, ProposalState, WhyAsked,
    visible,
};

pub(crate) use allow::Allowed;
pub(crate) use charges::Shortfall;
pub(crate) use claim::{Claim, Claimed, Ended, FinalCheck};
pub(crate) use machine::Ending;
#[cfg(feature = "inbox")]
pub(crate) use outlook::{Obstacle, Unforeseeable};
pub(crate) use propose::Proposed;
pub(crate) use recall::Past;
pub(crate) use record::Record;
pub(crate) use survey::Surroundings;
pub(crate) use tasks::Spawner;
pub(crate) use terms::{ProposalDraft, fingerprint};
