//! Verdicts for when the caller or the ledger cannot be asked.

use super::texts;
use crate::{
    approval::LedgerError,
    tool::{Caller, Gate, Principal, Verdict},
    toolbox::{boundary, gates},
};

pub(super) fn principal_of<C: Caller>(tool: &str, context: &C) -> Result<Principal, Verdict> {
    boundary::catch(|| context.principal())
        .map_err(|panicked| gates::no_answer(tool, Gate::Policy, &panicked))
}

/// Logs the failure, and says "Not run". Use it only where it is known that the write has not run.
pub(super) fn ledger_failed(tool: &str, error: &LedgerError) -> Verdict {
    gates::no_answer(tool, Gate::Approval, &format_args!("the ledger failed: {error}"))
}

/// Logs the failure, and says that it is not known whether the write ran before.
pub(super) fn row_unreadable(tool: &str, error: &LedgerError) -> Verdict {
    ledger_failed(tool, error);
    texts::unreadable()
}
