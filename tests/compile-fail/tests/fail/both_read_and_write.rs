use contract_runtime::{Approvals, Approved, Toolbox, tool};

/// Refund an order.
#[tool(read, write)]
async fn refund(_: &Approved, id: String) -> String {
    id
}

fn main() {
    let (approvals, _) = Approvals::in_memory();
    let _ = Toolbox::<()>::builder().approvals(approvals).tool::<refund>().build();
}
