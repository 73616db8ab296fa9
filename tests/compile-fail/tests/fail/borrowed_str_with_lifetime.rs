use contract_runtime::{Toolbox, tool};

/// Find an order.
#[tool(read)]
async fn find<'a>(id: Option<&'a str>) -> bool {
    id.is_some()
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
