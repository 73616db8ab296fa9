use contract_runtime::{Toolbox, tool};

/// Find an order.
#[tool(read)]
async fn größe(id: String) -> String {
    id
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<größe>().build();
}
