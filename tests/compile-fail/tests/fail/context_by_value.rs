use contract_runtime::{Toolbox, tool};

/// Find an order.
#[tool(read)]
async fn find(#[context] user: String) -> String {
    user
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
