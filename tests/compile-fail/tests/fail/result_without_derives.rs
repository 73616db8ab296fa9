use contract_runtime::{Toolbox, tool};

struct Order;

/// Find an order.
#[tool(read)]
async fn find() -> Order {
    Order
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
