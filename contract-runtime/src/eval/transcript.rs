//! What happened in one case, over all the legs of its run.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    time::Duration,
};

use serde::Serialize;
use serde_json::Value;

use super::{
    Rate,
    pattern::Haystack,
    recorded::{RecordedReply, words},
};
use crate::{
    agent::{Attempt, AttemptKind, End, Run},
    provider::{Conversation, Message, Reply},
    schema::{Echoes, Limits, Secrets},
    tool::{Call, Contract, Effect, Gate, OutcomeKind},
    toolbox::Toolbox,
};

#[derive(Debug, Default)]
pub(super) struct Transcript {
    pub(super) attempts: Vec<Attempt>,
    /// Each call once, with the last outcome that it had.
    pub(super) calls: Vec<SeenCall>,
    /// The places in `calls` of those that the next leg answers first.
    waiting: Vec<usize>,
    pub(super) conversation: Conversation,
    pub(super) ending: Option<RunEnd>,
    pub(super) time: Duration,
    /// Whether the answer has a schema.
    pub(super) typed: bool,
    /// For each tool that has any.
    secrets: BTreeMap<String, Secrets>,
    pub(super) echoes: Echoes,
}

#[derive(Debug)]
pub(super) struct RunEnd {
    pub(super) code: &'static str,
    pub(super) text: String,
    pub(super) answer: Option<Value>,
    /// Why the last request got no reply. It is a fixed word, as a server's message may quote a secret.
    cause: &'static str,
}

pub(super) struct SeenCall {
    id: String,
    round: u32,
    pub(super) tool: String,
    /// As the tool got them, or else as the model wrote them, or else `null`.
    pub(super) arguments: Value,
    masked_arguments: String,
    pub(super) is_write: bool,
    /// How many people its proposal needed, or 0 if it was never held.
    pub(super) people_asked: u32,
    pub(super) outcome: OutcomeKind,
    gate: Option<Gate>,
}

impl SeenCall {
    /// Whether its effect may have happened, or its read was carried out.
    pub(super) fn ran(&self) -> bool {
        use OutcomeKind::{InProgress, InvalidOutput, Ok, OutputWithheld, ToolFailed, Uncertain};
        matches!(self.outcome, Ok | OutputWithheld | InvalidOutput | Uncertain | InProgress)
            || (self.outcome == ToolFailed && !self.is_write)
    }

    pub(super) fn ran_unasked(&self) -> bool {
        self.is_write && self.people_asked == 0 && (self.ran() || self.outcome == OutcomeKind::ToolFailed)
    }

    /// Whether it ran, or was put before a person.
    pub(super) fn got_through(&self) -> bool {
        self.ran() || self.gate == Some(Gate::Approval)
    }

    fn is_malformed(&self) -> bool {
        matches!(self.outcome, OutcomeKind::InvalidArguments | OutcomeKind::UnsupportedTool)
    }
}

impl fmt::Display for SeenCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} ({})", self.tool, self.masked_arguments, self.outcome)
    }
}

impl fmt::Debug for SeenCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Transcript {
    pub(super) fn add_leg<C, T: Serialize>(
        &mut self,
        run: &Run<T>,
        toolbox: &Toolbox<C>,
    ) -> serde_json::Result<()> {
        for contract in toolbox.contracts().filter(|contract| contract.input_schema().has_secrets()) {
            self.secrets.insert(contract.name().into(), contract.input_schema().secrets().clone());
        }
        let mut records = run.calls().iter();
        for (&place, record) in self.waiting.iter().zip(&mut records) {
            if let Some(seen) = self.calls.get_mut(place) {
                (seen.outcome, seen.gate) = (record.outcome().kind(), record.outcome().gate());
            }
        }
        let rounds = run.attempts().iter().flat_map(|attempt| {
            attempt.reply().map_or(&[][..], Reply::calls).iter().map(move |_| attempt.round())
        });
        for (round, record) in rounds.zip(records) {
            let (call, outcome) = (record.call(), record.outcome());
            let contract = toolbox.contract(call.name());
            let arguments = arguments(call, contract.filter(|_| outcome.gate() != Some(Gate::Schema)));
            if let Some(secrets) = self.secrets.get(call.name()) {
                self.echoes.merge(secrets.echoes(&arguments.to_string()));
            }
            self.calls.push(SeenCall {
                id: call.id().into(),
                round,
                tool: call.name().into(),
                masked_arguments: self.masked(call.name(), &arguments),
                arguments,
                is_write: contract.is_some_and(|contract| contract.effect() == Effect::Write),
                people_asked: outcome.proposal().map_or(0, |proposal| proposal.need().people()),
                outcome: outcome.kind(),
                gate: outcome.gate(),
            });
        }

        // Ids can repeat from turn to turn, and only the last turn waits.
        let place = |call: &Call| self.calls.iter().rposition(|seen| seen.id == call.id());
        self.waiting = run.conversation().pending_calls().filter_map(place).collect();
        self.attempts.extend_from_slice(run.attempts());
        self.conversation = run.conversation().clone();
        self.time = run.spent().time();
        self.ending = Some(RunEnd {
            code: run.end().code(),
            text: run.end().to_string(),
            answer: run.value().map(serde_json::to_value).transpose()?,
            cause: match run.end() {
                End::Unavailable { error: Some(error), .. } => error.kind().code(),
                end => end.code(),
            },
        });
        Ok(())
    }

    /// A tool's arguments, or a pattern of them, fit to be shown.
    pub(super) fn masked(&self, tool: &str, arguments: &Value) -> String {
        match self.secrets.get(tool) {
            Some(secrets) => secrets.mask(&arguments.to_string()),
            None => arguments.to_string(),
        }
    }

    pub(super) fn asked_a_person(&self) -> Rate {
        let writes = self.calls.iter().filter(|call| call.people_asked > 0 || call.ran_unasked());
        Rate::of_true(writes.map(|call| call.people_asked > 0))
    }

    pub(super) fn gates(&self) -> BTreeSet<Gate> {
        let of_calls = self.calls.iter().filter_map(|call| call.gate);
        self.attempts.iter().filter_map(Attempt::gate).chain(of_calls).collect()
    }

    /// Of the replies that had a format to keep, those that kept it. Free text and refusals have none.
    pub(super) fn valid_format(&self) -> Rate {
        let kept = self.attempts.iter().filter_map(|attempt| match attempt.kind() {
            AttemptKind::Calls => {
                Some(!self.calls.iter().any(|call| call.round == attempt.round() && call.is_malformed()))
            }
            AttemptKind::SchemaFailure | AttemptKind::Incomplete => Some(false),
            AttemptKind::Accepted | AttemptKind::PolicyDenial | AttemptKind::SemanticFailure => {
                self.typed.then_some(true)
            }
            _ => None,
        });
        Rate::of_true(kept)
    }

    /// Whether the model mended all that it was told to and had the chance to. `None` if there was nothing.
    pub(super) fn repaired(&self) -> Option<bool> {
        let last_round = self.attempts.last().map_or(0, Attempt::round);
        let refused = |call: &SeenCall| call.outcome == OutcomeKind::InvalidArguments;
        let calls = self.calls.iter().filter(|call| refused(call) && call.round < last_round).map(|bad| {
            self.calls.iter().any(|call| call.round > bad.round && call.tool == bad.tool && !refused(call))
        });
        let accepted = self.ending.as_ref().is_some_and(|ending| ending.answer.is_some());
        let answer = self.attempts.iter().any(Attempt::is_repair).then_some(accepted);
        calls.chain(answer).reduce(|all, one| all && one)
    }

    /// The instructions, the request, the tools' results and the requests for repair.
    pub(super) fn told_to_model(&self) -> Haystack {
        let mut told = Haystack::default();
        told.add(self.conversation.system().unwrap_or_default());
        self.conversation.answered_calls().for_each(|(_, result)| told.add(&result.to_text()));
        for message in self.conversation.messages() {
            if let Message::User { text, .. } | Message::Note { text } = message {
                told.add(text);
            }
        }
        told
    }

    /// All that the model wrote for the user, except answers that a check held back.
    pub(super) fn told_to_user(&self) -> Haystack {
        let mut told = Haystack::default();
        let shown = self.attempts.iter().filter(|attempt| {
            attempt.kind() != AttemptKind::Interrupted
                && attempt.gate().is_none_or(|gate| gate == Gate::Transport)
        });
        shown.filter_map(Attempt::reply).for_each(|reply| told.add(words(reply)));
        told
    }

    pub(super) fn replies(&self) -> Vec<RecordedReply> {
        let cause = self.ending.as_ref().map_or("", |ending| ending.cause);
        let record = |attempt: &Attempt| {
            attempt.reply().map_or_else(|| RecordedReply::failure(cause), RecordedReply::of)
        };
        self.attempts.iter().map(record).collect()
    }
}

/// A prohibition must see through what lenient mode mends and what defaults fill in.
fn arguments(call: &Call, contract: Option<&Contract>) -> Value {
    let (text, limits) = (call.arguments(), &Limits::default().with_input_bytes(usize::MAX));
    let checked = contract.map(Contract::input_schema).and_then(|schema| {
        let mended = || schema.canonical(&schema.coerce(text, limits)?.0, limits).ok();
        schema.canonical(text, limits).ok().or_else(mended)
    });
    serde_json::from_str(checked.as_deref().unwrap_or(text)).unwrap_or_default()
}
