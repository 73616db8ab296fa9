use contract_runtime::{Approvals, Approved, Toolbox, tool};

/// Refund an order.
#[tool(write, target = ids)]
async fn refund(_: &Approved, ids: Vec<u32>) -> usize {
    ids.len()
}

fn main() {
    let (approvals, _) = Approvals::in_memory();
    let _ = Toolbox::<()>::builder().approvals(approvals).tool::<refund>().build();
}
