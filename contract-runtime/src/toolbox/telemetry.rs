//! The span and the metrics of a tool call. Names follow OpenTelemetry's GenAI conventions where those have one.

use std::{borrow::Cow, time::Duration};

use tracing::{
    Span,
    field::{Empty, display},
    level_filters::LevelFilter,
};

use super::{entry::Entry, request::Way};
use crate::{
    schema::{Arguments, Limits, MASK},
    tool::{Call, Contract, Gate, Outcome},
};

/// Stands in for a name that a model made up, which would make labels unbounded.
const UNKNOWN_TOOL: &str = "(unknown)";

/// What a span needs of a tool.
#[derive(Clone, Copy)]
pub(super) struct Traced<'a> {
    contract: &'a Contract,
    limits: &'a Limits,
    shows_content: bool,
}

impl<'a> Traced<'a> {
    pub(super) fn of<C>(tool: &'a Entry<C>) -> Self {
        Self { contract: &tool.contract, limits: &tool.limits, shows_content: tool.trace_content }
    }
}

/// One call, watched from its start.
pub(super) struct CallSpan {
    span: Span,
}

impl CallSpan {
    /// `None` if nobody listens, so that the call pays for no span.
    #[inline]
    pub(super) fn open<C>(tool: Option<&Entry<C>>, way: Way<'_>) -> Option<Self> {
        if cfg!(feature = "metrics") || LevelFilter::current() >= LevelFilter::INFO {
            Self::open_span(tool.map(Traced::of), way)
        } else {
            None
        }
    }

    // A subscriber takes a lock and formats for each batch of fields, so there are two: this one and the last.
    fn open_span(tool: Option<Traced<'_>>, way: Way<'_>) -> Option<Self> {
        let name = way.call().map(|_| name_of(tool));
        let proposal = match way {
            Way::Finish { id, .. } => Some(display(id)),
            Way::Dispatch(..) => None,
        };
        let span = tracing::info_span!(
            "execute_tool",
            otel.name = name.map(otel_name),
            otel.status_code = Empty,
            gen_ai.operation.name = "execute_tool",
            gen_ai.tool.name = name,
            gen_ai.tool.call.id = Empty,
            gen_ai.tool.call.arguments = tool.zip(way.call()).and_then(arguments_of).as_deref(),
            gen_ai.tool.call.result = Empty,
            error.type = Empty,
            contract.effect = tool.map(|tool| tool.contract.effect().as_str()),
            contract.schema.version = tool.map(|tool| tool.contract.version()),
            contract.outcome = Empty,
            contract.gate = Empty,
            contract.replayed = Empty,
            contract.proposal.id = proposal,
            contract.latency_ms = Empty,
        );
        (cfg!(feature = "metrics") || !span.is_disabled()).then_some(Self { span })
    }

    pub(super) fn span(&self) -> Span {
        self.span.clone()
    }

    pub(super) fn finish(self, tool: Option<Traced<'_>>, way: Way<'_>, outcome: &Outcome, latency: Duration) {
        // Without a call, only the proposal's row says which tool it was.
        if way.call().is_none() {
            tracing::record_all!(
                self.span,
                otel.name = otel_name(name_of(tool)),
                gen_ai.tool.name = name_of(tool),
                contract.effect = tool.map(|tool| tool.contract.effect().as_str()),
                contract.schema.version = tool.map(|tool| tool.contract.version()),
            );
        }
        let error = (outcome.proposal().is_none() && !outcome.is_ok()).then(|| outcome.code());
        let result = tool.filter(|tool| tool.shows_content).map(|tool| result_of(tool, way.call(), outcome));
        tracing::record_all!(
            self.span,
            gen_ai.tool.call.id = Some(outcome.call_id()).filter(|id| !id.is_empty()),
            contract.outcome = outcome.code(),
            contract.gate = outcome.gate().map(Gate::as_str),
            contract.replayed = outcome.is_replay().then_some(true),
            contract.latency_ms = latency.as_secs_f64() * 1e3,
            contract.proposal.id = outcome.proposal().map(|proposal| display(proposal.id())),
            error.type = error,
            otel.status_code = error.map(|_| "ERROR"),
            gen_ai.tool.call.result = result.as_deref(),
        );

        #[cfg(feature = "metrics")]
        {
            let (tool, gate) = (name_of(tool).to_owned(), outcome.gate().map_or("none", Gate::as_str));
            let labels = [
                ("tool", metrics::SharedString::from(tool)),
                ("outcome", outcome.code().into()),
                ("gate", gate.into()),
            ];
            metrics::counter!("contract_tool_calls_total", &labels).increment(1);
            metrics::histogram!("contract_tool_call_duration_seconds", &labels).record(latency);
        }
    }
}

fn otel_name(tool: &str) -> String {
    ["execute_tool ", tool].concat()
}

fn arguments_of<'a>((tool, call): (Traced<'_>, &'a Call)) -> Option<Cow<'a, str>> {
    let is_shown = tool.shows_content && call.arguments().len() <= tool.limits.input_bytes();
    is_shown.then(|| tool.contract.input_schema().masked(call.arguments(), tool.limits))
}

/// A result may repeat a secret. Where the arguments that ran are not at hand to look for, all of it is masked.
fn result_of<'a>(tool: Traced<'_>, call: Option<&Call>, outcome: &'a Outcome) -> Cow<'a, str> {
    match call {
        _ if !tool.contract.input_schema().has_secrets() => outcome.model_text().into(),
        Some(call) if outcome.preface().is_empty() && outcome.coercions().is_empty() => {
            let echoes = tool.contract.input_schema().echoes(Arguments::Sent(call.arguments()), tool.limits);
            echoes.mask(outcome.model_text()).into()
        }
        _ => MASK.into(),
    }
}

fn name_of(tool: Option<Traced<'_>>) -> &str {
    tool.map_or(UNKNOWN_TOOL, |tool| tool.contract.name())
}
