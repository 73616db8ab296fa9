use contract_runtime::{Toolbox, tool};

#[derive(serde::Deserialize)]
struct Filter(u32);

/// Find an order.
#[tool(read)]
async fn find(filters: Vec<Filter>) -> u32 {
    filters[0].0
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
