//! A read with `adapt`. Bare is given the same arguments in the form that the function gets.

use std::{collections::HashMap, hint::black_box};

use anyhow::{Result, ensure};
use contract_benchmarks::{
    rounds::{Rounds, awaiting, duration, print_heading},
    tools::dispatch,
};
use contract_runtime::{Call, Patch, Toolbox, tool};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::runtime::Runtime;

/// Count a customer's labels.
#[tool(read, adapt)]
async fn update(
    id: String,
    name: Patch<String>,
    phone: Patch<String>,
    labels: HashMap<String, u32>,
    extra: Value,
) -> usize {
    id.len() + usize::from(name == phone) + labels.len() + extra["rows"].as_array().map_or(0, Vec::len)
}

#[derive(Deserialize)]
struct Update {
    id: String,
    #[serde(default)]
    name: Patch<String>,
    #[serde(default)]
    phone: Patch<String>,
    labels: HashMap<String, u32>,
    extra: Value,
}

async fn bare(text: &str) -> Result<String> {
    let Update { id, name, phone, labels, extra } = serde_json::from_str(text)?;
    Ok(serde_json::to_string(&update(id, name, phone, labels, extra).await)?)
}

/// The call as the model writes it and as the function gets it, with so many labels and rows.
fn texts(count: u32) -> (String, String) {
    let labels: Map<_, _> = (0..count).map(|n| (format!("L-{n:04}"), json!(n % 12))).collect();
    let entries: Vec<_> = labels.iter().map(|(key, value)| json!({"key": key, "value": value})).collect();
    let extra = json!({"rows": (0..count).map(|n| json!({"sku": format!("A-{n:04}")})).collect::<Vec<_>>()});
    let sent = json!({"id": "customer-1", "name": null, "phone": {"clear": true}, "labels": entries, "extra": extra.to_string()});
    (
        sent.to_string(),
        json!({"id": "customer-1", "phone": null, "labels": labels, "extra": extra}).to_string(),
    )
}

pub fn measure(runtime: &Runtime, rounds: usize) -> Result<()> {
    let toolbox = Toolbox::builder().tool::<update>().build()?;
    print_heading(&["Call with `adapt`", "Bare", "Ours", "Ours / bare", "Ours per byte"]);
    for count in [3, 690, 6_900] {
        let (sent, received) = texts(count);
        let call = Call::new("call_1", "update", &*sent);
        let (ours, expected) =
            runtime.block_on(async { (dispatch(&toolbox, &call).await, bare(&received).await) });
        ensure!(ours?.model_text() == expected?, "the results differ");

        let contenders = [
            awaiting(runtime, async || bare(black_box(&received)).await),
            awaiting(runtime, async || dispatch(&toolbox, black_box(&call)).await),
        ];
        let rounds = Rounds::run(rounds, contenders)?;
        let [bare, ours] = [0, 1].map(|index| rounds.median(|round| round[index]));
        let (multiple, bytes) =
            (rounds.median(|round| round[1] / round[0]), f64::from(u32::try_from(sent.len())?));
        println!(
            "| {bytes} B | {} | {} | **{multiple:.2}** | {:.1} ns |",
            duration(bare),
            duration(ours),
            ours / bytes * 1e9
        );
    }
    Ok(())
}
