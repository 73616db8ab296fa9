use contract_runtime::{Toolbox, tool};

/// Find an order.
#[tool(read)]
async fn find(#[context] user: &mut String) {
    user.clear();
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
