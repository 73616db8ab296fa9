use contract_runtime::{Toolbox, tools};

struct Shop;

#[tools(read)]
impl Shop {
    /// Find an order.
    #[tool(read)]
    async fn find(&self, id: String) -> String {
        id
    }
}

fn main() {
    let _ = Toolbox::<()>::builder().tools(Shop).build();
}
