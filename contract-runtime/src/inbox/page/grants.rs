use askama::Template;
use http::StatusCode;

use super::frame::{self, Frame, TabLink};
use crate::{
    approval::Grant,
    inbox::{
        clock::Clock,
        draft::Draft,
        problem::Problem,
        reply::{self, Reply},
        search,
        visit::Visit,
        words,
    },
    tool::visible,
};

#[derive(Template)]
#[template(path = "inbox/grants.html")]
struct GrantsPage<'a> {
    frame: Frame<'a>,
    visit: &'a Visit,
    clock: &'a Clock,
    tabs: Vec<TabLink>,
    /// Each with whether this person can revoke it.
    grants: Vec<(Grant, bool)>,
    next: Option<usize>,
    problem: Option<&'a Problem>,
    /// The grant that could not be revoked, and the reason that was typed.
    typed: (String, String),
}

pub(in crate::inbox) async fn grants(
    visit: &Visit,
    status: StatusCode,
    draft: Option<&Draft>,
) -> Result<Reply, Problem> {
    let (grants, next) = search::grants(visit).await?;
    let form = draft.map(Draft::form).unwrap_or_default();
    let page = GrantsPage {
        frame: Frame::of(visit),
        visit,
        clock: &visit.settings.clock,
        tabs: frame::tabs(visit, &search::counts(visit).await?, None),
        grants,
        next,
        problem: draft.map(|draft| &draft.problem),
        typed: (form.get("grant").to_owned(), form.get("note").to_owned()),
    };
    Ok(reply::html(status, &page))
}

impl GrantsPage<'_> {
    fn typed_for(&self, grant: &Grant) -> Option<&str> {
        (self.typed.0 == grant.id().to_string()).then_some(&self.typed.1)
    }

    /// A reason that no form on this page would bring back.
    fn orphaned_note(&self) -> Option<String> {
        let has_form = self.grants.iter().any(|(grant, can)| *can && self.typed_for(grant).is_some());
        (!has_form && !self.typed.1.is_empty()).then(|| words::lines(&self.typed.1))
    }
}

fn standing(grant: &Grant) -> &'static str {
    match grant.revocation() {
        Some(_) => "Revoked",
        None if grant.is_live() => "In force",
        None if grant.uses_left() == 0 => "Used up",
        None => "Ended",
    }
}
