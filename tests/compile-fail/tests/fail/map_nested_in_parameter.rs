use contract_runtime::{Toolbox, tool};

/// Find an order.
#[tool(read)]
async fn find(rows: Option<Vec<std::collections::BTreeMap<String, u8>>>) -> bool {
    rows.is_some()
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
