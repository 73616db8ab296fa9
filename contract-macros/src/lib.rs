//! The `#[tool]` and `#[tools]` attributes. Use them through `contract-runtime`.
//!
//! Each parses its item (`syntax`), reads it into a model (`model`), checks that (`check`) and prints it
//! (`expand`). The output is data and calls; what they mean is decided in `contract-runtime`.

mod attribute;
mod check;
mod conditional;
mod errors;
mod expand;
mod model;
mod syntax;
mod types;

use proc_macro::TokenStream;

#[doc = include_str!("tool.md")]
#[proc_macro_attribute]
pub fn tool(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute::tool(&options.into(), &item.into()).into()
}

#[doc = include_str!("tools.md")]
#[proc_macro_attribute]
pub fn tools(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute::tools(&options.into(), &item.into()).into()
}
