//! `support-desk` with no command: the gates, one by one, on a shop in memory.

use anyhow::{Context, Result};
use contract_runtime::{Call, Outcome};

use crate::{
    desk::{Desk, staff},
    terminal::say,
};

/// Gives the tour.
pub async fn run() -> Result<()> {
    let desk = Desk::scratch().await?;
    let (toolbox, session) = (&desk.toolbox, &desk.session("user-a"));

    let contract = toolbox.contract("refund_order").context("the refund tool is missing")?;
    say("1. #[tool] turned the function refund_order into this strict schema.")?;
    indented(&serde_json::to_string_pretty(contract.input_schema().as_json())?)?;

    for (title, tool, arguments) in [
        ("2. user-a asks about their own order.", "get_order_status", r#"{"order_id":"order-1"}"#),
        ("3. The model asks about someone else's order.", "get_order_status", r#"{"order_id":"order-2"}"#),
        ("4. It gets the arguments wrong.", "refund_order", r#"{"orderId":"order-1","amount_cents":"500"}"#),
    ] {
        let call = Call::new("call", tool, arguments);
        step(title, &call, &toolbox.dispatch(session, &call).await)?;
    }

    let refund = Call::new("call", "refund_order", r#"{"order_id":"order-1","amount_cents":500}"#);
    let held = toolbox.dispatch(session, &refund).await;
    step("5. It asks for a refund. A write is held until a person decides.", &refund, &held)?;

    let proposal = held.proposal().context("the refund was not held")?;
    say("\n6. A manager is shown this, and approves it.")?;
    indented(&proposal.preview().to_string())?;
    let token = desk.approver.approve(proposal.id(), proposal.digest(), &staff("manager")).await?;

    let larger = Call::new("call", "refund_order", r#"{"order_id":"order-1","amount_cents":5000}"#);
    for (title, call) in [
        ("7. The token is tried with another amount.", &larger),
        ("8. It is used for what was approved.", &refund),
        ("9. It is used again, as a retry would. The recorded result is replayed.", &refund),
    ] {
        step(title, call, &toolbox.execute(session, call, &token).await)?;
        let left = desk.shop.order("order-1").await?.refundable_cents;
        indented(&format!("shop:    order-1 has {left} cents left to refund"))?;
    }
    Ok(say("\nThe tools are in examples/support-desk/src/tools.rs. For the other commands, add --help.")?)
}

pub(super) fn step(title: &str, call: &Call, outcome: &Outcome) -> Result<()> {
    say(format_args!("\n{title}"))?;
    let gate = outcome.gate().map(|gate| format!(" ({gate} gate)"));
    let remark = gate.as_deref().unwrap_or(if outcome.is_replay() { " (replayed)" } else { "" });
    indented(&format!("call:    {} {}", call.name(), call.arguments()))?;
    indented(&format!("outcome: {}{remark}", outcome.code()))?;
    indented(&format!("result:  {}", outcome.model_text().replace('\n', "\n         ")))
}

pub(super) fn indented(text: &str) -> Result<()> {
    Ok(text.lines().try_for_each(|line| say(format_args!("   {line}")))?)
}
