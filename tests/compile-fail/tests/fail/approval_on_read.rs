use contract_runtime::{Toolbox, tool};

/// Find an order.
#[tool(read, approval = contract_runtime::Need::People(2))]
async fn find(id: String) -> String {
    id
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
