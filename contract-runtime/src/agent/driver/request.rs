//! One request: its settings, its history, and the way to the model.

use super::{meter::Meter, state::Driver, watch::Flow};
use crate::{
    agent::{end::End, offer::Offer, overrides::Overrides},
    provider::{Delta, ModelError, Reply, Request, ToolChoice},
};

impl<C: Sync, T: Send + Sync> Driver<'_, C, T> {
    /// Trims the history, works out the next round's settings, and sets the tools that its calls may reach.
    pub(super) fn prepare_round(&mut self) -> Result<Overrides, ModelError> {
        let conversation = &mut self.state.conversation;
        if let Some(most) = self.agent.settings.max_history_tokens
            && conversation.estimated_tokens() > most
            && conversation.trim_read_messages_to(most - most / 4) > 0
        {
            self.meter = Meter::default();
        }
        let mut overrides = match &mut self.plan.each_round {
            Some(choose) => {
                choose(self.state.spent.rounds.saturating_add(1), conversation).over(&self.plan.overrides)
            }
            None => self.plan.overrides.clone(),
        };
        overrides.max_tokens = overrides.max_tokens.or(self.agent.settings.max_tokens);

        // `ToolChoice::None` would forbid the answer's tool too. So that tool is offered alone instead.
        if overrides.tool_choice == Some(ToolChoice::None) && self.agent.answer_tool.is_some() {
            (overrides.tools, overrides.tool_choice) = (Some(Vec::new()), None);
        }
        self.choose_tools(overrides.tools.take())?;
        let offered = &self.chosen.as_ref().map_or(&self.agent.offer, |(_, offer)| offer).toolbox;
        // The choice is enforced here too, because some servers ignore it and Bedrock cannot always be sent it.
        self.callable = match &overrides.tool_choice {
            Some(ToolChoice::None) => offered.filter(|_| false),
            Some(ToolChoice::Tool(name)) if Some(name.as_str()) == self.agent.answer_tool_name() => {
                offered.filter(|_| false)
            }
            Some(ToolChoice::Tool(name)) => offered.only([name]).map_err(ModelError::invalid_request)?,
            _ => offered.clone(),
        };
        Ok(overrides)
    }

    fn choose_tools(&mut self, names: Option<Vec<String>>) -> Result<(), ModelError> {
        match names {
            None => self.chosen = None,
            Some(names) if self.chosen.as_ref().is_some_and(|(last, _)| *last == names) => {}
            Some(names) => {
                let (agent, settings) = (self.agent, &self.agent.settings);
                let toolbox = agent.toolbox.only(&names).map_err(ModelError::invalid_request)?;
                let form = (agent.reader.schema(), agent.answer_tool.as_ref());
                let offer = Offer::export(
                    toolbox,
                    &agent.toolbox,
                    settings.model.provider(),
                    &settings.export_options,
                    form,
                );
                self.chosen = Some((names, offer.map_err(ModelError::invalid_request)?));
            }
        }
        Ok(())
    }

    /// Gets the model's reply, and tells the listener all of it.
    pub(super) async fn fetch_reply(&mut self, overrides: &Overrides) -> Flow<T, Reply> {
        let mut sent = self.send(overrides).await;
        // Claude's thinking is signed together with the instructions, tools and messages before it, and a deploy can
        // change those. Not every model checks this, so the thinking is dropped only after the server has refused it.
        if matches!(&sent, Err(End::Unavailable { error: Some(error), .. }) if error.is_stale_reasoning())
            && self.state.conversation.provider().is_some()
        {
            tracing::info!(
                "the server refused the history's reasoning, so the request goes again without it"
            );
            self.state.conversation.make_portable();
            self.meter = Meter::default();
            sent = self.send(overrides).await;
        }
        // A lone call to the answer's tool is the answer. From here on it is treated as if it had come as text.
        if let Ok(reply) = &mut sent
            && let [call] = reply.calls()
            && Some(call.name()) == self.agent.answer_tool_name()
        {
            self.events.switch_section(None);
            self.events.delta(Delta::Text(call.arguments()));
            *reply = reply.as_answer(call.arguments());
        }
        self.events.end_reply(sent.as_ref().ok());
        sent
    }

    async fn send(&mut self, overrides: &Overrides) -> Flow<T, Reply> {
        let Self { agent, events, watch, meter, state, chosen, .. } = self;
        let (settings, model) = (&agent.settings, &*agent.settings.model);
        let offer = chosen.as_ref().map_or(&agent.offer, |(_, offer)| offer);
        let mut request = Request::new(&state.conversation)
            .with_quirks(model.quirks())
            .with_stream(settings.stream)
            .with_tool_choice(overrides.tool_choice.clone().unwrap_or_default());
        if let Some(tools) = &offer.tools {
            request = request.with_tools(tools);
        }
        if let Some(format) = &offer.output_format {
            request = request.with_output_format(format);
        }
        if let Some(max_tokens) = overrides.max_tokens {
            request = request.with_max_tokens(max_tokens);
        }
        if let Some(lifetime) = settings.prompt_cache {
            request = request.with_prompt_cache(lifetime);
        }
        for options in settings.options.iter().chain(&overrides.options) {
            request = request.with_options(options);
        }

        let sent = if events.is_detailed() {
            watch.race(model.send_with_deltas(request.clone(), &mut |delta| events.delta(delta))).await?
        } else {
            watch.race(model.send(request.clone(), &mut |text| events.delta(Delta::Text(text)))).await?
        };
        let reply = sent.map_err(End::model_failed)?;

        // Some compatible servers fill in zeros for what they did not count.
        let counted = reply.usage().filter(|usage| usage.total_tokens() > 0);
        state.spent.estimated |= counted.is_none();
        state.spent.usage += counted.unwrap_or_else(|| meter.estimate(model, request, &reply));
        state.conversation.rejoin(reply).map_err(End::model_failed)
    }
}
