//! Why a request did not do what was asked, in words for the person who sent it.

use std::fmt::Write;

use http::StatusCode;
use serde::{Deserialize, Serialize};

use super::{clock::span, words};
use crate::{
    approval::{ApprovalError, LedgerError},
    tool::{Outcome, OutcomeKind, visible},
    web::Unread,
};

pub(super) const LARGEST_BODY: usize = 256 * 1024;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Problem {
    status: u16,
    pub(super) code: String,
    pub(super) message: String,
}

impl Problem {
    pub(super) fn new(status: StatusCode, code: &str, message: impl Into<String>) -> Self {
        Self { status: status.as_u16(), code: code.to_owned(), message: message.into() }
    }

    /// The decision stands, but something about it is not as its maker would expect.
    pub(super) fn remark(message: impl Into<String>) -> Self {
        Self::new(StatusCode::OK, "remark", message)
    }

    pub(super) fn bad_request(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "bad_request", message)
    }

    pub(super) fn unsuitable(message: impl Into<String>) -> Self {
        Self::new(StatusCode::CONFLICT, "unsuitable", message)
    }

    pub(super) fn not_found() -> Self {
        let message =
            "There is nothing at this address that you may see. Finished requests are deleted in time.";
        Self::new(StatusCode::NOT_FOUND, "not_found", message)
    }

    pub(super) fn signed_out(status: StatusCode) -> Self {
        Self::new(status, "signed_out", "You were signed out, so nothing was changed.")
    }

    pub(super) fn stale_form() -> Self {
        let message = "That form was too old, or was not made for you, so nothing was changed. Look again, then decide.";
        Self::new(StatusCode::FORBIDDEN, "stale_form", message)
    }

    /// For a decision whose fate the ledger did not tell.
    pub(super) fn in_doubt() -> Self {
        let message = "The records did not answer, so your decision may or may not have been stored. \
                       See how the request stands before you decide again.";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "in_doubt", message)
    }

    /// For an error of the step that stores a decision. Only that step knows that nothing was changed.
    pub(super) fn undecided(error: ApprovalError) -> Self {
        let mut problem = Self::from(error);
        if problem.code == "unavailable" {
            return Self::in_doubt();
        }
        problem.message.push_str(" Nothing was changed.");
        problem
    }

    pub(super) fn status(&self) -> StatusCode {
        StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }
}

impl From<Unread> for Problem {
    fn from(unread: Unread) -> Self {
        match unread {
            Unread::TooLarge => {
                let message =
                    format!("A request has at most {} KiB. Nothing was changed.", LARGEST_BODY / 1024);
                Self::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message)
            }
            Unread::Broken => Self::bad_request("The request did not arrive whole. Nothing was changed."),
        }
    }
}

impl From<LedgerError> for Problem {
    fn from(error: LedgerError) -> Self {
        tracing::error!(cause = error.to_string(), "the inbox got no answer from the ledger");
        let message = "The records did not answer. Reload in a moment: that only reads, and changes nothing.";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", message)
    }
}

impl From<ApprovalError> for Problem {
    fn from(error: ApprovalError) -> Self {
        let (status, code, message) = match error {
            ApprovalError::NotFound => return Self::not_found(),
            ApprovalError::Ledger(error) => return error.into(),
            ApprovalError::DigestMismatch => (
                StatusCode::CONFLICT,
                "digest_mismatch",
                "This is not the request that you were shown. Read it again, then decide.".into(),
            ),
            ApprovalError::WrongState(state) => {
                (StatusCode::CONFLICT, "wrong_state", format!("Its state is now: {}.", words::title(state)))
            }
            ApprovalError::Unverified => (StatusCode::CONFLICT, "unverified", words::UNVERIFIED.into()),
            ApprovalError::Refused(reason) => {
                (StatusCode::FORBIDDEN, "refused", format!("You may not do this: {}", words::clause(&reason)))
            }
            ApprovalError::PolicyFailed => (
                StatusCode::SERVICE_UNAVAILABLE,
                "policy_failed",
                "Your permissions could not be checked. Try again in a moment.".into(),
            ),
            ApprovalError::StillInGrace(left) => (
                StatusCode::CONFLICT,
                "still_at_work",
                format!("The write may still finish. Wait {}, then look again.", span(left)),
            ),
            ApprovalError::NoteTooLong => {
                (StatusCode::UNPROCESSABLE_ENTITY, "note_too_long", "A note has at most 4,096 bytes.".into())
            }
            ApprovalError::Stopped(outcome) => {
                let message = format!("The new arguments cannot be used: {}", why_stopped(&outcome));
                (StatusCode::UNPROCESSABLE_ENTITY, outcome.code(), message)
            }
            other => (StatusCode::CONFLICT, "unsuitable", format!("That cannot be done: {other}.")),
        };
        Self::new(status, code, message)
    }
}

/// What stopped a write, as the end of a sentence. The outcome's own advice is meant for a model.
pub(super) fn why_stopped(outcome: &Outcome) -> String {
    if let Some(problems) = outcome.problems() {
        let mut listed = String::new();
        for problem in problems.listed() {
            let name = visible(problem.path().trim_start_matches('/'));
            let _ = write!(
                listed,
                "{name}{}{} ",
                if name.is_empty() { "" } else { ": " },
                words::clause(problem.message())
            );
        }
        return listed.trim_end().to_owned();
    }
    match outcome.kind() {
        OutcomeKind::NotAuthorized => "the person who asked may not do this.",
        OutcomeKind::ApprovalDenied => "the same request was denied a short while ago.",
        OutcomeKind::InProgress => "another write on the same target is running.",
        OutcomeKind::Uncertain => "an earlier write on the same target must be checked first.",
        OutcomeKind::Rejected => {
            let text = outcome.model_text();
            let reason = text.split_once("Not run: ").map_or(text, |(_, reason)| reason);
            return words::clause(reason.lines().next().unwrap_or_default());
        }
        _ => "a check that must come first could not be made.",
    }
    .into()
}
