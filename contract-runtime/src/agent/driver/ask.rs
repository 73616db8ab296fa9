//! Asks the model once.
//!
//! 1. Work out the round's settings, and send the request (`request`).
//! 2. Judge the reply (`judge`). An answer goes through its gates, and calls are left for `turn`.
//! 3. Record the attempt, for the run, its listener and its trace.
//! 4. If the answer was refused and a repair is allowed, add the request for one to the conversation.

use tokio::time::Instant;
use tracing::Instrument;

use super::{state::Driver, watch::Flow};
use crate::{
    agent::{
        attempt::{Attempt, AttemptKind},
        check::Flaw,
        end::End,
        event::Event,
        telemetry::AttemptSpan,
    },
    provider::ModelErrorKind,
    tool::Gate,
};

impl<C: Sync, T: Send + Sync> Driver<'_, C, T> {
    /// `Ok` leaves the conversation with calls to answer, a turn to continue or a request for another try.
    pub(super) async fn ask(&mut self) -> Flow<T> {
        let mut overrides = self.prepare_round().map_err(End::model_failed)?;
        self.state.spent.rounds = self.state.spent.rounds.saturating_add(1);
        let (round, repair) = (self.state.spent.rounds, self.state.repairs > 0);
        self.events.emit(Event::Request { round });

        // Overriding instructions stand in the conversation only while it is being sent.
        let mut own_system = None;
        if let Some(text) = overrides.system.take() {
            own_system = Some(self.state.conversation.replace_system(Some(text)));
        }
        let span = AttemptSpan::start(self.agent, &self.state, overrides.max_tokens);
        let started = Instant::now();
        let sent = self.fetch_reply(&overrides).instrument(span.span()).await;
        let latency = started.elapsed();
        if let Some(system) = own_system {
            self.state.conversation.replace_system(system);
        }

        let (reply, verdict) = match sent {
            Ok(reply) => {
                let verdict = self.judge(&reply).instrument(span.span()).await;
                (Some(reply), verdict)
            }
            Err(End::Unavailable { error: Some(error), .. }) if error.kind() == ModelErrorKind::Filtered => {
                (None, Err(End::Refused { reason: error.message().into(), filtered: true }))
            }
            Err(End::Unavailable { error: Some(error), .. }) if error.kind() == ModelErrorKind::BadOutput => {
                self.ask_to_rewrite(&error);
                (None, Ok(AttemptKind::SchemaFailure))
            }
            Err(end) => (None, Err(end)),
        };

        let (kind, gate) = match &verdict {
            Ok(AttemptKind::SchemaFailure) => (AttemptKind::SchemaFailure, Some(Gate::Schema)),
            Ok(kind) => (*kind, None),
            Err(end) => (kind_of(end), end.gate()),
        };
        let attempt = Attempt { round, repair, kind, gate, latency, reply };
        span.finish(&self.agent.settings, &attempt, verdict.as_ref().err());
        self.events.emit(Event::Attempt(&attempt));
        self.attempts.push(attempt);

        match verdict {
            Err(End::Invalid { flaw, errors, .. }) if self.may_repair(flaw, &errors) => {
                self.ask_for_repair(flaw, &errors)
            }
            verdict => verdict.map(drop),
        }
    }
}

fn kind_of<T>(end: &End<T>) -> AttemptKind {
    match end {
        End::Accepted { .. } => AttemptKind::Accepted,
        End::Refused { .. } => AttemptKind::Refused,
        End::Incomplete(_) | End::Unsupported { .. } => AttemptKind::Incomplete,
        End::Invalid { flaw: Flaw::Schema, .. } => AttemptKind::SchemaFailure,
        End::Invalid { .. } => AttemptKind::SemanticFailure,
        End::Denied => AttemptKind::PolicyDenial,
        End::Unavailable { .. } => AttemptKind::Unavailable,
        End::Cancelled | End::Limit(_) | End::Paused(_) | End::Uncertain | End::Mismatch => {
            AttemptKind::Interrupted
        }
    }
}
