//! A write that waits for a person, as callers and approvers see it.

mod amendment;
mod background;
mod facts;
mod id;
mod preview;
mod state;
mod time;
mod view;
mod visible;
mod why;

pub use amendment::Amendment;
pub(crate) use amendment::StoredAmendment;
pub(crate) use background::Background;
pub use facts::Proposal;
pub(crate) use facts::ProposalFacts;
pub use id::{Digest, ParseError, ProposalId};
pub use preview::{Preview, PreviewField};
pub use state::ProposalState;
pub(crate) use time::rfc3339;
pub use visible::visible;
#[cfg(feature = "inbox")]
pub(crate) use visible::visible_json;
pub use why::WhyAsked;
