//! Tools that give each kind of result.

use contract_runtime::{
    Approvals, Approved, Approver, Content, Image, Outcome, Toolbox, provider::Reply, tool,
};
use serde_json::Value;

/// Look up an order.
#[tool(read)]
async fn get_order_status(order_id: String) -> String {
    format!("{order_id} is shipped")
}

/// Refund an order.
#[tool(write)]
async fn refund(_approved: &Approved, cents: u32) -> u32 {
    cents
}

/// Give back some JSON.
#[tool(read)]
async fn echo(json: String) -> Value {
    serde_json::from_str(&json).unwrap()
}

/// Draw a chart.
#[tool(read)]
async fn chart(media_type: String) -> Content<Vec<u32>> {
    Content::data(vec![1, 2]).text("Sales").image(Image::new(media_type, b"img"))
}

/// Say nothing.
#[tool(read)]
async fn silent() -> Content {
    Content::new().text(" ")
}

pub fn shop() -> (Toolbox<()>, Approver) {
    let (approvals, approver) = Approvals::in_memory();
    let builder = Toolbox::builder().approvals(approvals).tool::<get_order_status>().tool::<refund>();
    (builder.tool::<echo>().tool::<chart>().tool::<silent>().build().unwrap(), approver)
}

pub async fn dispatch_all(toolbox: &Toolbox<()>, reply: &Reply) -> Vec<Outcome> {
    futures_util::future::join_all(reply.calls().iter().map(|call| toolbox.dispatch(&(), call))).await
}
