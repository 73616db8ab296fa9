use contract_runtime::{Approvals, Approved, Toolbox, tool};

/// Refund an order.
#[tool(write, approval = 2)]
async fn refund(_: &Approved, cents: u32) -> u32 {
    cents
}

fn main() {
    let (approvals, _) = Approvals::in_memory();
    let _ = Toolbox::<()>::builder().approvals(approvals).tool::<refund>().build();
}
