//! The example that introduces the library, with a shop behind it.

use contract_runtime::{Approvals, Approved, Call, Caller, Principal, Provider, ToolError, Toolbox, tool};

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

#[expect(unused_variables, reason = "the example has no request to put the tools in")]
async fn serve(session: Session) -> Result<(), Box<dyn std::error::Error>> {
    let (approvals, approver) = Approvals::in_memory();
    let toolbox = Toolbox::<Session>::builder()
        .approvals(approvals)
        .tool::<get_order_status>()
        .tool::<refund_order>()
        .build()?;

    // Goes under the request's `tools` key.
    let tools: serde_json::Value = toolbox.export(Provider::OpenAiResponses)?;

    let call = Call::new("call_1", "refund_order", r#"{"order_id":"order-1","amount_cents":500}"#);
    let mut outcome = toolbox.dispatch(&session, &call).await; // never runs a write
    if let Some(proposal) = outcome.proposal() {
        println!("{}", proposal.preview());
        let manager = Principal::new("manager").in_tenant("acme");
        let token = approver.approve(proposal.id(), proposal.digest(), &manager).await?;
        outcome = toolbox.execute(&session, &call, &token).await;
    }
    println!("{}: {}", outcome.code(), outcome.model_text());
    Ok(())
}

#[derive(Clone, Default)]
struct Shop {
    refunds: std::sync::Arc<std::sync::Mutex<Vec<(String, u32)>>>,
}

#[derive(serde::Serialize, schemars::JsonSchema)]
enum Status {
    Shipped,
}

#[derive(serde::Serialize, schemars::JsonSchema)]
struct Receipt {
    key: String,
}

#[expect(clippy::unused_async, reason = "it stands for a remote service")]
impl Shop {
    async fn owner(&self, order_id: &str) -> std::io::Result<Option<&str>> {
        Ok((order_id == "order-1").then_some("user-a"))
    }

    async fn status(&self, _order_id: &str) -> std::io::Result<Status> {
        Ok(Status::Shipped)
    }

    async fn refund(&self, order_id: &str, cents: u32, key: &str) -> std::io::Result<Receipt> {
        self.refunds.lock().unwrap().push((order_id.into(), cents));
        Ok(Receipt { key: key.into() })
    }
}

async fn owns(session: &Session, order_id: &str) -> std::io::Result<bool> {
    Ok(session.shop.owner(order_id).await? == Some(&session.user))
}

async fn refundable(session: &Session, order_id: &str, cents: u32) -> Result<(), ToolError> {
    session.shop.status(order_id).await?;
    if cents <= 5_000 { Ok(()) } else { Err(ToolError::new("At most 5000 cents can be refunded.")) }
}

#[tokio::test]
async fn the_owner_reads_an_order_and_another_user_does_not() {
    let toolbox = Toolbox::<Session>::builder().tool::<get_order_status>().build().unwrap();
    let call = Call::new("1", "get_order_status", r#"{"order_id":"order-1"}"#);
    let session = |user: &str| Session { user: user.into(), shop: Shop::default() };
    assert_eq!(toolbox.dispatch(&session("user-a"), &call).await.model_text(), r#""Shipped""#);
    assert_eq!(toolbox.dispatch(&session("user-b"), &call).await.code(), "not_authorized");
}

#[tokio::test]
async fn the_refund_runs_once_it_is_approved() {
    let shop = Shop::default();
    serve(Session { user: "user-a".into(), shop: shop.clone() }).await.unwrap();
    assert_eq!(*shop.refunds.lock().unwrap(), [("order-1".to_owned(), 500)]);
}
