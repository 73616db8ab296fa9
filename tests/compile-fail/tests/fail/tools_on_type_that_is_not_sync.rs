use contract_runtime::{Toolbox, tools};

struct Shop(std::cell::Cell<u32>);

#[tools]
impl Shop {
    /// Find an order.
    #[tool(read)]
    async fn find(&self, id: String) -> String {
        id
    }
}

fn main() {
    let _ = Toolbox::<()>::builder().tools(Shop(0.into())).build();
}
