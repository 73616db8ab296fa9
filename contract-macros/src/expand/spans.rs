//! Spans and names for generated code.

use proc_macro2::Span;
use syn::{Ident, spanned::Spanned};

/// A span for generated code: errors point at `tokens`, and lints know that the user did not write it.
pub fn at(tokens: &impl Spanned) -> Span {
    Span::call_site().located_at(tokens.span())
}

pub fn generated(name: &Ident) -> Ident {
    let mut name = name.clone();
    name.set_span(at(&name));
    name
}

/// A variable that the user's expressions cannot see.
pub fn local(name: &str) -> Ident {
    Ident::new(&format!("__{name}"), Span::mixed_site())
}
