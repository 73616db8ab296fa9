use contract_runtime::{Toolbox, tool};

#[derive(Default)]
struct Filter(u32);

/// Find an order.
#[tool(read)]
async fn find(#[serde(default)] filter: Filter) -> u32 {
    filter.0
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
