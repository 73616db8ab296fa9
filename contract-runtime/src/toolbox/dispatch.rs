//! The ways into a toolbox. All of them are [`Toolbox::handle`].

use std::{sync::Arc, time::Instant};

use tracing::{Instrument, Span};

use super::{
    entry::Entry,
    hooks::ObservedCall,
    read,
    request::{MayRun, ToolRequest, Way},
    telemetry::{CallSpan, Traced},
    tools::Toolbox,
    write,
};
use crate::{
    approval::Token,
    schema::Arguments,
    tool::{Call, Controls, Invocation, Outcome, ProposalId, Verdict},
};

impl<C: Sync> Toolbox<C> {
    /// Answers a call. A read runs if it passes the gates. A write never runs, not even within an allowance: it is
    /// stored as a proposal.
    ///
    /// Timeouts use Tokio's timer, so call it on a runtime that has one.
    pub fn dispatch(&self, context: &C, call: &Call) -> impl Future<Output = Outcome> + Send {
        self.handle(context, Way::Dispatch(call, MayRun::NoWrite), Controls::new())
    }

    /// [`dispatch`](Self::dispatch), with cancellation and progress.
    pub fn dispatch_with(
        &self,
        context: &C,
        call: &Call,
        controls: Controls,
    ) -> impl Future<Output = Outcome> + Send {
        self.handle(context, Way::Dispatch(call, MayRun::NoWrite), controls)
    }

    /// [`dispatch`](Self::dispatch), except that a write runs if a person has already approved this very call, or an
    /// allowance or a grant covers it.
    ///
    /// This suits a client that can only call again, as over MCP. If the write ran while that client was not there to
    /// hear it, the next such call is given its result. After that, the same call is a new proposal, marked as a repeat.
    pub async fn dispatch_or_resume(&self, context: &C, call: &Call, controls: Controls) -> Outcome {
        self.handle(context, Way::Dispatch(call, MayRun::SignedOrApproved), controls).await
    }

    /// [`dispatch`](Self::dispatch), except that a write runs if an allowance or a grant covers it.
    pub(crate) fn dispatch_or_allow(
        &self,
        context: &C,
        call: &Call,
        controls: Controls,
    ) -> impl Future<Output = Outcome> + Send {
        self.handle(context, Way::Dispatch(call, MayRun::SignedByRule), controls)
    }

    /// Runs the write that `token` approves, if the call and the caller are exactly those approved.
    ///
    /// It starts at most once: a repeat gets the recorded outcome. Dropping the future does not stop it.
    /// No token approves a read, so a read is `approval_invalid`.
    pub fn execute(&self, context: &C, call: &Call, token: &Token) -> impl Future<Output = Outcome> + Send {
        self.execute_with(context, call, token, Controls::new())
    }

    /// [`execute`](Self::execute), with cancellation and progress.
    pub fn execute_with(
        &self,
        context: &C,
        call: &Call,
        token: &Token,
        controls: Controls,
    ) -> impl Future<Output = Outcome> + Send {
        let id = token.proposal_id();
        async move {
            self.handle(context, Way::Finish { id, call: Some(call), token: Some(token) }, controls).await
        }
    }

    /// Runs an approved proposal by the same checks as [`execute`](Self::execute), with no token in transit.
    ///
    /// If a person has amended it, this goes on with the proposal that replaced it, as every way of finishing does.
    pub async fn resume(&self, context: &C, proposal: ProposalId) -> Outcome {
        self.resume_with(context, proposal, Controls::new()).await
    }

    /// [`resume`](Self::resume), with cancellation and progress.
    pub async fn resume_with(&self, context: &C, proposal: ProposalId, controls: Controls) -> Outcome {
        self.handle(context, Way::Finish { id: proposal, call: None, token: None }, controls).await
    }

    /// [`resume`](Self::resume), but only if the proposal is for `call`: the same tool and the same arguments.
    ///
    /// Any other is `approval_invalid`, and spends nothing. The outcome answers the call's id. Use it when the
    /// pairing of calls and proposals comes from somewhere that could have been edited.
    pub async fn resume_call(
        &self,
        context: &C,
        call: &Call,
        proposal: ProposalId,
        controls: Controls,
    ) -> Outcome {
        self.handle(context, Way::Finish { id: proposal, call: Some(call), token: None }, controls).await
    }

    async fn handle(&self, context: &C, way: Way<'_>, controls: Controls) -> Outcome {
        let tool = way.call().and_then(|call| self.entry(call.name()));
        let span = CallSpan::open(tool.map(Arc::as_ref), way);
        // The fast path: a read with no span, observer, repair or secret. It awaits the read directly, because each
        // layer of futures would copy the outcome once more.
        if let (Some(tool), Way::Dispatch(call, _), None) = (tool, way, &span)
            && tool.is_bare_read()
            && !tool.contract.input_schema().has_secrets()
        {
            let invocation = Invocation::new(call.shared_id(), tool.contract.timeout(), controls);
            let verdict = read::run(tool, context, call.arguments(), &invocation).await;
            return verdict.answering_for(&tool.contract, invocation.into_call_id());
        }
        Box::pin(self.handle_in_full(tool, ToolRequest { context, way, controls }, span)).await
    }

    /// Repairs the call, routes it, and tells the span and the observers how it ended. `named` is the tool that the
    /// call names, if there is a call and the toolbox has that tool.
    async fn handle_in_full(
        &self,
        named: Option<&Arc<Entry<C>>>,
        ToolRequest { context, way, controls }: ToolRequest<'_, C>,
        span: Option<CallSpan>,
    ) -> Outcome {
        let started = Instant::now();
        let (repaired, coercions) = match (named, way.call()) {
            (Some(tool), Some(call)) => tool.repair(call).unzip(),
            _ => (None, None),
        };
        let request =
            ToolRequest { context, way: repaired.as_ref().map_or(way, |call| way.with_call(call)), controls };

        let routed =
            self.route(named, &request).instrument(span.as_ref().map_or_else(Span::none, CallSpan::span));
        let (mut verdict, found) = routed.await;
        if let Some(coercions) = coercions {
            verdict = verdict.with_coercions(coercions);
        }
        let tool = named.or(found).map(Arc::as_ref);
        if let Some(tool) = tool.filter(|tool| tool.contract.input_schema().has_secrets()) {
            let sent = Arguments::Sent(request.way.call().map_or("{}", Call::arguments));
            verdict = verdict.with_echoes(tool.contract.input_schema().echoes(sent, &tool.limits));
        }
        let outcome = match tool {
            Some(tool) => verdict.answering_for(&tool.contract, way.call_id()),
            None => verdict.answering(way.call_id()),
        };

        let observed =
            ObservedCall { context, call: way.call(), outcome: &outcome, elapsed: started.elapsed() };
        if let Some(span) = span {
            span.finish(tool.map(Traced::of), way, &outcome, observed.elapsed);
        }
        match tool {
            Some(tool) => tool.hooks.observe(&observed),
            None => self.all_hooks().iter().for_each(|hooks| hooks.observe(&observed)),
        }
        outcome
    }

    /// Sends the request to the code for reads or for writes. If it finishes a proposal, this also gives the tool that
    /// the row names, since the request may have no call.
    async fn route(
        &self,
        named: Option<&Arc<Entry<C>>>,
        request: &ToolRequest<'_, C>,
    ) -> (Verdict, Option<&Arc<Entry<C>>>) {
        let (tools, ledgers) = (self.allowlist(), self.ledgers());
        let verdict = match (request.way, named) {
            (Way::Finish { id, .. }, _) => return write::finish(ledgers, tools, request, id).await,
            (Way::Dispatch(call, _), Some(tool)) if !tool.writes() => {
                let invocation =
                    Invocation::new(call.shared_id(), tool.contract.timeout(), request.controls.clone());
                read::run(tool, request.context, call.arguments(), &invocation).await
            }
            (Way::Dispatch(call, may_run), tool) => {
                write::dispatch(ledgers, tools, tool, request, call, may_run).await
            }
        };
        (verdict, None)
    }
}
