use contract_runtime::{Toolbox, tool};

/// Find an order.
#[tool(read)]
async fn find(ids: &[u32]) -> usize {
    ids.len()
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
