use contract_runtime::{Toolbox, tool};

/// Find an order.
#[tool(read)]
async fn find(filter: Filtre) -> u32 {
    filter.0
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
