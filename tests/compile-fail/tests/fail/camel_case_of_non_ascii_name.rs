use contract_runtime::{Toolbox, tool};

/// Find an order.
#[tool(read, rename_all = "camelCase")]
async fn find(état: String) -> String {
    état
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
