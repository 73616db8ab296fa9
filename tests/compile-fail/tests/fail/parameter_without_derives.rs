use contract_runtime::{Toolbox, tool};

struct Filter(u32);

/// Find an order.
#[tool(read)]
async fn find(filter: Filter) -> u32 {
    filter.0
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
