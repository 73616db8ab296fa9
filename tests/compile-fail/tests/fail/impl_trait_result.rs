use contract_runtime::{Toolbox, tool};

/// Find an order.
#[tool(read)]
async fn find(id: String) -> impl serde::Serialize {
    id
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
