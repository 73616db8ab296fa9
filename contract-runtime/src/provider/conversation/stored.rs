//! The stored form of a conversation. Turns are strings in it, so that no store can reformat them.

use std::{borrow::Cow, collections::HashSet};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::{Conversation, Entry};
use crate::{
    Call,
    provider::{Provider, ToolResult, format::Role, json, reply::Turn},
};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    system: Option<Cow<'a, str>>,
    entries: Vec<StoredEntry<'a>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredEntry<'a> {
    User(Cow<'a, str>),
    Assistant(Cow<'a, str>),
    Turn {
        provider: Provider,
        messages: Vec<Cow<'a, str>>,
        calls: Vec<StoredCall<'a>>,
        local_ids: Cow<'a, [String]>,
        continuation: Option<Cow<'a, str>>,
        results: Cow<'a, [ToolResult]>,
    },
}

#[derive(Serialize, Deserialize)]
struct StoredCall<'a> {
    id: Cow<'a, str>,
    name: Cow<'a, str>,
    arguments: Cow<'a, str>,
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(D::Error::custom(format!(
            "the conversation is stored in version {other}, and this release reads version {VERSION}"
        ))),
    }
}

impl<'a> From<&'a Entry> for StoredEntry<'a> {
    fn from(entry: &'a Entry) -> Self {
        let store = |call: &'a Call| StoredCall {
            id: call.id().into(),
            name: call.name().into(),
            arguments: call.arguments().into(),
        };
        match entry {
            Entry::Text(Role::User, text) => Self::User(text.into()),
            Entry::Text(Role::Assistant, text) => Self::Assistant(text.into()),
            Entry::Turn(turn, results) => Self::Turn {
                provider: turn.provider,
                messages: turn.messages.iter().map(|message| message.get().into()).collect(),
                calls: turn.calls.iter().map(store).collect(),
                local_ids: turn.local_ids.as_slice().into(),
                continuation: turn.continuation.as_deref().map(Into::into),
                results: results.as_slice().into(),
            },
        }
    }
}

impl StoredEntry<'_> {
    fn load(self) -> Result<Entry, &'static str> {
        Ok(match self {
            Self::User(text) => Entry::Text(Role::User, text.into()),
            Self::Assistant(text) => Entry::Text(Role::Assistant, text.into()),
            Self::Turn { provider, messages, calls, local_ids, continuation, results } => {
                let messages = messages.iter().map(|message| json::as_object(message).map(ToOwned::to_owned));
                let messages =
                    messages.collect::<Option<_>>().ok_or("a stored message is not a JSON object")?;
                if calls.iter().map(|call| &call.id).collect::<HashSet<_>>().len() < calls.len() {
                    return Err("two calls of a stored turn have the same id");
                }
                let calls =
                    calls.into_iter().map(|call| Call::new(call.id, call.name, call.arguments)).collect();
                let (local_ids, continuation) = (local_ids.into(), continuation.map(Into::into));
                Entry::Turn(Turn { provider, messages, calls, local_ids, continuation }, results.into())
            }
        })
    }
}

impl Serialize for Conversation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let entries = self.entries.iter().map(Into::into).collect();
        Stored { version: VERSION, system: self.system().map(Into::into), entries }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Conversation {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored { system, entries, .. } = Stored::deserialize(deserializer)?;
        let entries = entries.into_iter().map(StoredEntry::load).collect::<Result<_, _>>();
        Ok(Self { system: system.map(Into::into), entries: entries.map_err(D::Error::custom)? })
    }
}
