//! Generated code raises no warning that the user's own code does not.

#![deny(warnings)]

use contract_runtime::{Toolbox, tool, tools};

/// The user's `allow` covers the hooks and the arguments.
#[tool(read, authorize = old(*orderId))]
#[allow(deprecated)]
async fn find(#[allow(non_snake_case)] orderId: u8) {}

#[deprecated]
fn old(id: u8) -> bool {
    id > 0
}

/// A deprecated function does not warn of itself.
#[deprecated]
#[tool(read)]
async fn legacy() {}

/// An `expect` is met by the function alone.
#[tool(read)]
#[expect(unused_variables)]
async fn ignore(id: u8) {}

mod shop {
    use contract_runtime::{Provides, tools};

    pub struct Shop;

    struct Private;

    #[derive(serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
    struct Id(u8);

    impl Provides<Private> for () {
        fn provide(&self) -> &Private {
            &Private
        }
    }

    #[tools]
    impl Shop {
        /// A public type may have tools of private types.
        #[tool(read)]
        async fn echo(&self, #[context] _: &Private, id: Id) -> Id {
            id
        }
    }
}

struct Empty;

#[tools]
impl Empty {}

fn main() {
    let builder = Toolbox::<()>::builder().tool::<find>().tool::<legacy>().tool::<ignore>();
    builder.tools(shop::Shop).tools(Empty).build().unwrap();
}
