use contract_runtime::{Toolbox, tools};

struct Shop<K>(K);

#[tools]
impl<K> Shop<K> {
    /// Find an order.
    #[tool(read)]
    async fn find(&self, #[serde(default = "Vec::new")] ids: Vec<K>) -> usize {
        ids.len()
    }
}

fn main() {
    let _ = Toolbox::<()>::builder().tools(Shop(1)).build();
}
