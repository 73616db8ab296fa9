//! A place in the list, as a query string gives it. A proposal's page carries it along, so that the way back is kept.

use super::{clock::Clock, problem::Problem, words};
use crate::{
    approval::{Cursor, Query},
    tool::{Principal, ProposalState},
};

const LONGEST_VALUE: usize = 1024;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Tab {
    #[default]
    Pending,
    Approved,
    Uncertain,
    All,
}

impl Tab {
    pub(super) const ALL: [Self; 4] = [Self::Pending, Self::Approved, Self::Uncertain, Self::All];

    pub(super) fn state(self) -> Option<ProposalState> {
        match self {
            Self::Pending => Some(ProposalState::Pending),
            Self::Approved => Some(ProposalState::Approved),
            Self::Uncertain => Some(ProposalState::Uncertain),
            Self::All => None,
        }
    }

    pub(super) fn name(self) -> &'static str {
        self.state().map_or("all", ProposalState::as_str)
    }

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Approved => "Approved",
            Self::Uncertain => "To check",
            _ => self.state().map_or("All", words::title),
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Filter {
    pub(super) tab: Tab,
    pub(super) text: String,
    /// Narrows the tab of all proposals.
    pub(super) state: Option<ProposalState>,
    pub(super) tool: String,
    pub(super) asker: String,
    pub(super) target: String,
    pub(super) from: String,
    pub(super) to: String,
    pub(super) after: Option<Cursor>,
    /// How many pages of grants come before this one.
    pub(super) earlier_pages: usize,
}

impl Filter {
    pub(super) fn parse(query: &str) -> Result<Self, Problem> {
        let mut filter = Self::default();
        for (name, value) in form_urlencoded::parse(query.as_bytes()).filter(|(_, value)| !value.is_empty()) {
            if value.len() > LONGEST_VALUE {
                return Err(Problem::bad_request("A search has at most 1,024 bytes. Try a shorter one."));
            }
            let unknown = |what| {
                Problem::bad_request(format!("This address names {what} that the inbox does not have."))
            };
            match &*name {
                "tab" => {
                    filter.tab =
                        Tab::ALL.into_iter().find(|tab| tab.name() == value).ok_or(unknown("a tab"))?;
                }
                "state" => filter.state = Some(value.parse().map_err(|_| unknown("a state"))?),
                "after" => filter.after = Some(value.parse().map_err(|_| unknown("a page"))?),
                "page" => {
                    let earlier = value.parse::<usize>().ok().and_then(|page| page.checked_sub(1));
                    filter.earlier_pages = earlier.ok_or(unknown("a page"))?;
                }
                "q" => filter.text = value.trim().into(),
                "tool" => filter.tool = value.into(),
                "asker" => filter.asker = value.into(),
                "target" => filter.target = value.into(),
                "from" => filter.from = value.into(),
                "to" => filter.to = value.into(),
                _ => {}
            }
        }
        Ok(filter)
    }

    pub(super) fn of_tab(tab: Tab) -> Self {
        Self { tab, ..Self::default() }
    }

    pub(super) fn at(&self, after: Option<Cursor>) -> Self {
        Self { after, ..self.clone() }
    }

    pub(super) fn has_conditions(&self) -> bool {
        self.state.is_some()
            || [&self.tool, &self.asker, &self.target, &self.from, &self.to].iter().any(|it| !it.is_empty())
    }

    pub(super) fn narrows(&self) -> bool {
        self.has_conditions() || !self.text.is_empty()
    }

    /// With its question mark, unless it is empty.
    pub(super) fn to_query_string(&self) -> String {
        let after = self.after.map(String::from).unwrap_or_default();
        let page = if self.earlier_pages == 0 { String::new() } else { (self.earlier_pages + 1).to_string() };
        let pairs = [
            ("tab", if self.tab == Tab::default() { "" } else { self.tab.name() }),
            ("q", &self.text),
            ("state", self.state.map_or("", ProposalState::as_str)),
            ("tool", &self.tool),
            ("asker", &self.asker),
            ("target", &self.target),
            ("from", &self.from),
            ("to", &self.to),
            ("after", &after),
            ("page", &page),
        ];
        let given = pairs.into_iter().filter(|(_, value)| !value.is_empty());
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
        if query.is_empty() { query } else { format!("?{query}") }
    }

    /// All of it but the text, which the ledger cannot search.
    pub(super) fn to_query(&self, viewer: &Principal, clock: &Clock) -> Result<Query, Problem> {
        let mut query = match self.tab.state() {
            Some(state) => Query::in_state(state).most_urgent_first(),
            None => self.state.map_or_else(Query::all, Query::in_state),
        };
        if !self.tool.is_empty() {
            query = query.for_tool(&self.tool);
        }
        if !self.target.is_empty() {
            query = query.on_target(&self.target);
        }
        if !self.asker.is_empty() {
            let asker = Principal::new(&self.asker);
            query = query.asked_by(viewer.tenant().into_iter().fold(asker, Principal::in_tenant));
        }
        let bad_date = || Problem::bad_request("Write a date as year, month and day, such as 2026-12-29.");
        if !self.from.is_empty() {
            query = query.since(clock.start_of(&self.from, 0).ok_or_else(bad_date)?);
        }
        if !self.to.is_empty() {
            query = query.until(clock.start_of(&self.to, 1).ok_or_else(bad_date)?);
        }
        Ok(query.after(self.after))
    }
}
