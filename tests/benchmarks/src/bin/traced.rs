//! A small read under an `info` subscriber, and how much of its cost any span has.

use std::{hint::black_box, io};

use anyhow::Result;
use contract_benchmarks::{
    inputs::ORDER,
    rounds::{Rounds, awaiting, duration, print_heading},
    tools::{self, Arguments, Order, bare, dispatch},
};
use contract_runtime::Call;
use tokio::runtime;
use tracing::{Instrument, field::Empty, info_span};

const ROUNDS: usize = 201;

/// The least that a hand-written span with the same fields can cost.
async fn bare_in_a_span(text: &str) -> Result<String> {
    let span = info_span!(
        "execute_tool",
        otel.name = "execute_tool status",
        gen_ai.operation.name = "execute_tool",
        gen_ai.tool.name = "status",
        gen_ai.tool.call.id = "call_1",
        contract.effect = "read",
        contract.schema.version = 1,
        contract.outcome = Empty,
        contract.latency_ms = Empty,
    );
    let result = bare::<Order>(text).instrument(span.clone()).await;
    tracing::record_all!(span, contract.outcome = "ok", contract.latency_ms = black_box(0.001_234));
    result
}

fn main() -> Result<()> {
    tracing_subscriber::fmt().with_writer(io::sink).init();
    let runtime = runtime::Builder::new_current_thread().enable_time().build()?;
    let (toolbox, call) = (tools::builder().build()?, Call::new("call_1", Order::TOOL, ORDER));
    let contenders = [
        awaiting(&runtime, async || bare::<Order>(black_box(ORDER)).await),
        awaiting(&runtime, async || bare_in_a_span(black_box(ORDER)).await),
        awaiting(&runtime, async || dispatch(&toolbox, black_box(&call)).await),
    ];
    let rounds = Rounds::run(ROUNDS, contenders)?;
    print_heading(&["24 B under `tracing_subscriber::fmt`", "Time", "To bare"]);
    for (index, name) in ["Bare", "Bare, in a span with the same fields", "Ours"].into_iter().enumerate() {
        let time = duration(rounds.median(|round| round[index]));
        println!("| {name} | {time} | {:.1} |", rounds.median(|round| round[index] / round[0]));
    }
    Ok(())
}
