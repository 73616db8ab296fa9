//! A run pauses in a process that then exits. Once its write is approved, one of any number of replicas finishes it.
//!
//! ```sh
//! cargo run -p replicas -- FOLDER set-up
//! cargo run -p replicas -- FOLDER ask          # prints the proposal's id and digest
//! cargo run -p replicas -- FOLDER serve &      # as often as you like; each exits when no chat is paused
//! cargo run -p replicas -- FOLDER approve ID DIGEST
//! ```

mod chats;

use std::{path::Path, time::Duration};

use anyhow::{Context, Result, bail};
use chats::{Chats, LEASE};
use contract_runtime::{
    Approvals, Approved, Keys, Principal, Toolbox,
    agent::{Agent, Budget, End, Limit},
    approval::Notice,
    testing::ScriptedModel,
    tool,
};
use tokio::sync::RwLock;

/// Each resume holds this for reading, so that the process can wait for them all before it exits.
static RESUMING: RwLock<()> = RwLock::const_new(());

/// Refund an order.
#[tool(write, target = order_id)]
async fn refund(_: &Approved, order_id: String) -> String {
    println!("refunding {order_id}");
    format!("{order_id} is refunded")
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    let (folder, command) =
        arguments.split_first().context("usage: replicas FOLDER set-up|ask|serve|approve ID DIGEST")?;

    // A real key comes from a store of secrets.
    let keys = Keys::new("demo", "a key for this example and nothing else")?;
    let (approvals, approver) = Approvals::open(format!("sqlite://{folder}/ledger.db"), keys).await?;
    let chats = Chats::open(&Path::new(folder).join("chats.db")).await?;
    let toolbox = Toolbox::builder().approvals(approvals.clone()).tool::<refund>().build()?;
    let agent = |model| {
        Agent::builder(model).tools(toolbox.clone()).budget(Budget::default().with_time(LEASE / 2)).build()
    };
    let answering = agent(ScriptedModel::new().text("Your refund has been decided.").forever())?;

    match command {
        // The ledger keeps notices only for a name that has listened, so this comes before the first proposal.
        ["set-up"] => listen(&approvals, answering, chats).await?,
        ["ask"] => {
            let asking = agent(ScriptedModel::new().call("refund", r#"{"order_id":"order-1"}"#))?;
            let turn = chats.begin("chat-1").await?;
            let run = asking.run(&(), "Refund order-1.").reference("chat", "chat-1").await;
            chats.save("chat-1", turn, &run).await?;
            for proposal in run.proposals() {
                println!("{} {}", proposal.id(), proposal.digest());
            }
        }
        ["approve", id, digest] => {
            approver.approve(id.parse()?, digest.parse()?, &Principal::new("manager")).await?;
        }
        ["serve"] => {
            listen(&approvals, answering, chats.clone()).await?;
            println!("listening");
            while chats.any_is_paused().await? {
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
            drop(RESUMING.write().await);
        }
        _ => bail!("the commands are `set-up`, `ask`, `serve` and `approve ID DIGEST`"),
    }
    approvals.shut_down().await;
    Ok(())
}

/// Replicas that listen under one name share the notices. Each notice comes at least once, and again after an error.
async fn listen(approvals: &Approvals, agent: Agent, chats: Chats) -> Result<()> {
    let listener = move |notice: Notice| {
        let (agent, chats) = (agent.clone(), chats.clone());
        async move {
            if let Some(chat) =
                notice.references().get("chat").filter(|_| !notice.asks_for_decision()).cloned()
            {
                // A model can take longer than a listener may. In a task of its own, the run is not cut short.
                tokio::spawn(async move { resume(&agent, &chats, &chat).await }).await??;
            }
            Ok(())
        }
    };
    Ok(approvals.listen("chats", listener).await?)
}

async fn resume(agent: &Agent, chats: &Chats, chat: &str) -> Result<()> {
    let _resuming = RESUMING.read().await;
    let (turn, paused) = chats.take(chat).await?.context("another replica has the chat")?;
    let Some(paused) = paused else { return chats.release(chat, turn).await };

    let run = agent.resume(&(), &paused).reference("chat", chat).await;
    let is_stuck =
        run.paused().is_some() && run.calls().iter().any(|it| it.outcome().code() == "unavailable");
    if is_stuck || matches!(run.end(), End::Unavailable { .. }) {
        // The stored state can be resumed again, and a write that has run then gives its recorded result.
        chats.release(chat, turn).await?;
        bail!("{}", run.end());
    }
    if chats.save(chat, turn, &run).await?
        && let Some(answer) = run.value()
    {
        println!("answer: {answer:?}");
    }
    if run.resumable().is_some() && matches!(run.end(), End::Limit(Limit::Time)) {
        // A write may be approved and not have run. The error brings the notice again, for the state just saved.
        bail!("{}", run.end());
    }
    Ok(())
}
