use contract_runtime::{Quota, Approvals, Approved, Toolbox, tool};

/// Refund an order.
#[tool(write, quota = Quota::new("refunds", 100, std::time::Duration::from_secs(60)))]
async fn refund(_: &Approved, cents: u32) -> u32 {
    cents
}

fn main() {
    let (approvals, _) = Approvals::in_memory();
    let _ = Toolbox::<()>::builder().approvals(approvals).tool::<refund>().build();
}
