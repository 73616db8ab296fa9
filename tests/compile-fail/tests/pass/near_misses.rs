//! Signatures that look like mistakes and are not.

#![deny(warnings)]

use std::{borrow::Cow, collections::HashMap};

use contract_runtime::{Entries, Toolbox, tool, tools};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Map {
    zoom: u8,
}

/// A type that is only called `Map`, a `'static` lifetime, a map as the result, and a name of 64 characters.
#[tool(read, name = "a123456789-123456789-123456789-123456789-123456789-123456789-123")]
async fn draw(map: Map, title: Cow<'static, str>, _labels: Entries<String, u8>) -> HashMap<String, u8> {
    HashMap::from([(title.into_owned(), map.zoom)])
}

// The way round a module with the tool's name.
mod search {
    pub const FOUND: u32 = 1;
}

/// A map that the model never sends.
#[tool(read, name = "search")]
async fn search_tool(#[serde(skip)] cache: HashMap<String, u32>) -> u32 {
    cache.into_values().next().unwrap_or(search::FOUND)
}

struct Greeter<'a>(&'a str);

#[tools]
impl Greeter<'static> {
    /// A type with a lifetime, which is `'static`.
    #[tool(read)]
    async fn greet(&self) -> &str {
        self.0
    }
}

fn main() {
    Toolbox::<()>::builder().tool::<draw>().tool::<search_tool>().tools(Greeter("Hello")).build().unwrap();
}
