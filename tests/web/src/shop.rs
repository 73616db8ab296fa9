//! The shop's tools. Its state is a folder, so that replicas share it and a test in any language can read it.

use std::{
    fs::{self, OpenOptions},
    io::{self, Write},
    path::PathBuf,
    time::Duration,
};

use contract_runtime::{
    Approvals, Approved, BuildError, Caller, Content, Invocation, Need, Principal, Progress, Quota, Secret,
    ToolError, Toolbox, tool,
};
use schemars::JsonSchema;
use serde::Serialize;

const DAY: Duration = Duration::from_hours(24);

/// A customer, and the folder that stands for the world.
#[derive(Debug, Clone)]
pub struct Session {
    /// Who asks.
    pub customer: Principal,
    /// Holds `paid`, with a line for each refund. A file such as `order-1.frozen` changes how that order behaves.
    pub world: PathBuf,
}

impl Caller for Session {
    fn principal(&self) -> Principal {
        self.customer.clone()
    }
}

impl Session {
    fn is(&self, order_id: &str, condition: &str) -> bool {
        self.world.join(format!("{order_id}.{condition}")).exists()
    }

    fn pay(&self, order_id: &str, cents: u32) -> io::Result<()> {
        let mut paid = OpenOptions::new().create(true).append(true).open(self.world.join("paid"))?;
        paid.write_all(format!("{order_id} {cents}\n").as_bytes())
    }

    /// Each refund so far, as `order-1 500`.
    #[must_use]
    pub fn paid(&self) -> Vec<String> {
        fs::read_to_string(self.world.join("paid")).unwrap_or_default().lines().map(Into::into).collect()
    }
}

/// All the tools.
///
/// # Errors
/// When the ledger cannot keep their rules.
pub fn toolbox(approvals: Approvals) -> Result<Toolbox<Session>, BuildError> {
    Toolbox::builder()
        .approvals(approvals)
        .tool::<refund>()
        .tool::<send_message>()
        .tool::<set_account>()
        .tool::<read_ticket>()
        .build()
}

#[derive(Serialize, JsonSchema)]
struct Receipt {
    receipt: u64,
    cents: u32,
}

/// Refund part or all of an order.
#[tool(
    write,
    authorize = !session.is(order_id, "foreign"),
    validate = if session.is(order_id, "frozen") { Err(ToolError::new("this order is frozen")) } else { Ok(()) },
    preview = format!(
        "Refund {}{}.{:02} on {order_id}",
        if session.is(order_id, "euros") { '€' } else { '$' },
        cents / 100,
        cents % 100
    ),
    approval = match *cents {
        ..2_000 => Need::Allowance(Quota::new("small refunds", 10_000, DAY).spend(*cents)),
        2_000..=50_000 => Need::People(1),
        _ => Need::People(2),
    },
    quota = Quota::new(format!("refunds to {}", session.customer.id()), 100_000, DAY).spend(*cents),
    how_to_check = format!("Look for {order_id} in the bank's list of payments."),
    target = order_id,
)]
async fn refund(
    #[context] session: &Session,
    _: &Approved,
    order_id: String,
    #[schemars(range(min = 1))] cents: u32,
) -> Result<Receipt, ToolError> {
    while session.is(&order_id, "slow") {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    session.pay(&order_id, cents)?;
    if session.is(&order_id, "flaky") {
        return Err(io::Error::other("the bank hung up").into());
    }
    Ok(Receipt { receipt: u64::MAX, cents })
}

/// Send a message.
#[tool(write, preview = format!("Write to {to}"), target = to)]
async fn send_message(_: &Approved, to: String, text: String, copies: Vec<u64>) -> Content {
    Content::new().text(format!("Sent to {to} and {} more: {text}", copies.len()))
}

/// Set the account that refunds go to.
#[tool(write, preview = format!("Pay {holder} on {}", iban.expose()), target = iban.expose())]
async fn set_account(_: &Approved, invocation: &Invocation, holder: String, iban: Secret<String>) -> String {
    invocation.report(Progress::new(1).with_message(format!("Checking {}", iban.expose())));
    format!("{holder} is paid on {}", iban.expose())
}

/// Read what a customer wrote.
#[tool(read)]
async fn read_ticket(invocation: &Invocation, text: String) -> String {
    invocation.report(Progress::new(1).with_total(2).with_message("Opening the ticket"));
    text
}
