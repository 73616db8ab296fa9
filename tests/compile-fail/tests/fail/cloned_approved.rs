use contract_runtime::{Approvals, Approved, Toolbox, tool};

/// Refund an order.
#[tool(write)]
async fn refund(approved: &Approved) {
    let _kept: Approved = approved.clone();
}

fn main() {
    let (approvals, _) = Approvals::in_memory();
    let _ = Toolbox::<()>::builder().approvals(approvals).tool::<refund>().build();
}
