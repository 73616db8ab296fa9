//! What has become of a turn's calls, and the results that the loop gives in its own words.

use super::watch::Flow;
use crate::{
    agent::{end::End, run::CallRecord},
    provider::{Conversation, ToolResult},
    tool::{Call, Controls, Gate, Outcome, OutcomeKind, ProposalId, Verdict},
};

pub(super) struct Settled {
    /// The call's place in its turn.
    pub(super) place: usize,
    pub(super) record: CallRecord,
    in_own_words: bool,
}

impl Settled {
    pub(super) fn new(place: usize, call: Call, outcome: Outcome, awaits: Option<ProposalId>) -> Self {
        Self { place, record: CallRecord { call, outcome, awaits }, in_own_words: false }
    }

    fn refused(place: usize, call: Call, verdict: Verdict) -> Self {
        let outcome = verdict.answering(call.shared_id());
        Self { in_own_words: true, ..Self::new(place, call, outcome, None) }
    }

    pub(super) fn not_started(place: usize, call: Call) -> Self {
        let text = "Not run: the run ended before this call's turn came. It changed nothing.";
        Self::refused(place, call, Verdict::new(OutcomeKind::Unavailable, text).at(Gate::Execution))
    }

    pub(super) fn early_answer(place: usize, call: Call) -> Self {
        let text =
            "Not accepted: an answer must be the only call of its turn. Read the results, then answer again.";
        Self::refused(place, call, Verdict::new(OutcomeKind::Rejected, text))
    }

    /// One approval runs one write, so a second call for the same proposal must not be told that it ran as well.
    pub(super) fn unless_twin(self, of_turn: &[Self], of_earlier_turns: &[ProposalId]) -> Self {
        let text = match self.record.awaits {
            Some(id) if of_turn.iter().any(|earlier| earlier.record.awaits == Some(id)) => {
                "Not run: this repeats an earlier call of the same turn. See the result of that one."
            }
            Some(id) if of_earlier_turns.contains(&id) => {
                "Not run: this repeats an earlier call that has no result yet. You will be told what came of that one."
            }
            _ => return self,
        };
        Self::refused(self.place, self.record.call, Verdict::new(OutcomeKind::Rejected, text))
    }

    pub(super) fn result(&self) -> ToolResult {
        let result = ToolResult::from(&self.record.outcome);
        if self.in_own_words { result.trusted() } else { result }
    }
}

/// Whether these outcomes end the run. An uncertain write outranks every other reason.
pub(super) fn verdict_on<T>(settled: &[Settled]) -> Flow<T> {
    let any = |kind| settled.iter().any(|call| call.record.outcome.kind() == kind);
    if any(OutcomeKind::Uncertain) {
        Err(End::Uncertain)
    } else if any(OutcomeKind::ApprovalInvalid) {
        Err(End::Mismatch)
    } else {
        Ok(())
    }
}

/// Tells the toolbox whether the model has read an outsider's text, which decides whether allowances apply.
pub(super) fn controls_for(conversation: &Conversation, base: &Controls) -> Controls {
    match conversation.untrusted_from() {
        Some(tool) => base.clone().untrusted_from(tool),
        None if conversation.is_trusted() => base.clone().trusted_history(),
        None => base.clone(),
    }
}

pub(super) fn push_result(conversation: &mut Conversation, result: ToolResult) {
    // Each result answers a pending call. Were one refused, the next request would name the call.
    let _ = conversation.push_result(result);
}
