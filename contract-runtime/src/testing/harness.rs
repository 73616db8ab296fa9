use std::{fmt, sync::Arc, time::Duration};

use super::people::{approve_in_turn, stand_ins};
use crate::{
    approval::{Approvals, ApprovalsBuilder, Approver, ManualClock, Token},
    tool::{Call, Caller, Controls, Need, Outcome, Principal, Proposal},
    toolbox::Toolbox,
};

const CALL_ID: &str = "test-call";
const APPROVER: &str = "test-approver";

/// A toolbox under test, with a caller, a ledger of its own and that ledger's clock.
///
/// It approves through an ordinary [`Approver`], for its own ledger only. No gate is skipped, so having the feature
/// `testing` on weakens nothing else.
///
/// ```
/// use contract_runtime::{Approved, Toolbox, testing::{Harness, OutcomeAssertions}, tool};
/// use serde_json::json;
///
/// /// Delete a note.
/// #[tool(write)]
/// async fn delete_note(_: &Approved, id: u32) -> u32 {
///     id
/// }
///
/// # #[tokio::main] async fn main() {
/// let harness = Harness::new((), |approvals| Toolbox::builder().approvals(approvals).tool::<delete_note>().build());
///
/// harness.call("delete_note", json!({"id": -1})).await.assert_code("invalid_arguments");
/// harness.call("delete_note", json!({"id": 7})).await.assert_code("approval_required");
/// harness.call_approved("delete_note", json!({"id": 7})).await.assert_result(7);
/// # }
/// ```
#[derive(Clone)]
pub struct Harness<C = ()> {
    toolbox: Toolbox<C>,
    context: C,
    approver: Approver,
    clock: ManualClock,
    /// Who decides, if the test has said.
    people: Option<Arc<[Principal]>>,
}

impl<C: Sync> Harness<C> {
    /// Builds the toolbox with `build`, which is given approvals in memory.
    ///
    /// # Panics
    /// When `build` fails.
    #[track_caller]
    pub fn new<E: fmt::Display>(context: C, build: impl FnOnce(Approvals) -> Result<Toolbox<C>, E>) -> Self {
        Self::with_settings(context, Approvals::builder(), build)
    }

    /// [`new`](Self::new), under the application's own policies and lifetimes.
    ///
    /// # Panics
    /// When `build` fails.
    #[track_caller]
    pub fn with_settings<E: fmt::Display>(
        context: C,
        settings: ApprovalsBuilder,
        build: impl FnOnce(Approvals) -> Result<Toolbox<C>, E>,
    ) -> Self {
        let clock = ManualClock::new();
        let (approvals, approver) = settings.in_memory_with_clock(clock.clone());
        match build(approvals) {
            Ok(toolbox) => Self { toolbox, context, approver, clock, people: None },
            Err(error) => panic!("the toolbox could not be built: {error}"),
        }
    }

    /// The same toolbox and ledger, for another caller.
    #[must_use]
    pub fn with_context(&self, context: C) -> Self {
        Self {
            toolbox: self.toolbox.clone(),
            context,
            approver: self.approver.clone(),
            clock: self.clock.clone(),
            people: self.people.clone(),
        }
    }

    /// Says who decides, for policies that care. They approve in this order, and the first one denies.
    ///
    /// By default they are `test-approver`, `test-approver-2` and so on, in the proposer's tenant.
    #[must_use]
    pub fn with_approvers(self, people: impl IntoIterator<Item = Principal>) -> Self {
        Self { people: Some(people.into_iter().collect()), ..self }
    }

    /// Dispatches a call, which never runs a write. `arguments` is a `json!` value, or the raw text that a model would
    /// send.
    pub fn call(&self, tool: &str, arguments: impl fmt::Display) -> impl Future<Output = Outcome> + Send {
        let call = Call::new(CALL_ID, tool, arguments.to_string());
        async move { self.toolbox.dispatch(&self.context, &call).await }
    }

    /// Answers a call as the agent's loop would: a write runs if an allowance or a grant covers it.
    ///
    /// `controls` says what the model has read: [`trusted_history`](Controls::trusted_history), or text that is
    /// [`untrusted_from`](Controls::untrusted_from) a tool.
    pub fn call_in_loop(
        &self,
        tool: &str,
        arguments: impl fmt::Display,
        controls: Controls,
    ) -> impl Future<Output = Outcome> + Send {
        let call = Call::new(CALL_ID, tool, arguments.to_string());
        async move { self.toolbox.dispatch_or_allow(&self.context, &call, controls).await }
    }

    /// What a write's rule asks for this call. Nothing is stored or spent, and no guard is asked.
    ///
    /// It does not say whether an allowance or a ceiling has room: [`call_in_loop`](Self::call_in_loop) shows that.
    ///
    /// # Panics
    /// When `tool` is no write, the schema, `authorize` or `validate` stops the call, or a hook fails.
    pub fn need(&self, tool: &str, arguments: impl fmt::Display) -> impl Future<Output = Need> + Send {
        let call = Call::new(CALL_ID, tool, arguments.to_string());
        async move {
            match self.toolbox.rehearse(&self.context, &call).await {
                Some(Ok(need)) => need,
                Some(Err(stop)) => panic!("expected a need, got `{}`: {}", stop.kind(), stop.text()),
                None => panic!("the toolbox has no write `{}`", call.name()),
            }
        }
    }

    /// Moves the ledger's clock on, so that proposals, approvals and denials lapse.
    ///
    /// Timeouts of tools follow Tokio's clock, which `tokio::time::pause` controls.
    pub fn advance(&self, duration: Duration) {
        self.clock.advance(duration);
    }

    /// The toolbox under test.
    pub fn toolbox(&self) -> &Toolbox<C> {
        &self.toolbox
    }

    /// The ledger's approver, for what the other methods do not cover.
    pub fn approver(&self) -> &Approver {
        &self.approver
    }
}

impl<C: Caller> Harness<C> {
    /// Dispatches a call and, if it is held, approves and runs it.
    pub fn call_approved(
        &self,
        tool: &str,
        arguments: impl fmt::Display,
    ) -> impl Future<Output = Outcome> + Send {
        let dispatched = self.call(tool, arguments);
        async move {
            let outcome = dispatched.await;
            if outcome.proposal().is_none() {
                return outcome;
            }
            self.approve(&outcome).await;
            self.resume(&outcome).await
        }
    }

    /// Approves the write that `held` proposed, as the [approvers](Self::with_approvers), until it has enough.
    ///
    /// # Panics
    /// When `held` has no proposal, or it cannot be approved.
    pub async fn approve(&self, held: &Outcome) -> Token {
        let proposal = proposal_of(held);
        let token = approve_in_turn(&self.approver, proposal, &self.people_for(proposal)).await;
        token.unwrap_or_else(|error| panic!("the proposal could not be approved: {error}"))
    }

    /// Denies the write that `held` proposed.
    ///
    /// # Panics
    /// When `held` has no proposal, or it cannot be denied.
    pub async fn deny(&self, held: &Outcome, reason: &str) {
        let proposal = proposal_of(held);
        let Some(person) = self.people_for(proposal).into_iter().next() else {
            panic!("there are no approvers")
        };
        if let Err(error) = self.approver.deny(proposal.id(), proposal.digest(), &person, reason).await {
            panic!("the proposal could not be denied: {error}");
        }
    }

    /// Tries to run the write that `held` proposed.
    ///
    /// # Panics
    /// When `held` has no proposal.
    pub async fn resume(&self, held: &Outcome) -> Outcome {
        self.toolbox.resume(&self.context, proposal_of(held).id()).await.with_call_id(held.call_id())
    }

    fn people_for(&self, proposal: &Proposal) -> Vec<Principal> {
        self.people.as_deref().map_or_else(|| stand_ins(APPROVER, proposal), <[_]>::to_vec)
    }
}

fn proposal_of(held: &Outcome) -> &Proposal {
    held.proposal()
        .unwrap_or_else(|| panic!("expected a held write, got `{}`: {}", held.code(), held.model_text()))
}

impl<C> fmt::Debug for Harness<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Harness").field("toolbox", &self.toolbox).finish_non_exhaustive()
    }
}
