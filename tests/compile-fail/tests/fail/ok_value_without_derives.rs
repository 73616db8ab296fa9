use contract_runtime::{ToolError, Toolbox, tool};

#[derive(serde::Serialize)]
struct Order;

/// Find an order.
#[tool(read)]
async fn find() -> Result<Order, ToolError> {
    Ok(Order)
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
