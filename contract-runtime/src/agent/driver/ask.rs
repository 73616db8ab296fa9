//! One attempt: the request, the gates of its reply, and the choice to ask for a repair.

use std::fmt::Write;

use tokio::time::Instant;
use tracing::Instrument;

use super::{Driver, Flow};
use crate::{
    Gate,
    agent::{Attempt, AttemptKind, End, Event, Flaw, answer::Stopped, telemetry::AttemptSpan},
    provider::{ModelError, ModelErrorKind, Reply, Request, StopReason, Usage},
    schema::Problems,
    tool::explain,
};

/// For a reply without usage. English takes about 4, so the limits bind early rather than late.
const BYTES_PER_TOKEN: u64 = 3;

impl<C: Sync, T: Send + Sync> Driver<'_, C, T> {
    /// `Ok` leaves the conversation with calls to answer, a turn to continue or a request for a repair.
    pub(super) async fn ask(&mut self) -> Flow<T> {
        self.state.spent.rounds += 1;
        let (round, repair) = (self.state.spent.rounds, self.state.repairs > 0);
        (self.listener)(Event::Request { round });
        let span = AttemptSpan::start(self.agent, &self.state);

        let started = Instant::now();
        let sent = self.send().instrument(span.span()).await;
        let latency = started.elapsed();
        let (reply, verdict) = match sent {
            Ok(reply) => {
                let verdict = self.judge(&reply).instrument(span.span()).await;
                (Some(reply), verdict)
            }
            Err(end) => (None, Err(end)),
        };

        let (kind, gate) = match &verdict {
            Ok(kind) => (*kind, None),
            Err(end) => (kind_of(end), end.gate()),
        };
        let attempt = Attempt { round, repair, kind, gate, latency, reply };
        span.finish(&self.agent.settings, &attempt, verdict.as_ref().err());
        (self.listener)(Event::Attempt(&attempt));
        self.attempts.push(attempt);

        match verdict {
            Err(End::Invalid { flaw, errors, .. }) if self.may_repair(flaw, &errors) => {
                self.ask_for_repair(flaw, &errors)
            }
            verdict => verdict.map(drop),
        }
    }

    async fn send(&mut self) -> Flow<T, Reply> {
        let Self { agent, listener, watch, state, .. } = self;
        let settings = &agent.settings;
        let mut request = Request::new(&state.conversation).with_stream(settings.stream);
        request = agent.tools.iter().fold(request, Request::with_tools);
        request = agent.output_format.iter().fold(request, Request::with_output_format);
        request = settings.max_tokens.into_iter().fold(request, Request::with_max_tokens);
        request = settings.options.iter().fold(request, Request::with_options);

        let mut on_text = |text: &str| {
            if !text.is_empty() {
                listener(Event::Text(text));
            }
        };
        let reply = watch.race(settings.model.send(request.clone(), &mut on_text)).await?;
        let reply = reply.map_err(End::unreachable)?;

        // Some compatible servers fill in zeros for what they did not count.
        state.spent.usage += reply.usage().filter(|usage| usage.total_tokens() > 0).unwrap_or_else(|| {
            state.spent.estimated = true;
            let body = request.body(settings.model.provider(), settings.model.name());
            let turn = reply.turn().iter().map(|message| message.get().len()).sum::<usize>();
            Usage::new(tokens_in(body.map_or(0, |body| body.len())), tokens_in(turn.max(reply.text().len())))
        });
        state.conversation.rejoin(reply).map_err(End::unreachable)
    }

    async fn judge(&mut self, reply: &Reply) -> Flow<T, AttemptKind> {
        let attempts = self.state.repairs.saturating_add(1);
        let stop = reply.stop_reason();
        let verdict = match stop {
            StopReason::Calls => Ok(AttemptKind::Calls),
            // Asking again would start another background job, not continue this one.
            StopReason::Paused if matches!(reply.stop_code(), Some("queued" | "in_progress")) => {
                Err(End::Incomplete(stop))
            }
            StopReason::Paused => Ok(AttemptKind::Continued),
            StopReason::Done => Err(self.check_answer(reply.text(), attempts).await),
            StopReason::Refused | StopReason::Filtered => Err(End::Refused {
                reason: reply.stop_explanation().unwrap_or(reply.text()).to_owned(),
                filtered: stop == StopReason::Filtered,
            }),
            StopReason::BadOutput => {
                let errors = Problems::one("", "the provider could not read the reply or one of its calls");
                Err(End::Invalid { flaw: Flaw::Schema, errors, attempts })
            }
            StopReason::EndedEarly => Err(End::unreachable(ModelError::new(
                ModelErrorKind::Connection,
                "the stream ended before the reply did",
            ))),
            StopReason::Truncated | StopReason::Unknown => Err(End::Incomplete(stop)),
        };
        // A reply that got no verdict stays out, so that the same conversation can be run again.
        if !matches!(verdict, Err(End::Unavailable { .. } | End::Cancelled | End::Limit(_))) {
            self.state.conversation.push_reply(reply);
        }
        verdict
    }

    async fn check_answer(&mut self, text: &str, attempts: u32) -> End<T> {
        let judged = self.agent.answer.judge(&self.agent.reader, self.context, text);
        match self.watch.race(judged).await {
            Ok(Ok(value)) => End::Accepted { value, attempt: attempts },
            Ok(Err(Stopped::Flawed(flaw, errors))) => End::Invalid { flaw, errors, attempts },
            Ok(Err(Stopped::Denied)) => End::Denied,
            Ok(Err(Stopped::NoVerdict(gate))) => End::Unavailable { gate, retry_after: None, error: None },
            Err(interrupted) => interrupted,
        }
    }

    fn may_repair(&self, flaw: Flaw, errors: &Problems) -> bool {
        self.state.repairs < self.agent.answer.repairs
            && match flaw {
                Flaw::Schema => true,
                Flaw::Mistake => !self.state.mistakes.contains(&self.summary(errors)),
                Flaw::MissingData | Flaw::BadResource => false,
            }
    }

    /// The original input and the refused answer are in the conversation already.
    fn ask_for_repair(&mut self, flaw: Flaw, errors: &Problems) -> Flow<T> {
        self.may_go_on(0)?;
        let summary = self.summary(errors);
        let (opening, advice) = ("Your answer was not accepted.\n", "\nAnswer the same request again.");
        let mut text = explain::around(opening, summary.trim_end(), advice, &self.agent.answer.limits);
        if let Some(schema) = self.agent.reader.schema() {
            // A server that ignores the output format has never shown the model its schema.
            let _ = write!(text, " Reply with nothing but JSON that fits this schema:\n{}", schema.as_json());
        }
        self.state.conversation.push_user(text);
        self.state.repairs += 1;
        if flaw.gate() == Gate::Semantic {
            self.state.mistakes.push(summary);
        }
        Ok(())
    }

    fn summary(&self, errors: &Problems) -> String {
        errors.summary(self.agent.answer.limits.error_bytes())
    }
}

fn kind_of<T>(end: &End<T>) -> AttemptKind {
    match end {
        End::Accepted { .. } => AttemptKind::Accepted,
        End::Refused { .. } => AttemptKind::Refused,
        End::Incomplete(_) => AttemptKind::Incomplete,
        End::Invalid { flaw: Flaw::Schema, .. } => AttemptKind::SchemaFailure,
        End::Invalid { .. } => AttemptKind::SemanticFailure,
        End::Denied => AttemptKind::PolicyDenial,
        End::Unavailable { .. } => AttemptKind::Unavailable,
        End::Cancelled | End::Limit(_) | End::Paused(_) | End::Uncertain | End::Mismatch => {
            AttemptKind::Interrupted
        }
    }
}

fn tokens_in(bytes: usize) -> u64 {
    u64::try_from(bytes).unwrap_or(u64::MAX).div_ceil(BYTES_PER_TOKEN)
}
