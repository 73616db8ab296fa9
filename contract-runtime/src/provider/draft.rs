//! What a format finds in a body, and the rules that make a [`Reply`] of it, which all formats share.

use std::collections::HashSet;

use sha2::{Digest, Sha256};

use super::{
    ModelError, Provider, Reply, ReplyLimits, StopReason, Usage,
    format::Role,
    json::{self, Object, Raw},
    reply::Turn,
};
use crate::Call;

#[derive(Default)]
pub(super) struct Draft {
    /// `None` if the body gives no stop reason.
    pub(super) stop: Option<StopReason>,
    pub(super) stop_code: String,
    pub(super) explanation: String,
    pub(super) continuation: String,
    pub(super) text: String,
    pub(super) model: String,
    pub(super) id: String,
    pub(super) usage: Option<Usage>,
    pub(super) turn: Vec<Raw>,
    calls: Vec<Call>,
    local_ids: Vec<String>,
    taken_ids: HashSet<String>,
    limits: ReplyLimits,
}

impl Draft {
    pub(super) fn new(limits: ReplyLimits) -> Self {
        Self { limits, ..Self::default() }
    }

    pub(super) fn set_stop(&mut self, code: String, meaning: impl FnOnce(&str) -> StopReason) {
        self.stop = (!code.is_empty()).then(|| meaning(&code));
        self.stop_code = code;
    }

    /// Overrules a provider that calls the turn finished although its content shows otherwise.
    pub(super) fn doubt(&mut self, stop: StopReason) {
        if self.stop.is_some_and(StopReason::is_normal) {
            self.stop = Some(stop);
        }
    }

    /// Adds a call whose id is `holder[key]`. An id that is empty, missing or repeated is replaced there.
    pub(super) fn add_call(
        &mut self,
        holder: &mut Object,
        key: &str,
        name: String,
        arguments: String,
    ) -> Result<(), ModelError> {
        let mut id = holder.label(key);
        if json::is_blank(&id) || self.taken_ids.contains(&id) {
            id = self.fresh_id(&name, &arguments);
            holder.set(key, &id);
        }
        self.push(id, name, arguments)
    }

    /// Adds a call that needs no id on the wire. It gets one that is never sent.
    pub(super) fn add_call_without_id(&mut self, name: String, arguments: String) -> Result<(), ModelError> {
        let id = self.fresh_id(&name, &arguments);
        self.local_ids.push(id.clone());
        self.push(id, name, arguments)
    }

    /// Adds a call whose arguments must go back as an object, whatever the model wrote.
    pub(super) fn add_object_call(
        &mut self,
        call: &mut Object,
        id_key: &str,
        arguments_key: &str,
    ) -> Result<(), ModelError> {
        let arguments = json::argument_text(call.get(arguments_key));
        match json::as_object(&arguments) {
            Some(object) => call.set(arguments_key, object),
            None => call.set(arguments_key, &Object::new()),
        }
        self.add_call(call, id_key, call.label("name"), arguments)
    }

    fn push(&mut self, id: String, name: String, arguments: String) -> Result<(), ModelError> {
        self.limits.check_calls(self.calls.len() + 1)?;
        let arguments = if json::is_blank(&arguments) { "{}".into() } else { arguments };
        self.calls.push(Call::new(&id, name, arguments));
        self.taken_ids.insert(id);
        Ok(())
    }

    /// The same reply gives the same ids. Other turns give others, since Anthropic refuses any repeat.
    fn fresh_id(&self, name: &str, arguments: &str) -> String {
        let mut hash = Sha256::new();
        hash.update(format!("{} {} {} {name} ", self.id, self.tokens(), self.calls.len()));
        // Without white space, so that a reply's layout makes no difference.
        arguments.split_ascii_whitespace().for_each(|piece| hash.update(piece));
        let mut number = hash.finalize().iter().take(8).fold(0_u64, |sum, &byte| sum << 8 | u64::from(byte));
        loop {
            let id = format!("call_{number:016x}");
            if !self.taken_ids.contains(&id) {
                return id;
            }
            number = number.wrapping_add(1);
        }
    }

    fn tokens(&self) -> u64 {
        self.usage.unwrap_or_default().total_tokens()
    }

    /// `unstated` is what it means that the body gives no stop reason.
    pub(super) fn finish(self, provider: Provider, unstated: StopReason) -> Reply {
        let stop = match (self.stop.unwrap_or(unstated), self.calls.is_empty()) {
            (StopReason::Done, false) => StopReason::Calls,
            (StopReason::Calls, true) => StopReason::BadOutput,
            (stop, _) => stop,
        };
        let whole = stop.is_normal() || (stop == StopReason::Paused && self.calls.is_empty());
        let discarded = matches!(stop, StopReason::Refused | StopReason::Filtered | StopReason::BadOutput);
        let turn = if whole {
            let continuation =
                Some(self.continuation).filter(|token| stop == StopReason::Paused && !token.is_empty());
            Turn { provider, messages: self.turn, calls: self.calls, local_ids: self.local_ids, continuation }
        } else {
            // Providers refuse a history with unanswered calls or half a thinking block, so only text is kept.
            let text = (!discarded && !json::is_blank(&self.text))
                .then(|| json::raw(&provider.format().text_message(Role::Assistant, &self.text)));
            Turn {
                provider,
                messages: Vec::from_iter(text),
                calls: Vec::new(),
                local_ids: Vec::new(),
                continuation: None,
            }
        };
        Reply {
            turn,
            stop,
            stop_code: self.stop_code,
            explanation: self.explanation,
            text: self.text,
            model: self.model,
            id: self.id,
            usage: self.usage,
        }
    }
}
