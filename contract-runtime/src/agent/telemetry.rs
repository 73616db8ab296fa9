//! The spans and metrics of a run and its attempts. Names follow OpenTelemetry's GenAI conventions where those have
//! one.

use serde_json::json;
use tokio::time::Instant;
use tracing::{Span, field::Empty};

use super::{
    attempt::{Attempt, AttemptKind},
    end::End,
    paused::RunState,
    run::Run,
    settings::{Settings, Shared},
};
use crate::{
    provider::{Provider, Reply, Usage},
    tool::Gate,
};

/// A run from its start or its resumption. Its attempts and calls are inside it.
pub(super) struct RunSpan {
    span: Span,
    started: Instant,
}

impl RunSpan {
    pub(super) fn start<C, T>(agent: &Shared<C, T>, state: &RunState) -> Self {
        let settings = &agent.settings;
        let span = tracing::info_span!(
            "invoke_agent",
            otel.name = format_args!("invoke_agent {}", settings.name),
            otel.status_code = Empty,
            gen_ai.operation.name = "invoke_agent",
            gen_ai.agent.name = settings.name,
            gen_ai.provider.name = vendor(settings.model.provider()),
            gen_ai.request.model = settings.model.name(),
            gen_ai.usage.input_tokens = Empty,
            gen_ai.usage.output_tokens = Empty,
            gen_ai.usage.cache_read.input_tokens = Empty,
            gen_ai.usage.cache_creation.input_tokens = Empty,
            gen_ai.usage.reasoning.output_tokens = Empty,
            error.type = Empty,
            contract.run.id = format_args!("{:016x}", state.id),
            contract.resumed = (!state.waiting.is_empty()).then_some(true),
            contract.outcome = Empty,
            contract.gate = Empty,
            contract.limit = Empty,
            contract.latency_ms = Empty,
        );
        Self { span, started: Instant::now() }
    }

    pub(super) fn span(&self) -> Span {
        self.span.clone()
    }

    pub(super) fn finish<T>(self, settings: &Settings, run: &Run<T>) {
        let (span, latency, end) = (&self.span, self.started.elapsed(), run.end());
        record_outcome(span, end.code(), end.gate(), latency.as_secs_f64());
        record_usage(span, run.attempts().iter().filter_map(usage_of).reduce(|sum, usage| sum + usage));
        if let End::Limit(limit) = end {
            span.record("contract.limit", limit.as_str());
        }
        if !matches!(end, End::Accepted { .. } | End::Paused(_)) {
            record_error(span, end.code(), Some(end));
        }
        measure::run(settings, end, latency);
    }
}

/// One request to the model, with the checks of its answer.
pub(super) struct AttemptSpan(Span);

impl AttemptSpan {
    pub(super) fn start<C, T>(agent: &Shared<C, T>, state: &RunState, max_tokens: Option<u32>) -> Self {
        let (settings, answer) = (&agent.settings, &agent.answer);
        let span = tracing::info_span!(
            "chat",
            otel.name = format_args!("chat {}", settings.model.name()),
            otel.kind = "client",
            otel.status_code = Empty,
            gen_ai.operation.name = "chat",
            gen_ai.provider.name = vendor(settings.model.provider()),
            gen_ai.request.model = settings.model.name(),
            gen_ai.request.max_tokens = max_tokens.map(i64::from),
            gen_ai.output.type = if agent.reader.schema().is_some() { "json" } else { "text" },
            gen_ai.response.model = Empty,
            gen_ai.response.id = Empty,
            gen_ai.response.finish_reasons = Empty,
            gen_ai.usage.input_tokens = Empty,
            gen_ai.usage.output_tokens = Empty,
            gen_ai.usage.cache_read.input_tokens = Empty,
            gen_ai.usage.cache_creation.input_tokens = Empty,
            gen_ai.usage.reasoning.output_tokens = Empty,
            error.type = Empty,
            contract.round = i64::from(state.spent.rounds),
            contract.repair = (state.repairs > 0).then_some(true),
            contract.prompt.version = settings.prompt_version,
            contract.schema.version = answer.version,
            contract.validator.version = answer.validator_version,
            contract.outcome = Empty,
            contract.gate = Empty,
            contract.latency_ms = Empty,
            contract.conversation = Empty,
            contract.reply = Empty,
        );
        if settings.trace_content && !span.is_disabled() {
            span.record("contract.conversation", serde_json::to_string(&state.conversation).ok());
        }
        Self(span)
    }

    pub(super) fn span(&self) -> Span {
        self.0.clone()
    }

    pub(super) fn finish<T>(self, settings: &Settings, attempt: &Attempt, end: Option<&End<T>>) {
        let span = &self.0;
        record_outcome(span, attempt.kind().code(), attempt.gate(), attempt.latency().as_secs_f64());
        record_usage(span, usage_of(attempt));
        if !matches!(attempt.kind(), AttemptKind::Accepted | AttemptKind::Calls | AttemptKind::Continued) {
            record_error(span, attempt.kind().code(), end);
        }
        if let Some(reply) = attempt.reply().filter(|_| !span.is_disabled()) {
            span.record("gen_ai.response.model", reply.model());
            span.record("gen_ai.response.id", reply.id());
            span.record(
                "gen_ai.response.finish_reasons",
                reply.stop_code().unwrap_or(reply.stop_reason().code()),
            );
            span.record("contract.reply", settings.trace_content.then(|| content_of(reply)));
        }
        measure::attempt(settings, attempt);
    }
}

fn usage_of(attempt: &Attempt) -> Option<Usage> {
    attempt.reply()?.usage()
}

fn content_of(reply: &Reply) -> String {
    let calls = reply.calls().iter().map(|call| json!({"name": call.name(), "arguments": call.arguments()}));
    json!({"text": reply.text(), "calls": calls.collect::<Vec<_>>()}).to_string()
}

fn record_outcome(span: &Span, outcome: &str, gate: Option<Gate>, seconds: f64) {
    span.record("contract.outcome", outcome);
    span.record("contract.gate", gate.map(Gate::as_str));
    span.record("contract.latency_ms", seconds * 1e3);
}

fn record_usage(span: &Span, usage: Option<Usage>) {
    let Some(usage) = usage else { return };
    for (field, tokens) in [
        ("gen_ai.usage.input_tokens", usage.input_tokens()),
        ("gen_ai.usage.output_tokens", usage.output_tokens()),
        ("gen_ai.usage.cache_read.input_tokens", usage.cached_tokens()),
        ("gen_ai.usage.cache_creation.input_tokens", usage.cache_write_tokens()),
        ("gen_ai.usage.reasoning.output_tokens", usage.reasoning_tokens()),
    ] {
        // OpenTelemetry has no unsigned integers, and its bridge would turn one into a string.
        span.record(field, i64::try_from(tokens).unwrap_or(i64::MAX));
    }
}

/// A model's error is named by its kind, such as `rate_limited`. Its message could quote the prompt.
fn record_error<T>(span: &Span, outcome: &str, end: Option<&End<T>>) {
    let error = match end {
        Some(End::Unavailable { error: Some(error), .. }) => error.kind().code(),
        _ => outcome,
    };
    span.record("error.type", error).record("otel.status_code", "ERROR");
}

/// OpenTelemetry's name for the vendor whose format this is.
fn vendor(provider: Provider) -> &'static str {
    match provider {
        Provider::OpenAiChat | Provider::OpenAiResponses => "openai",
        Provider::Anthropic => "anthropic",
        Provider::Gemini | Provider::GeminiInteractions => "gcp.gemini",
        Provider::Bedrock => "aws.bedrock",
    }
}

/// Every label is the application's or from a fixed list: none comes from a model or a server.
#[cfg(feature = "metrics")]
mod measure {
    use std::time::Duration;

    use metrics::{Label, counter, histogram};

    use super::{Attempt, End, Gate, Settings, usage_of};

    fn labels(settings: &Settings, more: &[(&'static str, &'static str)]) -> Vec<Label> {
        let own = [
            Label::new("agent", settings.name.clone()),
            Label::new("model", settings.model.name().to_owned()),
        ];
        own.into_iter().chain(more.iter().map(Label::from)).collect()
    }

    fn gate(gate: Option<Gate>) -> (&'static str, &'static str) {
        ("gate", gate.map_or("none", Gate::as_str))
    }

    pub(super) fn run<T>(settings: &Settings, end: &End<T>, latency: Duration) {
        let labels = labels(settings, &[("outcome", end.code()), gate(end.gate())]);
        counter!("contract_runs_total", labels.iter()).increment(1);
        histogram!("contract_run_duration_seconds", labels).record(latency);
    }

    pub(super) fn attempt(settings: &Settings, attempt: &Attempt) {
        if let Some(usage) = usage_of(attempt) {
            for (direction, tokens) in [("input", usage.input_tokens()), ("output", usage.output_tokens())] {
                counter!("contract_model_tokens_total", labels(settings, &[("type", direction)]))
                    .increment(tokens);
            }
        }
        let repair = ("repair", if attempt.is_repair() { "true" } else { "false" });
        let labels = labels(settings, &[("outcome", attempt.kind().code()), gate(attempt.gate()), repair]);
        counter!("contract_model_attempts_total", labels.iter()).increment(1);
        histogram!("contract_model_attempt_duration_seconds", labels).record(attempt.latency());
    }
}

#[cfg(not(feature = "metrics"))]
mod measure {
    use std::time::Duration;

    use super::{Attempt, End, Settings};

    pub(super) fn run<T>(_: &Settings, _: &End<T>, _: Duration) {}

    pub(super) fn attempt(_: &Settings, _: &Attempt) {}
}
