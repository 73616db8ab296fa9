//! The gates of a reply, and the choice to ask for a repair.

use std::fmt::Write;

use super::{state::Driver, watch::Flow};
use crate::{
    agent::{answer::Stopped, attempt::AttemptKind, check::Flaw, end::End},
    provider::{Conversation, ModelError, ModelErrorKind, Reply, StopReason},
    schema::Problems,
    tool::{Gate, explain},
};

impl<C: Sync, T: Send + Sync> Driver<'_, C, T> {
    pub(super) async fn judge(&mut self, reply: &Reply) -> Flow<T, AttemptKind> {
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
            StopReason::EndedEarly => Err(End::model_failed(ModelError::new(
                ModelErrorKind::Connection,
                "the stream ended before the reply did",
            ))),
            StopReason::Truncated | StopReason::Unknown => Err(End::Incomplete(stop)),
            StopReason::Unsupported => {
                Err(End::Unsupported { feature: reply.stop_explanation().unwrap_or_default().into() })
            }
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

    pub(super) fn may_repair(&self, flaw: Flaw, errors: &Problems) -> bool {
        self.state.repairs < self.agent.answer.repairs
            && match flaw {
                Flaw::Schema => true,
                Flaw::Mistake => !self.state.mistakes.contains(&self.summary(errors)),
                Flaw::MissingData | Flaw::BadResource => false,
            }
    }

    /// Adds the request for a repair. The original input and the refused answer are in the conversation already.
    pub(super) fn ask_for_repair(&mut self, flaw: Flaw, errors: &Problems) -> Flow<T> {
        self.may_go_on(0)?;
        let summary = self.summary(errors);
        let (opening, advice) = (Conversation::REPAIR_OPENING, "\nAnswer the same request again.");
        let mut text = explain::around(opening, summary.trim_end(), advice, &self.agent.answer.limits);
        if let Some(tool) = self.agent.answer_tool_name() {
            let _ = write!(text, " Give the answer by calling the tool `{tool}`.");
        } else if let Some(schema) = self.agent.reader.schema() {
            // A server that ignores the output format has never shown the model its schema.
            let _ = write!(text, " Reply with nothing but JSON that fits this schema:\n{}", schema.as_json());
        }
        self.state.conversation.push_user(text);
        self.state.repairs += 1;
        if flaw.gate() == Gate::Semantic {
            // A validator may quote what it looked up, and nothing says who wrote that.
            self.state.conversation.mark_untrusted();
            self.state.mistakes.push(summary);
        }
        Ok(())
    }

    /// Tells the model that the server could not read what it wrote. This costs a round, and does not count as a repair.
    pub(super) fn ask_to_rewrite(&mut self, error: &ModelError) {
        let opening = "[Not from the user] The server could not read your last reply, and nothing ran: ";
        let advice = "\nTry again, and follow the schemas exactly.";
        let text = explain::around(opening, error.message(), advice, &self.agent.answer.limits);
        self.state.conversation.push_note(text);
    }

    fn summary(&self, errors: &Problems) -> String {
        errors.summary(self.agent.answer.limits.error_bytes())
    }
}
