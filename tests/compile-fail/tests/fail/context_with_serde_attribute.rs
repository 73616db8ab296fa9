use contract_runtime::{Toolbox, tool};

/// Find an order.
#[tool(read)]
async fn find(#[context] #[serde(default)] user: &str) -> usize {
    user.len()
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
