//! What a format finds in a body, and the rules for calls that all formats share.

use std::collections::HashSet;

use sha2::{Digest, Sha256};

use crate::{
    provider::{
        error::ModelError,
        json::{self, Object},
        limits::ReplyLimits,
        stop::StopReason,
        usage::Usage,
    },
    tool::Call,
};

/// The model's own code calls the tool, and waits in a container that we do not keep alive.
pub(super) const PROGRAMMATIC_CALLS: &str = "programmatic tool calling";

#[derive(Default)]
pub(in crate::provider) struct Draft {
    /// `None` if the body gives no stop reason.
    pub(in crate::provider) stop: Option<StopReason>,
    pub(in crate::provider) stop_code: String,
    pub(in crate::provider) explanation: String,
    /// A feature that the reply needs and that we do not carry.
    pub(in crate::provider) unsupported: Option<String>,
    pub(in crate::provider) continuation: String,
    pub(in crate::provider) text: String,
    pub(in crate::provider) model: String,
    pub(in crate::provider) id: String,
    pub(in crate::provider) usage: Option<Usage>,
    /// Whether the body shows, outside the turn, that the vendor ran a tool of its own.
    pub(in crate::provider) used_vendor_tool: bool,
    /// Whether the body came in one piece, and was not assembled from a stream.
    pub(in crate::provider) is_whole: bool,
    pub(in crate::provider) turn: Vec<Object>,
    pub(in crate::provider) calls: Vec<Call>,
    pub(in crate::provider) local_ids: Vec<String>,
    /// Whether the server is known to give no stop reason, and has sent all that it will.
    may_end_unstated: bool,
    taken_ids: HashSet<String>,
    limits: ReplyLimits,
}

impl Draft {
    pub(in crate::provider) fn new(limits: ReplyLimits, may_end_unstated: bool) -> Self {
        Self { may_end_unstated, limits, ..Self::default() }
    }

    pub(super) fn set_stop(&mut self, code: String, meaning: impl FnOnce(&str) -> StopReason) {
        self.stop = match code.as_str() {
            "" => self.may_end_unstated.then_some(StopReason::Done),
            code => Some(meaning(code)),
        };
        self.stop_code = code;
    }

    /// Overrules a provider that calls the turn finished although its content shows otherwise.
    pub(super) fn doubt(&mut self, stop: StopReason) {
        if self.stop.is_some_and(StopReason::is_normal) {
            self.stop = Some(stop);
        }
    }

    /// Adds a call whose id is `holder[key]`. An id that is empty, missing or repeated is replaced there.
    pub(in crate::provider) fn add_call(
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

    /// Adds a call that has its id, its `name` and its arguments side by side.
    pub(super) fn add_flat_call(
        &mut self,
        call: &mut Object,
        id_key: &str,
        arguments_key: &str,
    ) -> Result<(), ModelError> {
        self.add_call(call, id_key, call.label("name"), json::argument_text(call.get(arguments_key)))
    }

    fn push(&mut self, id: String, name: String, arguments: String) -> Result<(), ModelError> {
        self.limits.check_calls(self.calls.len() + 1)?;
        if self.stop_code.is_empty() && json::as_object(&arguments).is_none() {
            // With no stop reason to go by, even blank arguments may be a call that was cut off.
            self.doubt(StopReason::Truncated);
        }
        // Groq spells the arguments of a tool that has none as the text `null`.
        let is_absent = json::is_blank(&arguments) || (self.is_whole && arguments == "null");
        let arguments = if is_absent { "{}".into() } else { arguments };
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
}
