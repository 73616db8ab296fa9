use std::collections::HashMap;

use contract_runtime::{Toolbox, tool};

/// Find an order.
#[tool(read, adapt = true)]
async fn find(labels: HashMap<String, String>) -> usize {
    labels.len()
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
