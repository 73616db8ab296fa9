use contract_runtime::{Toolbox, tool};

/// Find an order.
#[tool(read)]
async fn find((x, y): (u8, u8)) -> bool {
    x < y
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
