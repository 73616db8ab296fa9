use contract_runtime::{Approved, tool};

/// Refund an order.
#[tool(write)]
async fn refund(_: &Approved, id: String) -> String {
    id
}

fn main() {
    let _ = refund(&Approved {}, "order-1".into());
}
