use std::{error::Error, fmt, time::Duration};

use super::ledger::LedgerError;
use crate::tool::ProposalState;

/// The longest reason or note.
pub(super) const MAX_NOTE_BYTES: usize = 4096;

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
