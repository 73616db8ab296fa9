use contract_runtime::{Toolbox, tool};

/// Find an order.
#[tool(read)]
async fn find(id: &str) -> usize {
    id.len()
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
