//! What has become of a turn's calls, and the results that the loop gives in its own words.

use super::watch::Flow;
use crate::{
    agent::{end::End, run::CallRecord},
    provider::{Conversation, ToolResult},
    tool::{Call, Controls, Gate, Outcome, OutcomeKind, ProposalId, Verdict},
};

/// A call of the current turn, with its outcome.
pub(super) struct AnsweredCall {
    /// The call's place in its turn.
    pub(super) place: usize,
    pub(super) record: CallRecord,
    /// Whether the loop answered it without the toolbox. No tool's text can then be in the result.
    by_the_loop: bool,
}

impl AnsweredCall {
    pub(super) fn new(place: usize, call: Call, outcome: Outcome, awaits: Option<ProposalId>) -> Self {
        Self { place, record: CallRecord { call, outcome, awaits }, by_the_loop: false }
    }

    fn refused(place: usize, call: Call, verdict: Verdict) -> Self {
        let outcome = verdict.answering(call.shared_id());
        Self { by_the_loop: true, ..Self::new(place, call, outcome, None) }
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

    /// Refuses the call if an earlier one waits for the same proposal. One approval runs one write, so the model must
    /// not be told twice that it ran.
    pub(super) fn refused_if_repeat(self, of_turn: &[Self], of_earlier_turns: &[ProposalId]) -> Self {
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
        if self.by_the_loop { result.trusted() } else { result }
    }
}

/// `Err` if one of these outcomes ends the run. An uncertain write outranks every other reason.
pub(super) fn end_caused_by<T>(answered: &[AnsweredCall]) -> Flow<T> {
    let any = |kind| answered.iter().any(|call| call.record.outcome.kind() == kind);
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
    // This cannot fail, because each result answers a pending call. If it did, the next request would report the call.
    let _ = conversation.push_result(result);
}
