//! The span and the metrics of a tool call. Names follow OpenTelemetry's GenAI conventions where those have one.

use std::{borrow::Cow, time::Duration};

use tracing::{Span, field::Empty, level_filters::LevelFilter};

use super::{entry::Entry, request::Way};
use crate::{
    schema::{Arguments, MASK},
    tool::{Call, Gate, Outcome, ProposalId},
};

/// Stands in for a name that a model made up, which would make labels unbounded.
const UNKNOWN_TOOL: &str = "(unknown)";

/// One call, watched from its start.
pub(super) struct CallSpan {
    span: Span,
}

impl CallSpan {
    /// `None` if nobody listens, so that the call pays for no span.
    #[inline]
    pub(super) fn open() -> Option<Self> {
        if cfg!(feature = "metrics") || LevelFilter::current() >= LevelFilter::INFO {
            Self::open_span()
        } else {
            None
        }
    }

    fn open_span() -> Option<Self> {
        let span = tracing::info_span!(
            "execute_tool",
            otel.name = Empty,
            otel.status_code = Empty,
            gen_ai.operation.name = "execute_tool",
            gen_ai.tool.name = Empty,
            gen_ai.tool.call.id = Empty,
            gen_ai.tool.call.arguments = Empty,
            gen_ai.tool.call.result = Empty,
            error.type = Empty,
            contract.effect = Empty,
            contract.schema.version = Empty,
            contract.outcome = Empty,
            contract.gate = Empty,
            contract.replayed = Empty,
            contract.proposal.id = Empty,
            contract.latency_ms = Empty,
        );
        (cfg!(feature = "metrics") || !span.is_disabled()).then_some(Self { span })
    }

    pub(super) fn span(&self) -> Span {
        self.span.clone()
    }

    pub(super) fn begin<C>(&self, tool: Option<&Entry<C>>, way: Way<'_>) {
        if let Some(call) = way.call() {
            self.describe(tool, Some(call));
        }
        if let Way::Finish { id, .. } = way {
            self.concerns(id);
        }
    }

    fn describe<C>(&self, tool: Option<&Entry<C>>, call: Option<&Call>) {
        self.span.record("gen_ai.tool.name", name_of(tool));
        self.span.record("otel.name", format_args!("execute_tool {}", name_of(tool)));
        let Some(tool) = tool else { return };
        self.span.record("contract.effect", tool.contract.effect().as_str());
        self.span.record("contract.schema.version", tool.contract.version());
        let arguments = call
            .map(Call::arguments)
            .filter(|text| tool.trace_content && text.len() <= tool.limits.input_bytes());
        let masked = arguments.map(|text| tool.contract.input_schema().masked(text, &tool.limits));
        self.span.record("gen_ai.tool.call.arguments", masked.as_deref());
    }

    fn concerns(&self, proposal: ProposalId) {
        self.span.record("contract.proposal.id", tracing::field::display(proposal));
    }

    pub(super) fn finish<C>(
        self,
        tool: Option<&Entry<C>>,
        way: Way<'_>,
        outcome: &Outcome,
        latency: Duration,
    ) {
        // Without a call, only the proposal's row says which tool it was.
        if way.call().is_none() {
            self.describe(tool, None);
        }
        let span = &self.span;
        span.record("gen_ai.tool.call.id", Some(outcome.call_id()).filter(|id| !id.is_empty()));
        span.record("contract.outcome", outcome.code());
        span.record("contract.gate", outcome.gate().map(Gate::as_str));
        span.record("contract.replayed", outcome.is_replay().then_some(true));
        span.record("contract.latency_ms", latency.as_secs_f64() * 1e3);
        if let Some(proposal) = outcome.proposal() {
            self.concerns(proposal.id());
        } else if !outcome.is_ok() {
            span.record("error.type", outcome.code()).record("otel.status_code", "ERROR");
        }
        if let Some(tool) = tool.filter(|tool| tool.trace_content) {
            span.record("gen_ai.tool.call.result", &*result_of(tool, way.call(), outcome));
        }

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

/// A result may repeat a secret. Where the arguments that ran are not at hand to look for, all of it is masked.
fn result_of<'a, C>(tool: &Entry<C>, call: Option<&Call>, outcome: &'a Outcome) -> Cow<'a, str> {
    match call {
        _ if !tool.contract.input_schema().has_secrets() => outcome.model_text().into(),
        Some(call) if outcome.preface().is_empty() && outcome.coercions().is_empty() => {
            let echoes = tool.contract.input_schema().echoes(Arguments::Sent(call.arguments()), &tool.limits);
            echoes.mask(outcome.model_text()).into()
        }
        _ => MASK.into(),
    }
}

fn name_of<C>(tool: Option<&Entry<C>>) -> &str {
    tool.map_or(UNKNOWN_TOOL, |tool| tool.contract.name())
}
