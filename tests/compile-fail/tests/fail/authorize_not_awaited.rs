use contract_runtime::{Toolbox, tool};

async fn owns(id: &str) -> bool {
    id.is_empty()
}

/// Find an order.
#[tool(read, authorize = owns(id))]
async fn find(id: String) -> String {
    id
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
