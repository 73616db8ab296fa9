//! Answers a model's call to a write.
//!
//! 1. Check the arguments against the schema, and make them canonical.
//! 2. If the caller can only call again, look for what became of this call before (`recall`).
//! 3. Ask the guards and `authorize`.
//! 4. Survey the ledger. If a write on the same target is running or uncertain, stop.
//! 5. Ask `validate`, the preview and the rules, and check the ceilings.
//! 6. If an allowance or a grant signs the write, finish it. Otherwise store it as a proposal, or find the one that
//!    is already open.
//!
//! Nothing is locked here, so every answer of the ledger can be out of date by step 6. That is safe, because the claim
//! checks it all again. If a write that a rule signed loses that race, we go back to step 4.

use std::sync::Arc;

use super::{
    describe::{self, WriteHooks},
    failures::{ledger_failed, principal_of},
    finish::finish,
    recall,
    report::report,
    texts,
};
use crate::{
    approval::{
        Allowed, Approvals, LedgerError, Past, ProposalDraft, Proposed, Record, Surroundings, fingerprint,
    },
    schema::{Arguments, Limits, renewal::may_use_default},
    tool::{Background, Call, Caller, Invocation, OutcomeKind, ProposalState, Verdict, WhyAsked, explain},
    toolbox::{
        entry::Entry,
        gates,
        request::{MayRun, ToolRequest},
    },
};

/// How often a rule may sign one call and then lose the race for its claim, before a person is asked.
const MOST_LOST_RACES: u32 = 2;

pub(super) async fn propose<C: Caller>(
    approvals: &Approvals,
    tool: &Arc<Entry<C>>,
    request: &ToolRequest<'_, C>,
    call: &Call,
    may_run: MayRun,
) -> Result<Verdict, Verdict> {
    let (calls_again, limits) = (request.way.calls_again(), &tool.limits);
    let arguments = match tool.contract.proposed_arguments(call.arguments(), limits) {
        Ok(arguments) => arguments,
        // The call may have fitted an earlier contract, and its write may have run under that one.
        Err(problems) if calls_again => {
            let current = Some(fingerprint(&tool.contract));
            let recorded = recall::under_another_contract(approvals, request.context, call, current).await;
            return Err(recorded.unwrap_or_else(|| explain::invalid_arguments(problems, limits)));
        }
        Err(problems) => return Err(explain::invalid_arguments(problems, limits)),
    };
    let past =
        if calls_again { recall::past(approvals, tool, request, &arguments).await? } else { Past::default() };

    let invocation = Invocation::new(call.shared_id(), tool.contract.timeout(), request.controls.clone());
    let scope = tool.scope(request.context, &invocation);
    let mut bound = gates::bind(tool, Arguments::Stored(&arguments))?;
    // A guard is shown the arguments that would run, which a person may have changed.
    let mut admitted = match past.approved() {
        Some(approved) => gates::guard(tool, scope, approved.arguments(), Some(approved.id())).await,
        None => gates::guard(tool, scope, &arguments, None).await,
    };
    if admitted.is_ok() {
        admitted = gates::authorize(&mut *bound, scope).await;
    }

    let is_authorized = admitted.is_ok();
    let (Ok(verdict) | Err(verdict)) = match admitted {
        Ok(()) => {
            let sent = call.arguments();
            let call = AdmittedCall { approvals, tool, request, may_run, arguments: &arguments, sent };
            Box::pin(call.sign_or_store(WriteHooks { tool, bound: &mut *bound, scope })).await
        }
        Err(refusal) => Err(refusal),
    };
    Ok(with_earlier_run(approvals, verdict, &past, is_authorized, limits).await)
}

/// Corrects a verdict that says "Not run" if the same call has in fact run, just now or earlier.
async fn with_earlier_run(
    approvals: &Approvals,
    verdict: Verdict,
    past: &Past,
    is_authorized: bool,
    limits: &Limits,
) -> Verdict {
    if !says_not_run(&verdict) {
        return verdict;
    }
    // Another attempt may have run the approved write meanwhile, and so removed what a gate was looking for.
    if let Some(approved) = past.approved()
        && let Ok(Some(current)) = approvals.load(approved.id()).await
        && (current.state().is_fencing() || current.state() == ProposalState::Succeeded)
    {
        return texts::annotate(&current, report(&current, is_authorized, limits), limits);
    }
    match &past.last_success {
        Some(earlier) => {
            let recorded = texts::annotate(earlier, report(earlier, is_authorized, limits), limits);
            texts::ran_before(verdict, &recorded, limits)
        }
        None => verdict,
    }
}

fn says_not_run(verdict: &Verdict) -> bool {
    matches!(
        verdict.kind(),
        OutcomeKind::NotAuthorized
            | OutcomeKind::Rejected
            | OutcomeKind::ApprovalRequired
            | OutcomeKind::ApprovalDenied
            | OutcomeKind::Unavailable
    )
}

/// A call that has passed the guards and `authorize`.
struct AdmittedCall<'a, C> {
    approvals: &'a Approvals,
    tool: &'a Arc<Entry<C>>,
    request: &'a ToolRequest<'a, C>,
    may_run: MayRun,
    /// The canonical arguments, with every default written out.
    arguments: &'a str,
    /// The arguments as the model wrote them.
    sent: &'a str,
}

impl<C: Caller> AdmittedCall<'_, C> {
    /// Steps 4 to 6.
    async fn sign_or_store(&self, mut hooks: WriteHooks<'_, '_, C>) -> Result<Verdict, Verdict> {
        let (approvals, contract) = (self.approvals, &self.tool.contract);
        let asker = principal_of(contract.name(), self.request.context)?;
        let mut lost_races = 0;
        loop {
            let mut draft =
                ProposalDraft::new(&asker, contract, &hooks.target(&asker).await?, self.arguments);
            draft.terms.background = self.background()?;

            let for_rule = self.may_run != MayRun::NoWrite;
            let surroundings = self.or_unavailable(approvals.survey(&draft, for_rule).await)?;
            if let Some(state) = surroundings.fence() {
                return Err(texts::fenced(state));
            }
            // A person has amended this call. The model's own arguments are not validated, because their being
            // invalid may be the very reason for the amendment.
            if let Some(open) = surroundings.open_proposal()
                && open.is_verified()
                && open.terms().amendment.is_some()
            {
                return Ok(self.run_or_hold(open.clone()).await);
            }

            if let Some(reason) = hooks.complete(&mut draft, approvals).await? {
                return self.reject(&reason, &surroundings).await;
            }
            if self.request.controls.is_cancelled() {
                return Err(explain::cancelled_write());
            }

            let allowed = match self.may_run {
                MayRun::NoWrite if draft.terms.rules.need.allowance().is_some() => {
                    Allowed::No(WhyAsked::Dispatched)
                }
                MayRun::NoWrite => Allowed::No(WhyAsked::NeedsPeople),
                _ => self.or_unavailable(approvals.allow(&mut draft, &surroundings).await)?,
            };
            draft.terms.background.why = match allowed {
                Allowed::No(why) => why,
                Allowed::Yes(_) if lost_races == MOST_LOST_RACES => WhyAsked::Unsteady,
                Allowed::Yes(record) => {
                    let verdict = finish(approvals, *record, Ok(self.tool), self.request).await;
                    if verdict.kind() != OutcomeKind::ApprovalStale {
                        return Ok(verdict);
                    }
                    // Nothing ran: what the rule relied on changed before the claim.
                    lost_races += 1;
                    continue;
                }
            };
            return Ok(match self.or_unavailable(approvals.propose(draft, surroundings).await)? {
                Proposed::Open(record) => self.run_or_hold(record).await,
                other => texts::proposed(other, &self.tool.limits),
            });
        }
    }

    fn background(&self) -> Result<Background, Verdict> {
        let contract = &self.tool.contract;
        let mut background = describe::background(contract.name(), self.request)?;
        // A default such as today's date can be different later. The text as it was sent still identifies the call.
        if contract.declared.renewal.is_some() && may_use_default(self.sent) {
            background.sent = Some(Background::hash_of_sent(self.sent));
        }
        Ok(background)
    }

    /// Runs the call's open proposal if it is approved and this way in may run it. Otherwise says that it waits.
    async fn run_or_hold(&self, open: Record) -> Verdict {
        if self.would_run(&open) {
            return finish(self.approvals, open, Ok(self.tool), self.request).await;
        }
        texts::annotate(&open, texts::approval_required(open.to_proposal()), &self.tool.limits)
    }

    /// Rejects the call. An approval that it would have used goes stale, as it does by every other way in.
    async fn reject(&self, reason: &str, surroundings: &Surroundings) -> Result<Verdict, Verdict> {
        let limits = &self.tool.limits;
        if let Some(open) = surroundings.open_proposal()
            && self.would_run(open)
        {
            let stored_reason = texts::no_longer_valid(reason, limits);
            let current = self.or_unavailable(self.approvals.outdate(open, &stored_reason).await)?;
            // Another attempt may have run it meanwhile, which would be why it is no longer valid.
            if current.state() != ProposalState::Stale {
                return Ok(texts::annotate(&current, report(&current, true, limits), limits));
            }
        }
        Ok(explain::rejected(reason, limits))
    }

    fn would_run(&self, open: &Record) -> bool {
        self.may_run == MayRun::SignedOrApproved && open.state() == ProposalState::Approved
    }

    fn or_unavailable<T>(&self, answer: Result<T, LedgerError>) -> Result<T, Verdict> {
        answer.map_err(|error| ledger_failed(self.tool.contract.name(), &error))
    }
}
