use contract_runtime::{Approved, Toolbox, tool};

/// Refund an order.
#[tool(write)]
async fn refund(_: &Approved, id: String) -> String {
    id
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<refund>().build();
}
