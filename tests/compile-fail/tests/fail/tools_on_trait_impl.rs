use contract_runtime::{Toolbox, tools};

struct Shop;

trait Orders {
    async fn find(&self, id: String) -> String;
}

#[tools]
impl Orders for Shop {
    /// Find an order.
    #[tool(read)]
    async fn find(&self, id: String) -> String {
        id
    }
}

fn main() {
    let _ = Toolbox::<()>::builder().tools(Shop).build();
}
