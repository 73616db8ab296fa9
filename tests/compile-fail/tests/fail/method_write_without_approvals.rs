use contract_runtime::{Approved, Toolbox, tools};

struct Shop;

#[tools]
impl Shop {
    /// Find an order.
    #[tool(write)]
    async fn find(&self, _: &Approved, id: String) -> String {
        id
    }
}

fn main() {
    let _ = Toolbox::<()>::builder().tools(Shop).build();
}
