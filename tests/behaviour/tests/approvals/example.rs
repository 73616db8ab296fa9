//! The program that the library is designed around.

use std::sync::{Arc, Mutex};

use contract_runtime::{Approvals, Approved, Call, Caller, Principal, Provider, ToolError, Toolbox, tool};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Default)]
struct Shop {
    refunds: Arc<Mutex<Vec<(String, u32, String)>>>,
}

#[derive(Serialize, JsonSchema)]
enum Status {
    Shipped,
}

#[derive(Serialize, JsonSchema)]
struct Receipt {
    refunded_cents: u32,
}

impl Shop {
    async fn status(&self, _order_id: &str) -> std::io::Result<Status> {
        std::future::ready(Ok(Status::Shipped)).await
    }

    async fn refund(&self, order_id: &str, cents: u32, key: &str) -> std::io::Result<Receipt> {
        self.refunds.lock().unwrap().push((order_id.into(), cents, key.into()));
        std::future::ready(Ok(Receipt { refunded_cents: cents })).await
    }
}

async fn owns(session: &Session, order_id: &str) -> std::io::Result<bool> {
    std::future::ready(Ok(session.user == "user-a" && order_id == "order-1")).await
}

async fn refundable(_: &Session, _order_id: &str, cents: u32) -> Result<(), ToolError> {
    std::future::ready((cents <= 5000).then_some(()).ok_or_else(|| ToolError::new("too much"))).await
}

#[derive(Clone)]
struct Session {
    user: String,
    shop: Shop,
}

impl Caller for Session {
    fn principal(&self) -> Principal {
        Principal::new(&self.user).in_tenant("acme")
    }
}

/// Look up the status of one of the customer's orders.
#[tool(read, authorize = owns(session, order_id).await?)]
async fn get_order_status(
    #[context] session: &Session,
    /// The id on the receipt, such as "order-1".
    order_id: String,
) -> Result<Status, ToolError> {
    Ok(session.shop.status(&order_id).await?)
}

/// Refund part or all of an order.
#[tool(
    write,
    authorize = owns(session, order_id).await?,
    validate = refundable(session, order_id, *amount_cents).await,
    preview = format!("Refund {amount_cents} cents on {order_id}"),
    target = order_id,
)]
async fn refund_order(
    #[context] session: &Session,
    approved: &Approved,
    order_id: String,
    #[schemars(range(min = 1, max = 50_000))] amount_cents: u32,
) -> Result<Receipt, ToolError> {
    Ok(session.shop.refund(&order_id, amount_cents, approved.idempotency_key()).await?)
}

#[tokio::test]
async fn a_refund_is_held_approved_and_made() -> Result<(), Box<dyn std::error::Error>> {
    let session = Session { user: "user-a".into(), shop: Shop::default() };
    let (approvals, approver) = Approvals::in_memory();
    let toolbox = Toolbox::<Session>::builder()
        .approvals(approvals)
        .tool::<get_order_status>()
        .tool::<refund_order>()
        .build()?;

    let tools: serde_json::Value = toolbox.export(Provider::OpenAiResponses)?;
    assert_eq!(tools[1]["name"], "refund_order");

    let call = Call::new("call_1", "refund_order", r#"{"order_id":"order-1","amount_cents":500}"#);
    let mut outcome = toolbox.dispatch(&session, &call).await;
    let mut key = String::new();
    if let Some(proposal) = outcome.proposal() {
        assert_eq!(
            proposal.preview().to_string(),
            "Refund 500 cents on order-1\nTool: refund_order\nTarget: order-1\n\
             Arguments:\n  amount_cents: 500\n  order_id: \"order-1\""
        );
        key = proposal.id().to_string();
        let manager = Principal::new("manager").in_tenant("acme");
        let token = approver.approve(proposal.id(), proposal.digest(), &manager).await?;
        outcome = toolbox.execute(&session, &call, &token).await;
    }
    assert_eq!(format!("{}: {}", outcome.code(), outcome.model_text()), r#"ok: {"refunded_cents":500}"#);
    assert_eq!(*session.shop.refunds.lock().unwrap(), [("order-1".into(), 500, key)]);
    Ok(())
}
