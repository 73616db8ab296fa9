//! One page of the list, or of the grants.

use super::{
    filter::{Filter, Tab},
    problem::Problem,
    visit::Visit,
};
use crate::{
    approval::{ApprovalError, Cursor, Grant},
    tool::{PreviewField, Proposal},
};

const PAGE: usize = 50;

/// A text is looked for in batches, and in at most so many for one request.
const BATCH: u32 = 100;
pub(super) const MOST_SEARCHED: u32 = 2000;

pub(super) struct Found {
    pub(super) proposals: Vec<Proposal>,
    pub(super) next: Option<Cursor>,
    /// Of all pages together, where that is known.
    pub(super) total: Option<u32>,
}

pub(super) async fn find(visit: &Visit, filter: &Filter) -> Result<Found, Problem> {
    let (approver, person) = (visit.approver(), &visit.person);
    let query = filter.to_query(person, &visit.settings.clock)?;
    if filter.text.is_empty() {
        let page = approver.list(query.clone(), person).await?;
        let total = approver.count(query, person).await?;
        return Ok(Found { proposals: page.proposals().to_vec(), next: page.next(), total: Some(total) });
    }
    // An id, as a log or a payment provider has it, finds its proposal in any tab.
    if let Ok(id) = filter.text.parse() {
        match approver.get(id, person).await {
            Ok(proposal) => return Ok(Found { proposals: vec![proposal], next: None, total: Some(1) }),
            Err(ApprovalError::NotFound) => {}
            Err(error) => return Err(error.into()),
        }
    }

    let (wanted, mut proposals, mut next) = (filter.text.to_lowercase(), Vec::new(), filter.after);
    for _ in 0..MOST_SEARCHED / BATCH {
        let page = approver.list(query.clone().after(next).with_limit(BATCH), person).await?;
        proposals.extend(page.proposals().iter().filter(|proposal| mentions(proposal, &wanted)).cloned());
        next = page.next();
        if next.is_none() || proposals.len() >= PAGE {
            break;
        }
    }
    let total = proposals.len().try_into().ok().filter(|_| filter.after.is_none() && next.is_none());
    Ok(Found { proposals, next, total })
}

/// Secrets are masked in a preview, so no search can guess at one.
fn mentions(proposal: &Proposal, wanted: &str) -> bool {
    let preview = proposal.preview();
    let mut texts = vec![preview.summary().unwrap_or_default(), preview.tool(), preview.target()];
    texts.push(proposal.principal().id());
    texts.extend(preview.fields().iter().map(PreviewField::value));
    texts.extend(proposal.references().values().map(String::as_str));
    let text = texts.join(" ").to_lowercase();
    wanted.split_whitespace().all(|word| text.contains(word))
}

/// The grants of the visit's page, each with whether this person can revoke it, and the number of the next page.
pub(super) async fn grants(visit: &Visit) -> Result<(Vec<(Grant, bool)>, Option<usize>), Problem> {
    let earlier = visit.filter.earlier_pages;
    let mut grants =
        visit.approver().some_grants(&visit.person, earlier.saturating_mul(PAGE), PAGE + 1).await?;
    let next = (grants.len() > PAGE).then(|| earlier + 2);
    grants.truncate(PAGE);
    Ok((grants, next))
}

/// How many proposals each tab of open work holds.
pub(super) async fn counts(visit: &Visit) -> Result<Vec<(Tab, u32)>, Problem> {
    let mut counts = Vec::new();
    for tab in Tab::ALL {
        if let Some(state) = tab.state() {
            counts.push((tab, visit.approver().count(state, &visit.person).await?));
        }
    }
    Ok(counts)
}
