use super::{
    events::{EventListener, Events},
    meter::Meter,
    watch::{Flow, Watch},
};
use crate::{
    agent::{
        attempt::Attempt, budget::Limit, end::End, offer::Offer, overrides::Overrides, paused::RunState,
        run::CallRecord, settings::Shared,
    },
    provider::Conversation,
    tool::{Cancellation, Controls},
    toolbox::Toolbox,
};

type EachRound<'a> = Box<dyn FnMut(u32, &Conversation) -> Overrides + Send + 'a>;

/// What the application has chosen for one run.
#[derive(Default)]
pub(in crate::agent) struct Plan<'a> {
    pub(in crate::agent) listener: Option<EventListener<'a>>,
    /// Whether the listener also gets sections, reasoning, arguments and progress.
    pub(in crate::agent) is_detailed: bool,
    pub(in crate::agent) cancellation: Cancellation,
    /// The controls that each call starts from. They carry the run's references.
    pub(in crate::agent) controls: Controls,
    pub(in crate::agent) overrides: Overrides,
    pub(in crate::agent) each_round: Option<EachRound<'a>>,
    pub(in crate::agent) waits_for_decisions: bool,
}

/// One run in progress. The files beside this one each add the methods of one part of the loop.
pub(in crate::agent) struct Driver<'a, C, T> {
    pub(super) agent: &'a Shared<C, T>,
    pub(super) context: &'a C,
    pub(super) plan: Plan<'a>,
    pub(super) events: Events<'a>,
    pub(super) watch: Watch,
    pub(super) meter: Meter,
    pub(super) state: RunState,
    /// After an interruption: a copy of `state` in which the calls of open writes still have no result.
    pub(super) interrupted: Option<RunState>,
    /// The tools that a run or a round last chose in place of the agent's own, kept so that they are exported once.
    pub(super) chosen: Option<(Vec<String>, Offer<C>)>,
    /// The tools that the calls of this round may reach.
    pub(super) callable: Toolbox<C>,
    pub(super) attempts: Vec<Attempt>,
    pub(super) calls: Vec<CallRecord>,
}

impl<'a, C, T> Driver<'a, C, T> {
    pub(in crate::agent) fn new(
        agent: &'a Shared<C, T>,
        context: &'a C,
        mut state: RunState,
        mut plan: Plan<'a>,
    ) -> Self {
        let settings = &agent.settings;
        if let Some(system) = settings.system.clone() {
            state.conversation.replace_system(Some(system));
        }
        if state.conversation.provider().is_some_and(|provider| provider != settings.model.provider()) {
            state.conversation.make_portable();
        }
        Self {
            agent,
            context,
            events: Events::new(plan.listener.take(), plan.is_detailed, agent.answer_tool_name()),
            watch: Watch::start(plan.cancellation.clone(), state.spent.time, settings.budget.time()),
            plan,
            meter: Meter::default(),
            state,
            interrupted: None,
            chosen: None,
            callable: agent.offer.toolbox.clone(),
            attempts: Vec::new(),
            calls: Vec::new(),
        }
    }

    /// Calls `enter` to put a turn's outcomes into the state. It is told whether calls may stay without a result.
    ///
    /// A run that ends must give every call a result, so that its conversation can be sent again. If it was only
    /// cancelled or out of time, its writes can still be approved and run. So `enter` is then also called for a copy
    /// of the state, in which those calls stay open and from which the run can be resumed.
    pub(super) fn enter_outcomes(&mut self, flow: &Flow<T>, enter: impl Fn(&mut RunState, bool)) {
        if matches!(flow, Err(End::Cancelled | End::Limit(Limit::Time))) {
            enter(self.interrupted.insert(self.state.clone()), true);
        }
        enter(&mut self.state, flow.is_ok());
    }

    /// Whether there is room for so many calls, and then a request that shows the model their results.
    pub(super) fn may_go_on(&self, calls: u32) -> Flow<T> {
        self.watch.check()?;
        match self.agent.settings.budget.reached(&self.state.spent, calls) {
            Some(limit) => Err(End::Limit(limit)),
            None => Ok(()),
        }
    }
}
