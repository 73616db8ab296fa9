//! The little that is taken from a browser's post: the user's new words, and answers to approval requests.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use crate::{
    provider::UserMessage,
    tool::{Digest, Image, ProposalId},
};

const LONGEST_ID: usize = 128;
const MOST_ANSWERS: usize = 256;

pub(super) struct Posted {
    pub(super) chat_id: String,
    /// The user's new message, and its id.
    pub(super) said: Option<(String, UserMessage)>,
    /// How many bytes the new message has in the post.
    pub(super) said_bytes: usize,
    /// Each no comes before every yes, so that it wins if a proposal has both.
    pub(super) answers: Vec<Answer>,
    /// The calls that the stream's message shows already, if it carries one on.
    pub(super) shown: Vec<String>,
}

pub(super) struct Answer {
    pub(super) call_id: String,
    pub(super) proposal: Option<ProposalId>,
    pub(super) digest: Option<Digest>,
    pub(super) approved: bool,
    pub(super) reason: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Body<'a> {
    id: String,
    #[serde(borrow)]
    messages: Vec<&'a RawValue>,
    message_id: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    id: String,
    role: String,
    parts: Vec<Part>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Part {
    r#type: String,
    text: Option<String>,
    url: Option<String>,
    filename: Option<String>,
    tool_call_id: Option<String>,
    state: Option<String>,
    approval: Option<Approval>,
}

#[derive(Deserialize)]
struct Approval {
    id: String,
    approved: Option<bool>,
    reason: Option<String>,
    #[serde(default)]
    descriptor: Value,
}

impl Posted {
    pub(super) fn read(body: &[u8]) -> Result<Self, String> {
        let unreadable = |error: serde_json::Error| {
            format!(
                "This is not what the AI SDK's chat posts: see line {}, column {}.",
                error.line(),
                error.column()
            )
        };
        let Body { id, messages, message_id } = serde_json::from_slice(body).map_err(unreadable)?;
        if id.is_empty() || id.len() > LONGEST_ID || !id.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(format!("A chat's id has 1 to {LONGEST_ID} visible ASCII characters."));
        }
        let mut earlier = messages.iter().rev().map(|message| serde_json::from_str::<Message>(message.get()));
        let last = earlier.next().ok_or("The chat has no message.")?.map_err(unreadable)?;
        // Version 7 can answer a request in a message that is not the last, and then carries that one on.
        let named = match message_id {
            Some(id) if id != last.id => earlier.clone().flatten().find(|message| message.id == id),
            _ => None,
        };

        let mut posted =
            Self { chat_id: id, said: None, said_bytes: 0, answers: Vec::new(), shown: Vec::new() };
        let message = named.filter(|message| message.role == "assistant").unwrap_or(last);
        match message.role.as_str() {
            "user" => {
                posted.answers = earlier.next().and_then(Result::ok).map(answers).unwrap_or_default();
                posted.said_bytes = messages.last().map_or(0, |message| message.get().len());
                posted.said = Some((message.id.chars().take(LONGEST_ID).collect(), words(message.parts)?));
            }
            "assistant" => {
                posted.shown = message.parts.iter().filter_map(|part| part.tool_call_id.clone()).collect();
                posted.answers = answers(message);
            }
            _ => return Err("The last message must be the user's or the assistant's.".into()),
        }
        if posted.answers.len() > MOST_ANSWERS {
            return Err(format!("A post has at most {MOST_ANSWERS} answers."));
        }
        posted.answers.sort_by_key(|answer| answer.approved);
        Ok(posted)
    }
}

fn answers(message: Message) -> Vec<Answer> {
    let mut answers = Vec::new();
    for part in message.parts {
        if let (Some("approval-responded"), Some(call_id), Some(approval)) =
            (part.state.as_deref(), part.tool_call_id, part.approval)
        {
            let id = approval.id.split_once('.').map_or(&*approval.id, |(id, _post)| id);
            answers.push(Answer {
                call_id,
                // An answer that says neither yes nor no is about no proposal.
                proposal: id.parse().ok().filter(|_| approval.approved.is_some()),
                digest: approval.descriptor["digest"].as_str().and_then(|digest| digest.parse().ok()),
                approved: approval.approved == Some(true),
                reason: approval.reason.unwrap_or_default(),
            });
        }
    }
    answers
}

fn words(parts: Vec<Part>) -> Result<UserMessage, String> {
    let (texts, files): (Vec<_>, Vec<_>) = parts
        .into_iter()
        .filter(|part| ["text", "file"].contains(&&*part.r#type))
        .partition(|part| part.r#type == "text");
    let text = texts.into_iter().filter_map(|part| part.text).collect::<Vec<_>>().join("\n\n");
    if text.trim().is_empty() && files.is_empty() {
        return Err("The message is empty.".into());
    }
    let mut message = UserMessage::new(text);
    for file in files {
        // Any other URL would have to be fetched, and the browser chose it.
        let inline = file.url.as_deref().and_then(|url| url.strip_prefix("data:")?.split_once(";base64,"));
        message = match inline.map(|(media_type, data)| (media_type, BASE64_STANDARD.decode(data))) {
            Some(("application/pdf", Ok(bytes))) => {
                message.with_pdf(file.filename.unwrap_or("file.pdf".into()), bytes)
            }
            Some((media_type, Ok(bytes))) if media_type.starts_with("image/") => {
                message.with_image(Image::new(media_type, bytes))
            }
            _ => return Err("A file must be an image or a PDF, sent as a Base64 data URL.".into()),
        };
    }
    Ok(message)
}
