//! The stored form of a conversation. Turns are strings in it, so that no store can reformat them.
//!
//! Version 2 adds kinds of entry and no field, so formats that store no field names read both versions. Version 1
//! is written whenever it loses no more than the name of a tool that ended the trust, since processes of the first
//! release read nothing else.

use std::{borrow::Cow, collections::HashSet};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::{
    entry::Entry,
    history::{Conversation, Trust},
};
use crate::{
    provider::{
        json,
        message::{Attachment, Pdf},
        name::Provider,
        result::ToolResult,
        turn::Turn,
    },
    tool::{Call, Image},
};

const NEWEST_VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct StoredConversation<'a> {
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
    /// The first entry of version 2, which also has the kinds below.
    State {
        trusted: bool,
        untrusted_from: Option<Cow<'a, str>>,
        deferred: Vec<StoredCall<'a>>,
    },
    UserWithFiles {
        text: Cow<'a, str>,
        attachments: Vec<StoredAttachment<'a>>,
    },
    Note(Cow<'a, str>),
    PortableTurn {
        text: Cow<'a, str>,
        calls: Vec<StoredCall<'a>>,
        results: Cow<'a, [ToolResult]>,
    },
}

#[derive(Serialize, Deserialize)]
struct StoredCall<'a> {
    id: Cow<'a, str>,
    name: Cow<'a, str>,
    arguments: Cow<'a, str>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredAttachment<'a> {
    Image(Cow<'a, Image>),
    Pdf { name: Cow<'a, str>, base64: Cow<'a, str> },
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        version @ 1..=NEWEST_VERSION => Ok(version),
        other => Err(D::Error::custom(format!(
            "the conversation is stored in version {other}, and this release reads versions 1 to {NEWEST_VERSION}"
        ))),
    }
}

fn store_calls(calls: &[Call]) -> Vec<StoredCall<'_>> {
    let stored = calls.iter().map(|call| StoredCall {
        id: call.id().into(),
        name: call.name().into(),
        arguments: call.arguments().into(),
    });
    stored.collect()
}

fn load_calls(calls: Vec<StoredCall<'_>>) -> Vec<Call> {
    calls.into_iter().map(|call| Call::new(call.id, call.name, call.arguments)).collect()
}

fn store_attachments(attachments: &[Attachment]) -> Vec<StoredAttachment<'_>> {
    let stored = attachments.iter().map(|attachment| match attachment {
        Attachment::Image(image) => StoredAttachment::Image(Cow::Borrowed(image)),
        Attachment::Pdf(pdf) => {
            StoredAttachment::Pdf { name: pdf.name().into(), base64: pdf.base64().into() }
        }
    });
    stored.collect()
}

fn load_attachments(stored: Vec<StoredAttachment<'_>>) -> Vec<Attachment> {
    let attachments = stored.into_iter().map(|attachment| match attachment {
        StoredAttachment::Image(image) => Attachment::Image(image.into_owned()),
        StoredAttachment::Pdf { name, base64 } => {
            Attachment::Pdf(Pdf { name: name.into(), base64: base64.into() })
        }
    });
    attachments.collect()
}

/// Version 1 does not say where a result came from, so its first result or vendor's tool made it untrusted.
fn trust_in_version_1(entries: &[Entry]) -> Trust {
    for entry in entries {
        if let Some(turn) = entry.native()
            && turn.parsed().any(|message| turn.provider.reader().shows_vendor_tool(&message))
        {
            return Trust::Untrusted(None);
        }
        if let Some((calls, [first, ..])) = entry.exchange() {
            // An error may be this library's refusal, for which the tool is not to blame.
            let call = calls.iter().find(|call| call.id() == first.call_id() && !first.is_error());
            return Trust::lost_to(call);
        }
    }
    Trust::Trusted
}

/// Whether version 1 gives the same trust. It may lose the name of the source, but must not name another.
fn trust_fits_version_1(conversation: &Conversation) -> bool {
    match trust_in_version_1(&conversation.entries) {
        Trust::Trusted => conversation.is_trusted(),
        Trust::Untrusted(None) => !conversation.is_trusted(),
        Trust::Untrusted(Some(tool)) => conversation.untrusted_from() == Some(tool.as_str()),
    }
}

impl<'a> From<&'a Entry> for StoredEntry<'a> {
    fn from(entry: &'a Entry) -> Self {
        match entry {
            Entry::User(text, attachments) if attachments.is_empty() => Self::User(text.into()),
            Entry::User(text, attachments) => {
                Self::UserWithFiles { text: text.into(), attachments: store_attachments(attachments) }
            }
            Entry::Note(text) => Self::Note(text.into()),
            Entry::Portable { text, calls, .. } if calls.is_empty() => Self::Assistant(text.into()),
            Entry::Portable { text, calls, results } => {
                Self::PortableTurn { text: text.into(), calls: store_calls(calls), results: results.into() }
            }
            Entry::Native(turn, results) => Self::Turn {
                provider: turn.provider,
                messages: turn.messages.iter().map(|message| message.get().into()).collect(),
                calls: store_calls(&turn.calls),
                local_ids: turn.local_ids.as_slice().into(),
                continuation: turn.continuation.as_deref().map(Into::into),
                results: results.into(),
            },
        }
    }
}

impl StoredEntry<'_> {
    fn is_in_version_1(&self) -> bool {
        matches!(self, Self::User(_) | Self::Assistant(_) | Self::Turn { .. })
    }

    fn load(self) -> Result<Entry, &'static str> {
        let entry = match self {
            Self::State { .. } => return Err("a stored conversation has a `state` entry out of place"),
            Self::User(text) => Entry::User(text.into(), Vec::new()),
            Self::UserWithFiles { text, attachments } => {
                Entry::User(text.into(), load_attachments(attachments))
            }
            Self::Note(text) => Entry::Note(text.into()),
            Self::Assistant(text) => Entry::assistant(text.into()),
            Self::PortableTurn { text, calls, results } => {
                Entry::Portable { text: text.into(), calls: load_calls(calls), results: results.into() }
            }
            Self::Turn { provider, messages, calls, local_ids, continuation, results } => {
                let parsed = messages.iter().map(|message| json::parse(message));
                let parsed =
                    parsed.collect::<Result<Vec<_>, _>>().or(Err("a stored message is not a JSON object"))?;
                let turn = Turn {
                    provider,
                    // The first release stored what a model wrote even if no server would take it back.
                    messages: Turn::mended(provider, parsed).iter().map(json::raw).collect(),
                    calls: load_calls(calls),
                    local_ids: local_ids.into(),
                    continuation: continuation.map(Into::into),
                };
                Entry::Native(turn, results.into())
            }
        };
        let (calls, _) = entry.exchange().unwrap_or_default();
        if calls.iter().map(Call::id).collect::<HashSet<_>>().len() < calls.len() {
            return Err("two calls of a stored turn have the same id");
        }
        Ok(entry)
    }
}

impl StoredConversation<'_> {
    fn load(self) -> Result<Conversation, &'static str> {
        let mut conversation =
            Conversation { system: self.system.map(Into::into), ..Conversation::default() };
        let mut entries = self.entries.into_iter();
        if self.version == 1 {
            if !entries.as_slice().iter().all(StoredEntry::is_in_version_1) {
                return Err("the conversation is stored in version 1, but has entries of a later one");
            }
        } else if let Some(StoredEntry::State { trusted, untrusted_from, deferred }) = entries.next() {
            if !trusted {
                conversation.trust = Trust::Untrusted(untrusted_from.map(Into::into));
            }
            conversation.deferred = load_calls(deferred);
        } else {
            return Err("the conversation is stored in version 2, but does not begin with its `state`");
        }
        conversation.entries = entries.map(StoredEntry::load).collect::<Result<_, _>>()?;
        if self.version == 1 {
            conversation.trust = trust_in_version_1(&conversation.entries);
        }
        Ok(conversation)
    }
}

impl Serialize for Conversation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut entries: Vec<_> = self.entries.iter().map(StoredEntry::from).collect();
        let fits_version_1 = entries.iter().all(StoredEntry::is_in_version_1)
            && self.deferred.is_empty()
            && trust_fits_version_1(self);
        if !fits_version_1 {
            let state = StoredEntry::State {
                trusted: self.is_trusted(),
                untrusted_from: self.untrusted_from().map(Into::into),
                deferred: store_calls(&self.deferred),
            };
            entries.insert(0, state);
        }
        let version = if fits_version_1 { 1 } else { NEWEST_VERSION };
        StoredConversation { version, system: self.system().map(Into::into), entries }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Conversation {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        StoredConversation::deserialize(deserializer)?.load().map_err(D::Error::custom)
    }
}
