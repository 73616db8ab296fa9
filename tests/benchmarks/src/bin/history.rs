//! What a round costs as its history grows, and a whole run whose model reports no usage.

use std::{hint::black_box, time::Instant};

use anyhow::{Result, ensure};
use contract_runtime::{
    BoxFuture, Call, Provider,
    agent::{Agent, Budget},
    provider::{Conversation, Model, ModelError, Reply, Request, TextListener, ToolResult},
};

const REPEATS: u32 = 7;

fn call(turn: u32) -> Reply {
    Reply::from_calls([Call::new(format!("call_{turn}"), "find", r#"{"order_id":"order-1"}"#)])
}

/// Calls a tool for ever. It builds no body, so that only the loop's own work is measured.
struct Endless;

impl Model for Endless {
    fn provider(&self) -> Provider {
        Provider::OpenAiChat
    }

    fn name(&self) -> &'static str {
        "endless"
    }

    fn send<'a>(&'a self, _: Request<'a>, _: TextListener<'a>) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async { Ok(call(0)) })
    }
}

/// The fastest of several runs, in microseconds for each turn.
async fn per_turn(turns: u32, mut work: impl AsyncFnMut() -> Result<()>) -> Result<f64> {
    let mut best = f64::INFINITY;
    for _ in 0..REPEATS {
        let started = Instant::now();
        work().await?;
        best = best.min(started.elapsed().as_secs_f64());
    }
    Ok(best * 1e6 / f64::from(turns))
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    println!("Microseconds for each turn of the history. A linear cost stays level.\n");
    println!(
        "| Turns | A request, as it came | A request, moved to Bedrock | Copy and trim | A run without usage |"
    );
    println!("|---|---|---|---|---|");
    for turns in [100, 1_000, 10_000] {
        let mut native = Conversation::new().with_user("Where is order-1?");
        for turn in 0..turns {
            native.push_reply(&call(turn));
            native.push_result(ToolResult::text(format!("call_{turn}"), "It has shipped."))?;
        }
        let mut moved = native.clone();
        moved.make_portable();
        let body = |conversation, provider| {
            black_box(Request::new(conversation).body(provider, "m")?);
            Ok(())
        };
        let same = per_turn(turns, async || body(&native, Provider::OpenAiChat)).await?;
        let other = per_turn(turns, async || body(&moved, Provider::Bedrock)).await?;
        let trim = per_turn(turns, async || {
            ensure!(native.clone().trim_to(native.estimated_tokens() / 2) > 0);
            Ok(())
        })
        .await?;
        let budget = Budget::default().with_rounds(turns).with_calls(turns).with_tokens(u64::MAX);
        let agent: Agent = Agent::builder(Endless).budget(budget).build()?;
        let run = per_turn(turns, async || {
            ensure!(agent.run(&(), "Go.").await.spent().rounds() == turns);
            Ok(())
        })
        .await?;
        println!("| {turns} | {same:.2} | {other:.2} | {trim:.2} | {run:.2} |");
    }
    Ok(())
}
