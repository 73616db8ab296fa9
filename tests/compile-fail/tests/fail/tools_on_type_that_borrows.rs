use contract_runtime::{Toolbox, tools};

struct Shop<'a>(&'a str);

#[tools]
impl Shop<'_> {
    /// Name the shop.
    #[tool(read)]
    async fn name(&self) -> &str {
        self.0
    }
}

fn main() {
    let _ = Toolbox::<()>::builder().tools(Shop("Teas")).build();
}
