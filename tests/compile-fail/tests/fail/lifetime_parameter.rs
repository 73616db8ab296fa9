use contract_runtime::{Toolbox, tool};

/// Find an order.
#[tool(read)]
async fn find<'a>(#[context] name: &'a str) -> &'a str {
    name
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
