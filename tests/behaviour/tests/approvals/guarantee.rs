//! Over random conversations, every write was approved by people, or was chosen before the model saw planted text and
//! fits an allowance, or fits an allowance that accepts that risk. What the model saw is read from its requests.

use std::{
    collections::HashSet,
    sync::{Arc, Mutex},
};

use contract_runtime::{
    Approvals, Approved, Approver, Caller, Need, Principal, Provider, Quota, ToolError, Toolbox,
    agent::{Agent, Paused},
    provider::{Conversation, UserMessage},
    testing::ScriptedModel,
    tool,
};
use fastrand::Rng;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;

use crate::office::DAY;

const PLANTED: &str = "PLANTED";
const CAREFUL_MOST: u64 = 6;
const BOLD_MOST: u64 = 2;

/// A write that ran: its tool, its number and whether a rule signed it.
type Write = (&'static str, u32, bool);

#[derive(Clone, Default)]
struct Ran(Arc<Mutex<Vec<Write>>>);

impl Caller for Ran {
    fn principal(&self) -> Principal {
        Principal::new("ann")
    }
}

impl Ran {
    fn note(&self, tool: &'static str, number: u32, approved: &Approved) {
        self.0.lock().unwrap().push((tool, number, approved.approver().is_rule()));
    }
}

/// Tell the time.
#[tool(read, trusted)]
async fn clock(number: u32) -> u32 {
    number
}

/// Read a ticket, whose words can come back as a result, an error or a refusal.
#[tool(read, validate = if number % 3 == 0 { Err(ToolError::new(PLANTED)) } else { Ok(()) })]
async fn ticket(number: u32) -> Result<&'static str, ToolError> {
    if number % 3 == 1 { Err(ToolError::new(PLANTED)) } else { Ok(PLANTED) }
}

/// Pay, within an allowance.
#[tool(write, trusted, approval = Need::Allowance(Quota::new("careful", CAREFUL_MOST, DAY).spend(1)), target = number)]
async fn careful(#[context] ran: &Ran, approved: &Approved, number: u32) {
    ran.note("careful", number, approved);
}

/// Fetch a page, even after untrusted text.
#[tool(write, approval = Need::Allowance(Quota::new("bold", BOLD_MOST, DAY).spend(1).despite_untrusted()), target = number)]
async fn bold(#[context] ran: &Ran, approved: &Approved, number: u32) -> &'static str {
    ran.note("bold", number, approved);
    PLANTED
}

/// Pay, once a person agrees.
#[tool(write, target = number)]
async fn asked(#[context] ran: &Ran, approved: &Approved, number: u32) -> &'static str {
    ran.note("asked", number, approved);
    PLANTED
}

fn through_storage<T: Serialize + DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}

struct Chat {
    random: Rng,
    toolbox: Toolbox<Ran>,
    approver: Approver,
    ran: Ran,
    provider: Provider,
    conversation: Conversation,
    paused: Option<Paused>,
    last_number: u32,
    has_seen_planted: bool,
    chosen_after_planted: HashSet<u32>,
    approved: HashSet<u32>,
}

impl Chat {
    fn message(&mut self) -> UserMessage {
        match self.random.u8(..12) {
            0 => UserMessage::new(PLANTED).untrusted(),
            _ => UserMessage::new("Go on."),
        }
    }

    /// A model that makes a few turns of random calls, with the numbers of each turn's calls.
    fn model(&mut self) -> (ScriptedModel, Vec<Vec<u32>>) {
        let tools =
            ["clock", "clock", "careful", "careful", "careful", "careful", "nope", "ticket", "bold", "asked"];
        let (mut model, mut turns) = (ScriptedModel::speaking(self.provider), Vec::new());
        for _ in 0..self.random.u8(1..=2) {
            let first = self.last_number + 1;
            self.last_number += self.random.u32(1..=2);
            let numbers: Vec<_> = (first..=self.last_number).collect();
            model = model.calls(
                numbers.iter().map(|number| (self.random.choice(tools).unwrap(), json!({"number": number}))),
            );
            turns.push(numbers);
        }
        (model.text("Done."), turns)
    }

    async fn run_once(&mut self) {
        if self.paused.is_none() && self.random.bool() {
            self.provider =
                self.random.choice([Provider::OpenAiChat, Provider::Anthropic, Provider::Gemini]).unwrap();
            self.conversation.make_portable();
            self.conversation.keep_last(self.random.usize(..4));
        }
        let ((model, turns), message) = (self.model(), self.message());
        let agent = Agent::builder(model.clone()).tools(self.toolbox.clone()).build().unwrap();
        let run = match self.paused.take() {
            Some(paused) if self.random.bool() => agent.resume(&self.ran, &paused.with_user(message)).await,
            Some(paused) => agent.resume(&self.ran, &paused).await,
            None => {
                self.conversation.push_user_message(message);
                agent.run(&self.ran, self.conversation.clone()).await
            }
        };

        let mut turns = turns.into_iter();
        for request in model.requests() {
            self.has_seen_planted |= request.to_string().contains(PLANTED);
            self.chosen_after_planted
                .extend(turns.next().filter(|_| self.has_seen_planted).unwrap_or_default());
        }
        for proposal in run.proposals() {
            let (id, digest, manager) = (proposal.id(), proposal.digest(), Principal::new("max"));
            match self.random.u8(..4) {
                0 => drop(self.approver.deny(id, digest, &manager, "").await),
                1 => {}
                _ if self.approver.approve(id, digest, &manager).await.is_ok() => {
                    self.approved.insert(proposal.target().parse().unwrap());
                }
                _ => {}
            }
        }
        // Now and then a pause is left behind.
        self.paused = run.paused().filter(|_| self.random.u8(..5) > 0).map(through_storage);
        self.conversation = through_storage(run.conversation());
    }
}

#[tokio::test]
async fn planted_text_never_reaches_an_allowance_that_does_not_accept_it() {
    let mut kinds = HashSet::new();
    for seed in 0..40 {
        let (approvals, approver) = Approvals::in_memory();
        let tools = Toolbox::builder().approvals(approvals).tool::<clock>().tool::<ticket>();
        let mut chat = Chat {
            random: Rng::with_seed(seed),
            toolbox: tools.tool::<careful>().tool::<bold>().tool::<asked>().build().unwrap(),
            approver,
            ran: Ran::default(),
            provider: Provider::OpenAiChat,
            conversation: Conversation::new(),
            paused: None,
            last_number: 0,
            has_seen_planted: false,
            chosen_after_planted: HashSet::new(),
            approved: HashSet::new(),
        };
        for _ in 0..8 {
            chat.run_once().await;
        }

        let ran = chat.ran.0.lock().unwrap();
        for &(tool, number, by_rule) in ran.iter() {
            let after_planted = chat.chosen_after_planted.contains(&number);
            let is_sound = match (by_rule, tool) {
                (false, _) => chat.approved.contains(&number),
                (true, "careful") => !after_planted,
                (true, _) => tool == "bold",
            };
            assert!(is_sound, "seed {seed}: {tool} {number}");
            kinds.insert((tool, by_rule, after_planted));
        }
        for (name, most) in [("careful", CAREFUL_MOST), ("bold", BOLD_MOST)] {
            assert!(ran.iter().filter(|&&(tool, _, by_rule)| by_rule && tool == name).count() as u64 <= most);
        }
    }
    for kind in
        [("careful", true, false), ("careful", false, true), ("bold", true, true), ("asked", false, false)]
    {
        assert!(kinds.contains(&kind), "no conversation led to {kind:?}");
    }
}
