//! Dispatching a write: schema, guards, `authorize`, the fence, `validate`, the preview, the rules, and the ledger.

use std::{convert::identity, sync::Arc};

use super::{
    describe::{self, Subject},
    failures::{ledger_failed, principal_of},
    finish::finish,
    recall,
    report::report,
    texts,
};
use crate::{
    approval::{Allowed, Approvals, Draft, LedgerError, Proposed, Record, Surroundings, fingerprint},
    schema::{Arguments, renewal::may_use_default},
    tool::{Background, Call, Caller, Invocation, OutcomeKind, ProposalState, Verdict, WhyAsked, explain},
    toolbox::{
        entry::Entry,
        gates,
        request::{Latitude, Request},
    },
};

/// How often a rule may sign one call and lose a race for it, before a person is asked.
const TRIES_BY_RULE: u32 = 2;

/// Every way out is a verdict. `Err` is only the early one.
pub(super) async fn propose<C: Caller>(
    approvals: &Approvals,
    tool: &Arc<Entry<C>>,
    request: &Request<'_, C>,
    call: &Call,
    latitude: Latitude,
) -> Result<Verdict, Verdict> {
    let (calls_again, limits) = (request.way.calls_again(), &tool.limits);
    let arguments = match tool.contract.proposed_arguments(call.arguments(), limits) {
        Ok(arguments) => arguments,
        Err(problems) if calls_again => {
            let current = Some(fingerprint(&tool.contract));
            let recorded = recall::under_another_contract(approvals, request.context, call, current).await;
            return Err(recorded.unwrap_or_else(|| explain::invalid_arguments(problems, limits)));
        }
        Err(problems) => return Err(explain::invalid_arguments(problems, limits)),
    };
    let (open, last_success) =
        if calls_again { recall::past(approvals, tool, request, &arguments).await? } else { (None, None) };
    let approved = open.filter(|open| open.state() == ProposalState::Approved);

    let invocation = Invocation::new(call.shared_id(), tool.contract.timeout(), request.controls.clone());
    let scope = tool.scope(request.context, &invocation);
    let mut bound = gates::bind(tool, Arguments::Stored(&arguments))?;
    let to_run = approved.as_ref().map_or(arguments.as_str(), Record::arguments);
    let admitted = match gates::guard(tool, scope, to_run, approved.as_ref().map(Record::id)).await {
        Ok(()) => gates::authorize(&mut *bound, scope).await,
        refused => refused,
    };
    let is_authorized = admitted.is_ok();
    let verdict = match admitted {
        Ok(()) => {
            let dispatch = Dispatch {
                approvals,
                tool,
                request,
                latitude,
                arguments: &arguments,
                sent: call.arguments(),
            };
            Box::pin(dispatch.settle(Subject { tool, bound: &mut *bound, scope }))
                .await
                .unwrap_or_else(identity)
        }
        Err(stopped) => stopped,
    };
    if !says_not_run(&verdict) {
        return Ok(verdict);
    }
    // Another attempt may have run the approved write meanwhile, and so removed what a gate was looking for.
    if let Some(approved) = approved
        && let Ok(Some(now)) = approvals.load(approved.id()).await
        && (now.state().is_fencing() || now.state() == ProposalState::Succeeded)
    {
        return Ok(texts::about(&now, report(&now, is_authorized, limits), limits));
    }
    Ok(match last_success {
        Some(earlier) => {
            let recorded = texts::about(&earlier, report(&earlier, is_authorized, limits), limits);
            texts::ran_before(verdict, &recorded, limits)
        }
        None => verdict,
    })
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

/// A call that has passed `authorize`.
struct Dispatch<'a, C> {
    approvals: &'a Approvals,
    tool: &'a Arc<Entry<C>>,
    request: &'a Request<'a, C>,
    latitude: Latitude,
    arguments: &'a str,
    sent: &'a str,
}

impl<C: Caller> Dispatch<'_, C> {
    async fn settle(&self, mut subject: Subject<'_, '_, C>) -> Result<Verdict, Verdict> {
        let (approvals, contract) = (self.approvals, &self.tool.contract);
        let asker = principal_of(contract.name(), self.request.context)?;
        let mut tries_by_rule = 0;
        loop {
            let mut draft = Draft::new(&asker, contract, &subject.target(&asker).await?, self.arguments);
            draft.terms.background = describe::background(contract.name(), self.request)?;
            if contract.declared.renewal.is_some() && may_use_default(self.sent) {
                draft.terms.background.sent = Some(Background::hash_of_sent(self.sent));
            }
            let around =
                self.or_unavailable(approvals.survey(&draft, self.latitude >= Latitude::Allowed).await)?;
            if let Some(state) = around.fence() {
                return Err(texts::fenced(state));
            }
            // The model's own arguments need no longer be valid: that may be why a person changed them.
            if let Some(amended) =
                around.open().filter(|open| open.is_verified() && open.terms().amendment.is_some())
            {
                return self.go_on_with(amended.clone()).await;
            }
            if let Some(reason) = subject.complete(&mut draft, approvals).await? {
                return self.refuse(&reason, &around).await;
            }
            if self.request.controls.is_cancelled() {
                return Err(explain::cancelled_write());
            }

            let allowed = match self.latitude {
                Latitude::None if draft.terms.rules.need.allowance().is_some() => {
                    Allowed::No(WhyAsked::Dispatched)
                }
                Latitude::None => Allowed::No(WhyAsked::NeedsPeople),
                _ => self.or_unavailable(approvals.allow(&mut draft, &around).await)?,
            };
            draft.terms.background.why = match allowed {
                Allowed::No(why) => why,
                Allowed::Yes(_) if tries_by_rule == TRIES_BY_RULE => WhyAsked::Unsteady,
                Allowed::Yes(record) => {
                    let verdict = finish(approvals, *record, Ok(self.tool), self.request).await?;
                    if verdict.kind() != OutcomeKind::ApprovalStale {
                        return Ok(verdict);
                    }
                    // Nothing ran. What the rule relied on changed before its claim, so look again.
                    tries_by_rule += 1;
                    continue;
                }
            };
            return match self.or_unavailable(approvals.propose(draft, around).await)? {
                Proposed::Open(record) => self.go_on_with(record).await,
                other => Ok(texts::proposed(other, &self.tool.limits)),
            };
        }
    }

    async fn go_on_with(&self, open: Record) -> Result<Verdict, Verdict> {
        if self.latitude == Latitude::Approved && open.state() == ProposalState::Approved {
            return finish(self.approvals, open, Ok(self.tool), self.request).await;
        }
        Ok(texts::about(&open, texts::approval_required(open.to_proposal()), &self.tool.limits))
    }

    /// An approval that this call would have used goes stale, as it does by every other way in.
    async fn refuse(&self, reason: &str, around: &Surroundings) -> Result<Verdict, Verdict> {
        let limits = &self.tool.limits;
        if self.latitude == Latitude::Approved
            && let Some(approved) = around.open().filter(|open| open.state() == ProposalState::Approved)
        {
            let now = self.or_unavailable(
                self.approvals.outdate(approved, &texts::no_longer_valid(reason, limits)).await,
            )?;
            // Another attempt may have run it meanwhile, which would be why it is no longer valid.
            if now.state() != ProposalState::Stale {
                return Ok(report(&now, true, limits));
            }
        }
        Ok(explain::rejected(reason, limits))
    }

    fn or_unavailable<T>(&self, answer: Result<T, LedgerError>) -> Result<T, Verdict> {
        answer.map_err(|error| ledger_failed(self.tool.contract.name(), &error))
    }
}
