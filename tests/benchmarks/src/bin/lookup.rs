//! Finding a tool among 10 and among 1,000.

use std::hint::black_box;

use anyhow::{Context, Result};
use contract_benchmarks::rounds::{Contender, Rounds, calling, duration, print_heading};
use contract_runtime::{DynamicTool, Toolbox, ToolboxBuilder};
use serde_json::json;

const ROUNDS: usize = 201;

/// Looks up each of `count` tools in turn.
fn lookups(count: usize) -> Result<Contender<'static>> {
    let names: Vec<_> = (0..count).map(|number| format!("get_report_{number:04}")).collect();
    let tools = names.iter().map(|name| {
        let schema = json!({"type": "object", "properties": {}});
        DynamicTool::read(name, "Get a report.", schema, |_| Box::pin(async { Ok(true) }))
    });
    let toolbox: Toolbox = tools.fold(Toolbox::builder(), ToolboxBuilder::tools).build()?;
    let mut order = (0..count).cycle();
    Ok(calling(move || {
        let found = order.next().and_then(|index| toolbox.contract(black_box(&names[index])));
        black_box(found).map(drop).context("a tool is missing")
    }))
}

fn main() -> Result<()> {
    let rounds = Rounds::run(ROUNDS, [lookups(10)?, lookups(1000)?])?;
    let [few, many] = [0, 1].map(|index| duration(rounds.median(|round| round[index])));
    print_heading(&["Among 10 tools", "Among 1,000 tools"]);
    println!("| {few} | {many} |");
    Ok(())
}
