//! A whole read dispatch, from argument text to result text, beside the other ways to make the same call.

mod adapted;
mod peers;

use std::hint::black_box;

use anyhow::{Context, Result, ensure};
use contract_benchmarks::{
    inputs::Measurement,
    rounds::{Rounds, awaiting, duration, print_heading},
    tools::{self, Arguments, bare, dispatch},
};
use contract_runtime::{Call, Toolbox};
use peers::{Rig, Rmcp, validated};
use tokio::runtime::{self, Runtime};

const ROUNDS: usize = 201;

struct Speed {
    toolbox: Toolbox,
    rmcp: Rmcp,
    runtime: Runtime,
}

impl Measurement for Speed {
    fn take<A: Arguments>(&self, label: &str, text: &str) -> Result<()> {
        let Self { toolbox, rmcp, runtime } = self;
        let contract = toolbox.contract(A::TOOL).context("no such tool")?;
        let validator = jsonschema::validator_for(contract.input_schema().as_json())?;
        let (call, rig) = (Call::new("call_1", A::TOOL, text), Rig::of::<A>());

        runtime.block_on(async {
            let expected = bare::<A>(text).await?;
            for (contender, result) in [
                ("contract-runtime", dispatch(toolbox, &call).await?.model_text().to_owned()),
                ("jsonschema", validated::<A>(&validator, text).await?),
                ("rmcp", rmcp.call(A::TOOL, text).await?),
                ("rig", rig.call(A::TOOL, text).await),
            ] {
                ensure!(result == expected, "{label}: {contender} gave {result}, not {expected}");
            }
            Ok(())
        })?;

        let contenders = [
            awaiting(runtime, async || bare::<A>(black_box(text)).await),
            awaiting(runtime, async || dispatch(toolbox, black_box(&call)).await),
            awaiting(runtime, async || validated::<A>(&validator, black_box(text)).await),
            awaiting(runtime, async || rmcp.call(A::TOOL, black_box(text)).await),
            awaiting(runtime, async || Ok(rig.call(A::TOOL, black_box(text)).await)),
        ];
        let rounds = Rounds::run(ROUNDS, contenders)?;
        let [bare, ours] = [0, 1].map(|index| duration(rounds.median(|round| round[index])));
        let [multiple, jsonschema, rmcp, rig] =
            [1, 2, 3, 4].map(|index| rounds.median(|round| round[index] / round[0]));
        println!(
            "| {label} | {bare} | {ours} | **{multiple:.2}** | {jsonschema:.2} | {rmcp:.2} | {rig:.2} |"
        );
        Ok(())
    }
}

fn main() -> Result<()> {
    let runtime = runtime::Builder::new_current_thread().enable_time().build()?;
    let rmcp = runtime.block_on(async { Rmcp::start() });
    print_heading(&["Call", "Bare", "Ours", "Ours / bare", "jsonschema / bare", "rmcp / bare", "rig / bare"]);
    let speed = Speed { toolbox: tools::builder().build()?, rmcp, runtime };
    speed.take_all()?;
    adapted::measure(&speed.runtime, ROUNDS)
}
