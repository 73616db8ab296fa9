//! The `#[tool]` and `#[tools]` attributes. Use them through `contract-runtime`.

use proc_macro::TokenStream;

/// Makes an async function a tool.
#[proc_macro_attribute]
pub fn tool(_options: TokenStream, item: TokenStream) -> TokenStream {
    item
}

/// Makes the `#[tool]` methods of an `impl` block a set of tools.
#[proc_macro_attribute]
pub fn tools(_options: TokenStream, item: TokenStream) -> TokenStream {
    item
}
