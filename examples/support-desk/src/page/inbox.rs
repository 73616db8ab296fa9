//! The list of proposals, and one proposal in full.

use askama::Template;
use axum::{
    extract::{Path, Query, State},
    response::Html,
};
use contract_runtime::{
    Proposal, ProposalId, ProposalState,
    approval::{self, AuditEvent, Cursor, Page, visible},
};
use serde::Deserialize;

use super::{App, PageError, render, session::Session};
use crate::display::{time_left, timestamp};

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Tab {
    #[default]
    Pending,
    Uncertain,
    All,
}

impl Tab {
    const ALL: [Self; 3] = [Self::Pending, Self::Uncertain, Self::All];

    fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Uncertain => "uncertain",
            Self::All => "all",
        }
    }

    fn query(self) -> approval::Query {
        match self {
            Self::Pending => ProposalState::Pending.into(),
            Self::Uncertain => ProposalState::Uncertain.into(),
            Self::All => approval::Query::all(),
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Position {
    #[serde(default)]
    tab: Tab,
    after: Option<Cursor>,
}

#[derive(Template)]
#[template(path = "inbox.html")]
struct InboxPage {
    session: Session,
    tab: Tab,
    page: Page,
    any_uncertain: bool,
}

#[derive(Template)]
#[template(path = "proposal.html")]
struct ProposalPage {
    session: Session,
    proposal: Proposal,
    audit: Vec<AuditEvent>,
    /// Why the approver's last action failed.
    problem: Option<String>,
}

pub(super) async fn list(
    State(App { approver, .. }): State<App>,
    session: Session,
    Query(Position { tab, after }): Query<Position>,
) -> Result<Html<String>, PageError> {
    let page = approver.list(tab.query().after(after), &session.principal).await?;
    let uncertain = approver.list(Tab::Uncertain.query().with_limit(1), &session.principal).await?;
    render(&InboxPage { session, tab, page, any_uncertain: !uncertain.proposals().is_empty() })
}

pub(super) async fn show(
    State(app): State<App>,
    session: Session,
    Path(id): Path<String>,
) -> Result<Html<String>, PageError> {
    proposal_page(&app, session, id.parse().map_err(|_| PageError::not_found())?, None).await
}

pub(super) async fn proposal_page(
    App { approver, .. }: &App,
    session: Session,
    id: ProposalId,
    problem: Option<String>,
) -> Result<Html<String>, PageError> {
    let (proposal, audit) =
        (approver.get(id, &session.principal).await?, approver.audit(id, &session.principal).await?);
    render(&ProposalPage { session, proposal, audit, problem })
}
