//! One proposal in full. It is the only page that shows its secrets.

use std::{
    collections::BTreeMap,
    time::{Duration, SystemTime},
};

use askama::Template;
use http::StatusCode;
use serde_json::value::RawValue;

use super::{
    frame::Frame,
    row::{Row, headline},
};
use crate::{
    approval::{AuditEvent, Cause, Obstacle},
    inbox::{
        clock::{Clock, ago, span},
        decision::{self, Act, Editable, Form},
        dossier::{Dossier, QuotaLeft},
        draft::Draft,
        filter::{Filter, Tab},
        problem::Problem,
        reply::{self, Reply},
        search,
        visit::Visit,
        words,
    },
    tool::{Image, Part, Proposal, ProposalId, ProposalState, rfc3339, visible, visible_json},
};

/// The kinds of picture that can hold no script.
const SAFE_IMAGES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const GRANT_LENGTHS: [(&str, &str); 4] =
    [("60", "1 hour"), ("480", "8 hours"), ("1440", "1 day"), ("10080", "7 days")];

#[derive(Template)]
#[template(path = "inbox/proposal.html")]
struct ProposalPage<'a> {
    frame: Frame<'a>,
    visit: &'a Visit,
    clock: &'a Clock,
    dossier: &'a Dossier,
    proposal: &'a Proposal,
    problem: Option<&'a Problem>,
    typed: Form,
    /// The fields to change, on the page that amends.
    editable: Option<Vec<Editable>>,
    next: Option<Row>,
}

pub(in crate::inbox) async fn proposal(
    visit: &Visit,
    id: ProposalId,
    amends: bool,
    status: StatusCode,
    draft: Option<&Draft>,
) -> Result<Reply, Problem> {
    let dossier = Dossier::gather(visit, id).await?;
    let (proposal, typed) = (&dossier.proposal, draft.map(Draft::form).unwrap_or_default());
    let needs_this_person =
        |other: &Proposal| other.state() == ProposalState::Pending && !other.agreed().contains(&visit.person);

    let mut next = None;
    if visit.filter.tab == Tab::Pending && !needs_this_person(proposal) {
        let waiting = search::find(visit, &visit.filter.at(None)).await?.proposals;
        next = waiting.iter().find(|other| needs_this_person(other)).map(|other| Row::new(visit, other));
    }
    let page = ProposalPage {
        frame: Frame::of(visit),
        visit,
        clock: &visit.settings.clock,
        dossier: &dossier,
        proposal,
        problem: draft.map(|draft| &draft.problem),
        typed,
        editable: (amends && dossier.acts.contains(&Act::Amend)).then(|| decision::editable(proposal)),
        next,
    };
    Ok(reply::html(status, &page))
}

impl ProposalPage<'_> {
    fn offers(&self, act: Act) -> bool {
        self.dossier.acts.contains(&act)
    }

    fn link(&self, id: &ProposalId) -> String {
        self.visit.address_of(*id)
    }

    fn amend_address(&self) -> String {
        let (base, place) = (&self.visit.settings.base, self.visit.filter.to_query_string());
        format!("{base}/proposals/{}/amend{place}", self.proposal.id())
    }

    fn target_link(&self) -> Option<String> {
        let link = (self.visit.settings.target_link)(self.proposal)?;
        // Browsers drop tabs and line breaks, and take a backslash for a slash.
        let is_path = link.starts_with('/') && !link[1..].starts_with(['/', '\\', '\t', '\n', '\r']);
        (is_path || link.starts_with("https://") || link.starts_with("http://")).then_some(link)
    }

    /// A target that holds a secret stays out of addresses, which get logged.
    fn all_on_target(&self) -> Option<String> {
        let target = self.proposal.target();
        let filter = Filter { target: target.into(), ..Filter::of_tab(Tab::All) };
        (visible(target) == self.proposal.preview().target()).then(|| self.visit.list_address(&filter))
    }

    fn same_target(&self) -> Vec<Row> {
        self.dossier.same_target.iter().map(|other| Row::new(self.visit, other)).collect()
    }

    fn fence(&self) -> Option<ProposalId> {
        match self.dossier.obstacle {
            Some(Obstacle::Fenced(_, id)) => id,
            _ => None,
        }
    }

    fn ago(&self, time: SystemTime) -> String {
        ago(time, self.proposal.0.read_at)
    }

    fn changes(&self) -> Vec<String> {
        let Some(amendment) = self.proposal.amendment() else { return Vec::new() };
        let changes = amendment.changes(self.proposal.arguments(), &self.proposal.0.background.secrets);
        changes.iter().map(|change| visible_json(change)).collect()
    }

    fn grant_lengths(&self) -> [(&str, &str, bool); 4] {
        GRANT_LENGTHS.map(|(minutes, text)| (minutes, text, self.typed.get("minutes") == minutes))
    }

    fn agreed(&self) -> String {
        self.proposal.agreed().iter().map(words::name).collect::<Vec<_>>().join(", ")
    }

    /// What pressing Approve leads to, or what an approval now waits for.
    fn consequence(&self) -> String {
        let (proposal, settings) = (self.proposal, &self.visit.settings);
        let missing =
            proposal.need().people().saturating_sub(proposal.agreed().len().try_into().unwrap_or(u32::MAX));
        let runs_here = self.dossier.runs_here;
        let start = match &self.dossier.obstacle {
            Some(_) if runs_here => "once the other write is settled and someone starts it here",
            Some(_) => "once the other write is settled and the asker takes it up again",
            None if runs_here => "when someone starts it here",
            None if self.dossier.calls_again => "when the client makes the same call again",
            None => "when the application takes it up",
        };
        let lifetime = span(settings.approvals().approval_lifetime());

        if proposal.state() == ProposalState::Approved {
            let left = span(proposal.time_left().unwrap_or_default());
            format!("It runs once, {start}. If it has not started in {left}, the approval expires.")
        } else if missing > 1 {
            let others = if missing == 2 {
                "1 other person has".into()
            } else {
                format!("{} other people have", missing - 1)
            };
            format!("If you approve, nothing runs until {others} approved too.")
        } else if runs_here && self.dossier.obstacle.is_none() {
            "If you approve, it runs at once.".into()
        } else {
            format!(
                "If you approve, it runs {start}. That must be within {lifetime}, or the approval expires."
            )
        }
    }

    /// Why this person is not offered the main decision.
    fn why_not(&self) -> Option<String> {
        let proposal = self.proposal;
        if let Some(reason) = &self.dossier.refusal {
            return Some(format!("You may not decide this: {}", words::clause(reason)));
        }
        if proposal.state() != ProposalState::Pending || self.offers(Act::Approve) {
            return None;
        }
        Some(if proposal.agreed().contains(&self.visit.person) {
            "Your approval is recorded. It now waits for someone else. Denying it would end it for everyone."
                .into()
        } else if !proposal.is_verified() || self.dossier.is_doomed() {
            "Approving is not offered, since it would not run.".into()
        } else {
            "It was asked for on your behalf, so your own approval would not count.".into()
        })
    }

    /// A result that is an object is shown member by member, as the arguments are.
    fn result(&self) -> Vec<(String, String)> {
        let Some(json) = self.proposal.result() else { return Vec::new() };
        match serde_json::from_str::<BTreeMap<String, &RawValue>>(json) {
            Ok(members) => {
                members.iter().map(|(name, value)| (visible(name), visible_json(value.get()))).collect()
            }
            Err(_) if json == "null" => Vec::new(),
            Err(_) => vec![("value".into(), visible_json(json))],
        }
    }

    /// The note that was typed, unless it is on the record.
    fn typed_note(&self) -> &str {
        let (note, person) = (self.typed.get("note"), Some(&self.visit.person));
        let is_it = |event: &AuditEvent| (event.actor(), event.note()) == (person, Some(note.trim()));
        if self.dossier.audit.iter().any(is_it) { "" } else { note }
    }

    /// What was typed and was not stored, if no field on this page would bring it back.
    fn orphaned(&self) -> Vec<String> {
        let takes_note = |act: &Act| match act {
            Act::Amend | Act::Grant => false,
            Act::Approve => self.proposal.state() == ProposalState::Pending,
            _ => true,
        };
        let has_note_field = self.editable.is_none() && self.dossier.acts.iter().any(takes_note);
        let mut texts = Vec::new();
        if !has_note_field && !self.typed_note().is_empty() {
            texts.push(words::lines(self.typed_note()));
        }
        if self.editable.is_none() {
            for Editable { field, label, value, .. } in decision::editable(self.proposal) {
                let changed = self.typed.find(&field).filter(|typed| *typed != value);
                texts.extend(changed.map(|typed| format!("{label}: {}", words::lines(typed))));
            }
        }
        texts
    }
}

fn picture(image: &Image) -> Option<String> {
    SAFE_IMAGES
        .contains(&image.media_type())
        .then(|| format!("data:{};base64,{}", image.media_type(), image.base64()))
}

fn quota_use(quota: &QuotaLeft) -> String {
    let window = span(Duration::from_secs(quota.window_seconds));
    let left = format!(
        "{} of {} left, counted over {window}.",
        words::number(quota.left),
        words::number(quota.most)
    );
    match quota.kind {
        "ceiling" => format!("{left} This would spend {}.", words::number(quota.amount)),
        _ => format!("{left} What a person approves is not taken from it."),
    }
}
