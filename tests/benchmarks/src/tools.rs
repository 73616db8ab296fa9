//! The tools. They do next to nothing, so that what is measured is the way to them and back.
//!
//! No argument or result is a float: the peers turn on `serde_json`'s `float_roundtrip`, which slows the baseline.

#![expect(missing_docs, reason = "the fields are test data, and a comment would enter their schemas")]

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use contract_runtime::{Call, Outcome, Toolbox, ToolboxBuilder, tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::inputs;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Status {
    order_id: String,
    shipped: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Delivery {
    Pickup { store: u32 },
    Courier { city: String },
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Row {
    #[schemars(length(min = 1, max = 40))]
    pub sku: String,
    #[schemars(range(min = 1, max = 999))]
    pub count: u32,
    pub gift: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Quote {
    items: u32,
    by_courier: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Size {
    bytes: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Page {
    order_id: String,
    rows: &'static [Row],
}

/// Look up an order.
#[tool(read)]
async fn status(order_id: String) -> Status {
    Status { order_id, shipped: true }
}

/// Look up one of the caller's orders.
#[tool(read, authorize = order_id.starts_with("order-"))]
async fn own_status(order_id: String) -> Status {
    status(order_id).await
}

/// Look up an order, after waiting once.
#[tool(read)]
async fn slow_status(order_id: String) -> Status {
    tokio::task::yield_now().await;
    status(order_id).await
}

/// Count a basket.
#[tool(read)]
async fn quote(delivery: Delivery, rows: Vec<Row>) -> Quote {
    let items = rows.iter().map(|row| row.count).sum();
    Quote { items, by_courier: matches!(delivery, Delivery::Courier { .. }) }
}

/// Measure a text.
#[tool(read)]
async fn measure(text: String) -> Size {
    Size { bytes: text.len() }
}

/// List an order's rows.
#[tool(read)]
async fn list(order_id: String) -> Page {
    static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| inputs::rows(inputs::ROWS_IN_33_KB));
    Page { order_id, rows: &ROWS }
}

/// A toolbox in the making, with all of the tools and the default settings.
pub fn builder() -> ToolboxBuilder<()> {
    let lookups = Toolbox::builder().tool::<status>().tool::<own_status>().tool::<slow_status>();
    lookups.tool::<quote>().tool::<measure>().tool::<list>()
}

/// A tool's arguments as the other contenders need them: in a struct, which calls the same function.
pub trait Arguments: DeserializeOwned + JsonSchema + Send + Sync + 'static {
    /// The tool's name.
    const TOOL: &str;
    /// The tool's result.
    type Output: Serialize + Send + 'static;

    /// Calls the tool's function.
    fn call(self) -> impl Future<Output = Self::Output> + Send;
}

macro_rules! arguments {
    ($($name:ident: $tool:ident($($field:ident: $type:ty),*) -> $output:ty;)*) => {$(
        #[derive(Debug, Serialize, Deserialize, JsonSchema)]
        pub struct $name {
            $(pub $field: $type),*
        }

        impl Arguments for $name {
            const TOOL: &str = stringify!($tool);
            type Output = $output;

            fn call(self) -> impl Future<Output = $output> + Send {
                $tool($(self.$field),*)
            }
        }
    )*};
}

arguments! {
    Order: status(order_id: String) -> Status;
    OwnOrder: own_status(order_id: String) -> Status;
    SlowOrder: slow_status(order_id: String) -> Status;
    Basket: quote(delivery: Delivery, rows: Vec<Row>) -> Quote;
    Document: measure(text: String) -> Size;
    Listing: list(order_id: String) -> Page;
}

/// The baseline, which checks nothing that serde does not.
///
/// # Errors
/// When `text` is not the tool's arguments.
pub async fn bare<A: Arguments>(text: &str) -> Result<String> {
    Ok(serde_json::to_string(&serde_json::from_str::<A>(text)?.call().await)?)
}

/// A whole dispatch.
///
/// # Errors
/// When the outcome is not `ok`.
pub async fn dispatch(toolbox: &Toolbox, call: &Call) -> Result<Outcome> {
    let outcome = toolbox.dispatch(&(), call).await;
    ensure!(outcome.is_ok(), "{}", outcome.model_text());
    Ok(outcome)
}
