use contract_runtime::{Toolbox, tool};

#[derive(serde::Serialize, schemars::JsonSchema)]
struct NotFound;

/// Find an order.
#[tool(read)]
async fn find() -> Result<u32, NotFound> {
    Err(NotFound)
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
