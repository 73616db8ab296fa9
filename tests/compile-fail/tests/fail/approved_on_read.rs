use contract_runtime::{Approved, Toolbox, tool};

/// Find an order.
#[tool(read)]
async fn find(_: &Approved, id: String) -> String {
    id
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
