//! Approving, denying, revoking and reconciling.

use axum::{
    Form,
    extract::{Path, State},
    response::{IntoResponse, Redirect, Response},
};
use contract_runtime::{ApprovalError, Digest, ProposalId, ProposalState, approval::Finding};
use serde::Deserialize;

use super::{App, PageError, inbox, session::Session};

#[derive(Deserialize)]
pub(super) struct Decision {
    form_token: String,
    /// Of the proposal as the page showed it.
    digest: Digest,
    action: Action,
    #[serde(default)]
    note: String,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Approve,
    Deny,
    Revoke,
    Succeeded,
    NotApplied,
}

pub(super) async fn submit(
    State(app): State<App>,
    session: Session,
    Path(id): Path<ProposalId>,
    Form(Decision { form_token, digest, action, note }): Form<Decision>,
) -> Result<Response, PageError> {
    session.check_form(&form_token)?;
    let (approver, actor) = (&app.approver, &session.principal);
    let decided = match action {
        // The token is dropped here: the client's next call finds the approval in the ledger.
        Action::Approve => approver.approve(id, digest, actor).await.map(drop),
        Action::Deny => approver.deny(id, digest, actor, &note).await.map(drop),
        Action::Revoke => approver.revoke(id, actor, &note).await.map(drop),
        Action::Succeeded => approver.reconcile(id, Finding::Succeeded, actor, &note).await.map(drop),
        Action::NotApplied => approver.reconcile(id, Finding::NotApplied, actor, &note).await.map(drop),
    };
    match decided {
        Err(error) if !is_double_click(action, &error) => {
            let PageError { status, message } = error.into();
            Ok((status, inbox::proposal_page(&app, session, id, Some(message)).await?).into_response())
        }
        _ => Ok(Redirect::to(&format!("/proposals/{id}")).into_response()),
    }
}

/// Whether the proposal is already as the approver wants it.
fn is_double_click(action: Action, error: &ApprovalError) -> bool {
    use ProposalState::{Denied, NotApplied, Revoked, Running, Succeeded};
    let ApprovalError::WrongState(state) = error else { return false };
    matches!(
        (action, state),
        (Action::Approve, Running | Succeeded)
            | (Action::Deny, Denied)
            | (Action::Revoke, Revoked)
            | (Action::Succeeded, Succeeded)
            | (Action::NotApplied, NotApplied)
    )
}
