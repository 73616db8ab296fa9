//! What every page has around its content.

use crate::{
    approval::Query,
    inbox::{
        filter::{Filter, Tab},
        settings::Settings,
        visit::Visit,
        words,
    },
};

pub(super) struct Frame<'a> {
    pub(super) settings: &'a Settings,
    /// Who is signed in, where that is known.
    pub(super) person: Option<String>,
    pub(super) form_token: String,
}

impl<'a> Frame<'a> {
    pub(super) fn of(visit: &'a Visit) -> Self {
        let settings = &*visit.settings;
        Self {
            settings,
            person: Some(words::name(&visit.person)),
            form_token: settings.form_token(&visit.person),
        }
    }
}

pub(super) struct TabLink {
    pub(super) title: &'static str,
    pub(super) address: String,
    pub(super) count: Option<String>,
    pub(super) is_current: bool,
}

/// `current` is `None` on the page of grants.
pub(super) fn tabs(visit: &Visit, counts: &[(Tab, u32)], current: Option<Tab>) -> Vec<TabLink> {
    let mut links = Vec::new();
    for tab in Tab::ALL {
        let count = counts.iter().find(|(counted, count)| *counted == tab && *count > 0);
        links.push(TabLink {
            title: tab.title(),
            address: visit.list_address(&Filter::of_tab(tab)),
            count: count.map(|&(_, count)| counted(count)),
            is_current: current == Some(tab),
        });
    }
    if visit.settings.approvals().keeps_quotas() {
        let address = format!("{}/grants", visit.settings.base);
        links.push(TabLink { title: "Grants", address, count: None, is_current: current.is_none() });
    }
    links
}

pub(super) fn counted(count: u32) -> String {
    words::number(count.into()) + if count >= Query::MOST_COUNTED { "+" } else { "" }
}
