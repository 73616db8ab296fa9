use std::collections::HashMap;

use contract_runtime::{Toolbox, tools};

struct Shop;

#[tools(adapt)]
impl Shop {
    /// Find an order.
    #[tool(read)]
    async fn find(&self, labels: HashMap<String, String>) -> usize {
        labels.len()
    }
}

fn main() {
    let _ = Toolbox::<()>::builder().tools(Shop).build();
}
