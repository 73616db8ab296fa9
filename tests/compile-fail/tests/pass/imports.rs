//! A `#[tools]` block builds with no warning whether or not `tool` is imported.

#![deny(warnings)]

use contract_runtime::Toolbox;

mod both {
    use contract_runtime::{tool, tools};

    pub struct Shop;

    #[tools]
    impl Shop {
        /// Find an order.
        #[tool(read)]
        async fn find(&self) {}
    }
}

mod neither {
    pub struct Shop;

    #[contract_runtime::tools]
    impl Shop {
        /// List the orders.
        #[tool(read)]
        async fn list(&self) {}

        /// Count the orders.
        #[contract_runtime::tool(read)]
        async fn count(&self) {}
    }
}

fn main() {
    let toolbox = Toolbox::<()>::builder().tools(both::Shop).tools(neither::Shop).build().unwrap();
    assert_eq!(toolbox.contracts().len(), 3);
}
