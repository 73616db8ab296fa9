//! What an agent is made of, and all its runs share.

use std::time::Duration;

use serde_json::Value;

use super::{answer::Answer, budget::Budget, offer::Offer, reader::AnswerReader};
use crate::{
    provider::{ExportOptions, Model},
    toolbox::Toolbox,
};

pub(super) struct Shared<C, T> {
    pub(super) settings: Settings,
    pub(super) toolbox: Toolbox<C>,
    pub(super) answer: Answer<T, C>,
    pub(super) reader: AnswerReader<T>,
    /// Holds the one tool by which a typed answer is given, if it is not given in an output format.
    pub(super) answer_tool: Option<Toolbox>,
    /// What a round offers unless its run chooses other tools.
    pub(super) offer: Offer<C>,
}

impl<C, T> Shared<C, T> {
    pub(super) fn answer_tool_name(&self) -> Option<&str> {
        Some(self.answer_tool.as_ref()?.contracts().next()?.name())
    }
}

/// What depends on neither the context nor the answer.
pub(super) struct Settings {
    pub(super) model: Box<dyn Model>,
    pub(super) name: String,
    pub(super) system: Option<String>,
    pub(super) prompt_version: Option<String>,
    pub(super) budget: Budget,
    pub(super) concurrency: usize,
    pub(super) stream: bool,
    pub(super) max_tokens: Option<u32>,
    pub(super) max_history_tokens: Option<u64>,
    pub(super) prompt_cache: Option<Duration>,
    pub(super) options: Vec<Value>,
    pub(super) export_options: ExportOptions,
    pub(super) offered: Option<Vec<String>>,
    pub(super) answer_as_tool: Option<bool>,
    pub(super) trace_content: bool,
}
