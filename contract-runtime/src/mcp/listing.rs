//! What `tools/list` says, worked out once.

use std::sync::Arc;

use rmcp::{
    RoleServer,
    model::{Tool, ToolAnnotations},
    service::RequestContext,
};

use super::schemas;
use crate::tool::{Contract, Effect};

/// The two families of revisions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Era {
    /// Before 2026-07-28: structured results are objects, and the server may send requests.
    Sessions,
    /// From 2026-07-28: any JSON is a result, and the server asks by answering `input_required`.
    Stateless,
}

impl Era {
    pub(super) fn of(request: &RequestContext<RoleServer>) -> Self {
        match request.protocol_version() {
            Some(version) if !version.has_initialize() => Self::Stateless,
            _ => Self::Sessions,
        }
    }
}

pub(super) struct Listing {
    sessions: Vec<Tool>,
    stateless: Vec<Tool>,
}

impl Listing {
    pub(super) fn new<'a>(contracts: impl Iterator<Item = &'a Contract>) -> Self {
        let (sessions, stateless) = contracts.map(describe).unzip();
        Self { sessions, stateless }
    }

    /// In the order of the contracts.
    pub(super) fn tools(&self, era: Era) -> &[Tool] {
        match era {
            Era::Sessions => &self.sessions,
            Era::Stateless => &self.stateless,
        }
    }
}

fn describe(contract: &Contract) -> (Tool, Tool) {
    let (name, description) = (contract.name().to_owned(), contract.description().to_owned());
    let mut stateless = Tool::new(name, description, schemas::input(contract.input_schema()));
    stateless.title = contract.title().map(str::to_owned);
    stateless.annotations = Some(annotations(contract.effect()));

    let mut sessions = stateless.clone();
    if let Some(schema) = contract.output_schema() {
        let output = Arc::new(schemas::output(schema));
        sessions.output_schema = Some(if schemas::is_object(schema) {
            Arc::clone(&output)
        } else {
            Arc::new(schemas::wrapped((*output).clone()))
        });
        stateless.output_schema = Some(output);
    }
    (sessions, stateless)
}

/// A contract does not say what a write destroys or what a tool reaches, so the hints assume the worst.
fn annotations(effect: Effect) -> ToolAnnotations {
    let reads = effect == Effect::Read;
    ToolAnnotations::new().read_only(reads).destructive(!reads).idempotent(reads)
}
