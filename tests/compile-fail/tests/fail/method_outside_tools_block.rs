use contract_runtime::tool;

struct Shop;

impl Shop {
    /// Find an order.
    #[tool(read)]
    async fn find(&self, id: String) -> String {
        id
    }
}

fn main() {}
