use askama::Template;
use http::StatusCode;

use super::{
    frame::{self, Frame, TabLink, counted},
    row::Row,
};
use crate::{
    inbox::{
        filter::{Filter, Tab},
        problem::Problem,
        reply::{self, Reply},
        search::{self, Found, MOST_SEARCHED},
        visit::Visit,
        words,
    },
    tool::ProposalState,
};

#[derive(Template)]
#[template(path = "inbox/list.html")]
struct ListPage<'a> {
    frame: Frame<'a>,
    visit: &'a Visit,
    filter: &'a Filter,
    tabs: Vec<TabLink>,
    uncertain: u32,
    summary: String,
    rows: Vec<Row>,
    next: Option<String>,
}

pub(in crate::inbox) async fn list(visit: &Visit) -> Result<Reply, Problem> {
    let (filter, counts) = (&visit.filter, search::counts(visit).await?);
    let found = search::find(visit, filter).await?;
    let page = ListPage {
        frame: Frame::of(visit),
        visit,
        filter,
        tabs: frame::tabs(visit, &counts, Some(filter.tab)),
        uncertain: counts.iter().filter(|(tab, _)| *tab == Tab::Uncertain).map(|(_, count)| count).sum(),
        summary: summary(filter, &found),
        rows: found.proposals.iter().map(|proposal| Row::new(visit, proposal)).collect(),
        next: found.next.map(|next| visit.list_address(&filter.at(Some(next)))),
    };
    Ok(reply::html(StatusCode::OK, &page))
}

/// How many there are, or why there are none.
fn summary(filter: &Filter, found: &Found) -> String {
    let shown = found.proposals.len();
    let order = if filter.tab == Tab::All { "newest first" } else { "most urgent first" };
    match (shown, found.total) {
        (0, Some(0)) if filter.narrows() => "No request in this tab fits the search.".into(),
        (0, Some(0)) => match filter.tab {
            Tab::Pending => "Nothing here: no request waits for a decision.",
            Tab::Approved => "Nothing here: no approved request waits to start.",
            Tab::Uncertain => "Nothing here: the outcome of every write is known.",
            Tab::All => "Nothing here yet. The writes that a model asks for will be listed.",
        }
        .into(),
        (0, Some(total)) => format!("This page is now empty, but the list still has {}.", requests(total)),
        (0, None) if found.next.is_some() => {
            format!(
                "None of the next {} fits the search. There are more to look through.",
                words::number(MOST_SEARCHED.into())
            )
        }
        (0, None) => "No more fit the search.".into(),
        (_, Some(total)) if total as usize == shown => format!("{}, {order}", requests(total)),
        (_, Some(total)) => format!("{shown} of {}, {order}", requests(total)),
        (_, None) => format!("{shown} found on this page, {order}"),
    }
}

fn requests(count: u32) -> String {
    format!("{} {}", counted(count), if count == 1 { "request" } else { "requests" })
}

impl ListPage<'_> {
    fn address_of_tab(&self, tab: Tab) -> String {
        self.visit.list_address(&Filter::of_tab(tab))
    }

    fn first_page(&self) -> String {
        self.visit.list_address(&self.filter.at(None))
    }

    fn same_search_everywhere(&self) -> String {
        self.visit.list_address(&Filter { tab: Tab::All, ..self.filter.at(None) })
    }

    fn states(&self) -> impl Iterator<Item = (ProposalState, bool)> {
        ProposalState::ALL.iter().map(|&state| (state, self.filter.state == Some(state)))
    }
}
