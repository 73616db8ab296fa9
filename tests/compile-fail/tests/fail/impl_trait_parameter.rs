use contract_runtime::{Toolbox, tool};

/// Find an order.
#[tool(read)]
async fn find(id: impl ToString) -> String {
    id.to_string()
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
