use contract_runtime::{Toolbox, tool};

/// Find an order.
#[tool(read, quota = None)]
async fn find(id: String) -> String {
    id
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
