use contract_runtime::{Approvals, Toolbox, tool};

/// Refund an order.
#[tool(write)]
async fn refund(id: String) -> String {
    id
}

fn main() {
    let (approvals, _) = Approvals::in_memory();
    let _ = Toolbox::<()>::builder().approvals(approvals).tool::<refund>().build();
}
