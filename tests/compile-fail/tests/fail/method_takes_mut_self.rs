use contract_runtime::{Toolbox, tools};

struct Shop;

#[tools]
impl Shop {
    /// Find an order.
    #[tool(read)]
    async fn find(&mut self, id: String) -> String {
        id
    }
}

fn main() {
    let _ = Toolbox::<()>::builder().tools(Shop).build();
}
