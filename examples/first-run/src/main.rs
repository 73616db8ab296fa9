//! A model proposes calls, and the application decides which of them run.
//!
//! To start a program of your own, copy this file. It needs `contract-runtime`, and `tokio` with `macros` and `rt`.

use std::error::Error;

use contract_runtime::{Approvals, Approved, Call, Caller, Outcome, Principal, Provider, Toolbox, tool};

/// What your server knows about the user. None of it comes from the model.
#[derive(Clone)]
struct Session {
    user: String,
    orders: Vec<String>,
}

impl Caller for Session {
    fn principal(&self) -> Principal {
        Principal::new(&self.user)
    }
}

/// Look up the status of an order.
#[tool(read, authorize = session.orders.contains(order_id))]
async fn get_order_status(#[context] session: &Session, order_id: String) -> String {
    format!("{order_id} has shipped to {}", session.user)
}

/// Refund an amount for an order.
#[tool(
    write,
    authorize = session.orders.contains(order_id),
    preview = format!("Refund {amount_cents} cents on {order_id}"),
    target = order_id,
)]
async fn refund_order(
    #[context] session: &Session,
    _: &Approved, // exists only once a person has approved these very arguments
    order_id: String,
    #[schemars(range(min = 1, max = 50_000))] amount_cents: u32,
) -> String {
    println!("  (the shop pays {amount_cents} cents to {})", session.user);
    format!("{order_id} is refunded")
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let (approvals, approver) = Approvals::in_memory();
    let toolbox =
        Toolbox::builder().approvals(approvals).tool::<get_order_status>().tool::<refund_order>().build()?;
    let session = Session { user: "ann".into(), orders: vec!["order-1".into(), "order-2".into()] };

    // A request to the model would carry `toolbox.export(provider)` as its tools. Here the replies are recorded.
    let provider = Provider::OpenAiChat;

    println!("A read runs at once.");
    for call in provider.parse_reply(STATUS_REPLY)?.calls() {
        show(call, &toolbox.dispatch(&session, call).await);
    }

    println!("\nA call outside the contract runs nothing, and the model is told why.");
    for call in [
        Call::new("1", "delete_order", r#"{"order_id": "order-1"}"#),
        Call::new("2", "get_order_status", r#"{"order_id": "order-9"}"#),
        Call::new("3", "refund_order", r#"{"order_id": "order-2", "amount_cents": 99999}"#),
    ] {
        show(&call, &toolbox.dispatch(&session, &call).await);
    }

    println!("\nA write waits for a person.");
    let reply = provider.parse_reply(REFUND_REPLY)?;
    let refund = reply.calls().first().ok_or("the model called no tool")?;
    let held = toolbox.dispatch(&session, refund).await;
    show(refund, &held);

    let proposal = held.proposal().ok_or("the refund was refused")?;
    println!("\nA manager approves: {}", proposal.preview());
    let token = approver.approve(proposal.id(), proposal.digest(), &Principal::new("manager")).await?;
    show(refund, &toolbox.execute(&session, refund, &token).await);

    println!("\nA retry gets the same result, and pays nothing.");
    show(refund, &toolbox.execute(&session, refund, &token).await);
    Ok(())
}

fn show(call: &Call, outcome: &Outcome) {
    println!("  {} {}", call.name(), call.arguments());
    println!("    {}: {}", outcome.code(), outcome.model_text().replace('\n', "\n    "));
}

// Real replies of SmolLM2-360M-Instruct on llama.cpp, less their token counts and other details.

/// To "What is the status of order-1?"
const STATUS_REPLY: &str = r#"{"object": "chat.completion", "choices": [{
    "finish_reason": "tool_calls", "index": 0, "message": {"role": "assistant", "content": "", "tool_calls": [{
        "type": "function", "id": "Tsnb9s5qu66FIbHz3R5HR1SopBH8vBjH",
        "function": {"name": "get_order_status", "arguments": "{\"order_id\": \"order-1\"}"}
    }]}
}]}"#;

/// To "Refund 500 cents for order-2."
const REFUND_REPLY: &str = r#"{"object": "chat.completion", "choices": [{
    "finish_reason": "tool_calls", "index": 0, "message": {"role": "assistant", "content": "", "tool_calls": [{
        "type": "function", "id": "GCPNPwi5ItpHPqi8pm8stvfPTuEb6eoJ",
        "function": {"name": "refund_order", "arguments": "{\"order_id\": \"order-2\", \"amount_cents\": 500}"}
    }]}
}]}"#;
