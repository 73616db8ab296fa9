use contract_runtime::{Approvals, Approved, Toolbox, tool};

/// Refund an order.
#[tool(write, target = approved.idempotency_key())]
async fn refund(approved: &Approved) -> String {
    approved.idempotency_key().into()
}

fn main() {
    let (approvals, _) = Approvals::in_memory();
    let _ = Toolbox::<()>::builder().approvals(approvals).tool::<refund>().build();
}
