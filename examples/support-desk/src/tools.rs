//! The tools that a model may call, and the checks in front of them.

use contract_runtime::{Approvals, Approved, BuildError, Caller, Principal, ToolError, Toolbox, tool};
use schemars::JsonSchema;
use serde::Serialize;

use crate::shop::{Order, Refund, Shop, Status, Topic};

/// The tenant of the shop's customers and staff.
pub const TENANT: &str = "acme";

/// What the server knows about a conversation. The model can set none of it.
#[derive(Debug, Clone)]
pub struct Session {
    /// The customer who is signed in.
    pub user: String,
    /// The shop.
    pub shop: Shop,
}

impl Caller for Session {
    fn principal(&self) -> Principal {
        Principal::new(&self.user).in_tenant(TENANT)
    }
}

/// All the tools, with writes held in `approvals`.
///
/// # Errors
/// When a tool's schema cannot be enforced.
pub fn toolbox(approvals: Approvals) -> Result<Toolbox<Session>, BuildError> {
    Toolbox::builder()
        .approvals(approvals)
        .tool::<get_order_status>()
        .tool::<refund_order>()
        .tool::<list_orders>()
        .tool::<cancel_order>()
        .tool::<open_ticket>()
        .build()
}

/// Look up the status of one of the customer's orders.
#[tool(read, title = "Order status", authorize = owns(session, order_id).await?)]
async fn get_order_status(
    #[context] session: &Session,
    /// The id on the receipt, such as "order-1".
    order_id: String,
) -> Result<Order, ToolError> {
    Ok(session.shop.order(&order_id).await?)
}

/// Refund part or all of an order.
#[tool(
    write,
    title = "Refund an order",
    authorize = owns(session, order_id).await?,
    validate = refundable(session, order_id, *amount_cents).await,
    preview = format!("Refund {amount_cents} cents on {order_id}"),
    target = order_id,
    how_to_check = stored_in("refunds"),
)]
async fn refund_order(
    #[context] session: &Session,
    approved: &Approved,
    order_id: String,
    #[schemars(range(min = 1, max = 50_000))] amount_cents: u32,
) -> Result<Refund, ToolError> {
    let paid = session.shop.refund(&order_id, amount_cents, approved.idempotency_key()).await?;
    paid.ok_or_else(|| ToolError::not_applied("that much is no longer refundable."))
}

/// List the customer's orders.
#[tool(read, title = "List orders")]
async fn list_orders(
    #[context] session: &Session,
    /// Only orders in this state, or null for all.
    status: Option<Status>,
) -> Result<Vec<Order>, ToolError> {
    Ok(session.shop.orders(&session.user, status).await?)
}

/// Cancel an order that has not left the warehouse.
#[tool(
    write,
    title = "Cancel an order",
    authorize = owns(session, order_id).await?,
    validate = cancellable(session, order_id).await,
    preview = format!("Cancel {order_id}"),
    target = order_id,
    how_to_check = format!("It happened if {order_id} has the status `cancelled` in the shop's table `orders`."),
)]
async fn cancel_order(
    #[context] session: &Session,
    _: &Approved,
    order_id: String,
) -> Result<Order, ToolError> {
    if !session.shop.cancel(&order_id).await? {
        return Err(ToolError::not_applied("the order can no longer be cancelled."));
    }
    Ok(session.shop.order(&order_id).await?)
}

/// A ticket that was opened.
#[derive(Serialize, JsonSchema)]
struct Ticket {
    ticket_number: u32,
}

/// Hand a problem over to a person.
#[tool(
    write,
    title = "Open a ticket",
    authorize = owns_all(session, order_ids).await?,
    preview = format!("Open a ticket for {}", session.user),
    how_to_check = stored_in("tickets"),
)]
async fn open_ticket(
    #[context] session: &Session,
    approved: &Approved,
    topic: Topic,
    /// The orders concerned, if any.
    #[schemars(length(max = 10))]
    order_ids: Vec<String>,
    #[schemars(length(min = 1, max = 500))] message: String,
) -> Result<Ticket, ToolError> {
    let Session { user, shop } = session;
    Ok(Ticket {
        ticket_number: shop
            .open_ticket(user, topic, &order_ids, &message, approved.idempotency_key())
            .await?,
    })
}

/// How to check a write that stores its idempotency key, which is its proposal's id.
pub(crate) fn stored_in(table: &str) -> String {
    format!(
        "It happened if the shop's table `{table}` has a row whose `idempotency_key` is this proposal's id."
    )
}

async fn owns(session: &Session, order_id: &str) -> sqlx::Result<bool> {
    session.shop.owns(&session.user, order_id).await
}

async fn owns_all(session: &Session, order_ids: &[String]) -> sqlx::Result<bool> {
    for order_id in order_ids {
        if !owns(session, order_id).await? {
            return Ok(false);
        }
    }
    Ok(true)
}

async fn refundable(session: &Session, order_id: &str, amount_cents: u32) -> Result<(), ToolError> {
    match session.shop.order(order_id).await?.refundable_cents {
        0 => Err(ToolError::new("this order was already refunded in full.")),
        left if left < amount_cents => {
            Err(ToolError::new(format!("only {left} cents can still be refunded.")))
        }
        _ => Ok(()),
    }
}

async fn cancellable(session: &Session, order_id: &str) -> Result<(), ToolError> {
    match session.shop.order(order_id).await?.status {
        Status::Processing => Ok(()),
        Status::Cancelled => Err(ToolError::new("this order was already cancelled.")),
        Status::Shipped | Status::Delivered => {
            Err(ToolError::new("this order has already left the warehouse."))
        }
    }
}
