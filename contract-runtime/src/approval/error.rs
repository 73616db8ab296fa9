use std::{error::Error, fmt, time::Duration};

use super::ledger::LedgerError;
use crate::tool::{Outcome, ProposalState};

/// The longest reason or note.
const MAX_NOTE_BYTES: usize = 4096;

pub(super) fn short(note: &str) -> Result<&str, ApprovalError> {
    if note.len() > MAX_NOTE_BYTES { Err(ApprovalError::NoteTooLong) } else { Ok(note) }
}

/// Why an [`Approver`](super::Approver) did not do what it was asked.
#[derive(Debug)]
#[non_exhaustive]
pub enum ApprovalError {
    /// There is no such proposal in the acting principal's tenant.
    NotFound,
    /// The digest is not this proposal's, so something else was shown.
    DigestMismatch,
    /// The proposal is in this state, which does not allow the action. The first decision wins.
    WrongState(ProposalState),
    /// The proposal's row was edited, or its key is unknown or retired.
    Unverified,
    /// A policy said no, for this reason.
    Refused(String),
    /// A policy failed, panicked or hung. The cause is logged.
    PolicyFailed,
    /// The write may be at work for this much longer, so it is too early to say that nothing happened.
    StillInGrace(Duration),
    /// The reason or note has more than 4,096 bytes.
    NoteTooLong,
    /// The ledger could not answer. A decision may have been stored all the same: read the proposal to see.
    Ledger(LedgerError),
    /// The approval is recorded, and the proposal needs more people.
    #[non_exhaustive]
    Waiting {
        /// How many people's approvals count so far.
        agreed: u32,
        /// How many it needs.
        needed: u32,
    },
    /// This grant, amendment or correction is not possible for this proposal. Nothing has changed.
    #[non_exhaustive]
    Unsuitable {
        /// Why not, in words for the approver.
        reason: String,
    },
    /// A gate stopped the amended arguments with this outcome. The proposal is as it was.
    Stopped(Box<Outcome>),
}

impl ApprovalError {
    pub(crate) fn unsuitable(reason: &str) -> Self {
        Self::Unsuitable { reason: reason.to_owned() }
    }
}

impl fmt::Display for ApprovalError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFound => f.write_str("there is no such proposal"),
            Self::DigestMismatch => {
                f.write_str("the proposal is not the one that was shown; look at it again")
            }
            Self::WrongState(state) => {
                write!(f, "the proposal's state is `{state}`, which does not allow this")
            }
            Self::Unverified => f.write_str(
                "the proposal cannot be verified: its row was edited, or its key is unknown or retired",
            ),
            Self::Refused(reason) => write!(f, "a policy refused: {reason}"),
            Self::PolicyFailed => f.write_str("a policy could not answer"),
            Self::StillInGrace(left) => {
                write!(f, "the write may still finish; wait {} s", left.as_millis().div_ceil(1000))
            }
            Self::NoteTooLong => write!(f, "a reason or note has at most {MAX_NOTE_BYTES} bytes"),
            Self::Ledger(_) => f.write_str("the ledger could not answer"),
            Self::Waiting { agreed, needed } => {
                write!(f, "the approval is recorded, and {agreed} of the {needed} people needed have agreed")
            }
            Self::Unsuitable { reason } => f.write_str(reason),
            Self::Stopped(outcome) => {
                write!(f, "the new arguments were refused as `{}`: {}", outcome.code(), outcome.model_text())
            }
        }
    }
}

impl Error for ApprovalError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        match self {
            Self::Ledger(error) => Some(error),
            _ => None,
        }
    }
}

impl From<LedgerError> for ApprovalError {
    fn from(error: LedgerError) -> Self {
        Self::Ledger(error)
    }
}
