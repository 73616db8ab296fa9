use contract_runtime::{Toolbox, tool};

/// Find an order.
#[tool(read)]
async fn find(id: u8, #[serde(rename = "id")] other: u8) -> bool {
    id < other
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
