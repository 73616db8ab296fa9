//! A shop with a chat, and what a client would post to it and read from it.

use std::future::ready;

use axum::{body::Body, http::request::Parts};
use contract_runtime::{
    Approvals, Approver, Principal, Proposal, Toolbox,
    agent::Agent,
    ai_sdk::Chat,
    approval::{ApprovalsBuilder, FourEyes},
};
use serde_json::{Value, json};
use tempfile::TempDir;
use tower_service::Service;
use web_tests::{
    folder::Folder,
    puppet::Puppet,
    shop::{self, Session},
};

use crate::rig::{Answer, person, request, send};

pub struct Desk {
    pub chat: Chat<Session>,
    pub approver: Approver,
    pub toolbox: Toolbox<Session>,
    pub world: TempDir,
}

impl Desk {
    pub fn new() -> Self {
        Self::with(Approvals::builder().policy(FourEyes))
    }

    /// Ada asks, and whoever the header `decider` names decides. The name `rival` is of another tenant.
    pub fn with(settings: ApprovalsBuilder) -> Self {
        let (world, (approvals, approver)) = (TempDir::new().unwrap(), settings.in_memory());
        let toolbox = shop::toolbox(approvals).unwrap();
        let agent = Agent::builder(Puppet).tools(toolbox.clone()).build().unwrap();
        let folder = world.path().to_owned();
        let session = move |request: Parts| {
            ready(
                request
                    .extensions
                    .get::<Principal>()
                    .map(|customer| Session { customer: customer.clone(), world: folder.clone() }),
            )
        };
        let decider = async |request: Parts| match request.headers.get("decider")?.to_str().ok()? {
            "rival" => Some(Principal::new("rival").in_tenant("globex")),
            name => Some(person(name)),
        };
        Self {
            chat: Chat::new(agent, session).with_approver(approver.clone(), decider),
            approver,
            toolbox,
            world,
        }
    }

    pub fn stored(mut self) -> Self {
        self.chat = self.chat.with_store(Folder(self.world.path().into()));
        self
    }

    pub fn paid(&self) -> Vec<String> {
        Session { customer: person(""), world: self.world.path().into() }.paid()
    }

    /// Approves the proposal of this request elsewhere, as omar.
    pub async fn approve(&self, asked: &Value) -> Proposal {
        let id = asked["approvalId"].as_str().unwrap().parse().unwrap();
        let proposal = self.approver.get(id, &person("omar")).await.unwrap();
        self.approver.approve(id, proposal.digest(), &person("omar")).await.unwrap();
        proposal
    }

    pub async fn post(&self, name: &str, decider: &str, message: Value) -> Answer {
        self.post_to("chat-1", name, decider, &[message]).await
    }

    pub async fn post_to(&self, id: &str, name: &str, decider: &str, messages: &[Value]) -> Answer {
        let head = request("POST", "/", name).header("content-type", "application/json");
        let head = if decider.is_empty() { head } else { head.header("decider", decider) };
        send(&self.chat, head, json!({"id": id, "messages": messages}).to_string()).await
    }

    pub async fn say(&self, text: &str) -> Vec<Value> {
        chunks(&self.post("ada", "", user(text)).await)
    }

    /// Gives the approval request.
    pub async fn ask_refund(&self, cents: u32) -> Value {
        let said = self.say(&json!([["refund", {"order_id": "order-1", "cents": cents}]]).to_string()).await;
        only(&said, "tool-approval-request").clone()
    }

    pub async fn answer(&self, decider: &str, asked: &Value, approved: bool) -> Vec<Value> {
        chunks(&self.post("ada", decider, answer(asked, approved)).await)
    }

    /// Posts, and gives the stream unread.
    pub async fn begin(&self, message: Value) -> Body {
        let head =
            request("POST", "/", "ada").header("content-type", "application/json").header("decider", "maria");
        let body = Body::from(json!({"id": "chat-1", "messages": [message]}).to_string());
        Body::new(self.chat.clone().call(head.body(body).unwrap()).await.unwrap().into_body())
    }
}

pub fn user(text: &str) -> Value {
    json!({"id": text, "role": "user", "parts": [{"type": "text", "text": text}]})
}

pub fn answer(asked: &Value, approved: bool) -> Value {
    let approval = json!({"id": asked["approvalId"], "descriptor": asked["approvalDescriptor"], "approved": approved, "reason": "Because"});
    let part = json!({"type": "tool-refund", "toolCallId": asked["toolCallId"], "state": "approval-responded", "approval": approval});
    json!({"id": "m", "role": "assistant", "parts": [part]})
}

pub fn chunks(answer: &Answer) -> Vec<Value> {
    assert_eq!(answer.header("x-vercel-ai-ui-message-stream"), "v1", "{}", answer.text);
    let events = answer.text.strip_suffix("data: [DONE]\n\n").unwrap().split_terminator("\n\n");
    events.map(|event| serde_json::from_str(event.strip_prefix("data: ").unwrap()).unwrap()).collect()
}

pub fn kinds(chunks: &[Value]) -> String {
    let mut kinds: Vec<_> = chunks.iter().map(|chunk| chunk["type"].as_str().unwrap()).collect();
    kinds.dedup();
    kinds.join(" ")
}

#[track_caller]
pub fn only<'a>(chunks: &'a [Value], kind: &str) -> &'a Value {
    let found: Vec<_> = chunks.iter().filter(|chunk| chunk["type"] == kind).collect();
    assert_eq!(found.len(), 1, "{kind} in {chunks:?}");
    found[0]
}

pub fn text(chunks: &[Value]) -> String {
    chunks
        .iter()
        .filter(|chunk| chunk["type"] == "text-delta")
        .map(|chunk| chunk["delta"].as_str().unwrap())
        .collect()
}
