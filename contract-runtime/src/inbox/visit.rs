use std::sync::Arc;

use super::{filter::Filter, settings::Settings};
use crate::{
    approval::Approver,
    tool::{Principal, ProposalId},
};

/// One request of someone who is signed in.
#[derive(Clone)]
pub(super) struct Visit {
    pub(super) settings: Arc<Settings>,
    pub(super) person: Principal,
    pub(super) filter: Filter,
}

impl Visit {
    pub(super) fn approver(&self) -> &Approver {
        &self.settings.approver
    }

    pub(super) fn list_address(&self, filter: &Filter) -> String {
        format!("{}/{}", self.settings.base, filter.to_query_string())
    }

    pub(super) fn address_of(&self, id: ProposalId) -> String {
        format!("{}/proposals/{id}{}", self.settings.base, self.filter.to_query_string())
    }
}
