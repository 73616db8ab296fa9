//! The tools. Nothing here knows which framework calls them.

use contract_runtime::{Approved, Caller, Principal, tool};

/// What the server knows, and the model never supplies.
#[derive(Debug, Clone)]
pub struct Session {
    pub user: String,
    pub orders: Vec<String>,
}

impl Caller for Session {
    fn principal(&self) -> Principal {
        Principal::new(&self.user)
    }
}

/// Look up the status of an order.
#[tool(read, authorize = session.orders.contains(order_id))]
pub async fn get_order_status(#[context] session: &Session, order_id: String) -> String {
    format!("{order_id} has shipped to {}", session.user)
}

/// Refund an amount for an order.
#[tool(
    write,
    authorize = session.orders.contains(order_id),
    preview = format!("Refund {amount_cents} cents on {order_id}"),
    target = order_id,
)]
pub async fn refund_order(
    #[context] session: &Session,
    approved: &Approved,
    order_id: String,
    #[schemars(range(min = 1, max = 50_000))] amount_cents: u32,
) -> String {
    // A real shop would call its payment service here.
    let key = approved.idempotency_key();
    println!("[bank] {amount_cents} cents to {} for {order_id}, key {key}", session.user);
    format!("{amount_cents} cents were refunded")
}
