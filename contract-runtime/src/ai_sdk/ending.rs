use serde::{Deserialize, Serialize};

use crate::{
    tool::{Outcome, OutcomeKind},
    web::to_json,
};

/// What a call came to, with the secrets of its arguments masked.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Ending {
    /// JSON text, unless a mask has broken it.
    Output(String),
    Error(String),
    Denied,
}

impl Ending {
    pub(super) fn of(outcome: &Outcome) -> Self {
        let outcome = outcome.masked();
        match outcome.kind() {
            OutcomeKind::Ok | OutcomeKind::OutputWithheld => {
                Self::Output(outcome.json().map_or_else(|| to_json(&outcome.model_text()), Into::into))
            }
            OutcomeKind::ApprovalDenied => Self::Denied,
            _ => Self::Error(outcome.model_text().into()),
        }
    }
}

/// Whether a paused run goes on waiting for a write whose resumption gave this.
pub(super) fn still_waits(outcome: &Outcome) -> bool {
    matches!(
        outcome.kind(),
        OutcomeKind::ApprovalRequired | OutcomeKind::InProgress | OutcomeKind::Unavailable
    )
}
