//! What an annotated function says. Every part keeps its tokens, so that errors can underline them.

mod options;
mod parameter;

pub use options::{Effect, Hook, HookKind, Options, literal};
pub use parameter::{Parameter, Source, is_field_attr};
use proc_macro2::TokenStream;
use syn::{Attribute, Expr, FnArg, Meta, Signature};

use crate::{errors::Errors, syntax::Function};

pub struct Tool {
    pub options: Options,
    pub attrs: Vec<Attribute>,
    pub sig: Signature,
    /// All but `self`.
    pub parameters: Vec<Parameter>,
}

impl Tool {
    pub fn new(options: Options, function: &Function) -> Self {
        let parameters = function.sig.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(typed) => Some(Parameter::new(typed)),
            FnArg::Receiver(_) => None,
        });
        Self {
            options,
            attrs: function.attrs.clone(),
            sig: function.sig.clone(),
            parameters: parameters.collect(),
        }
    }

    /// The value of each `#[doc = ..]`.
    pub fn docs(&self) -> impl Iterator<Item = &Expr> {
        self.attrs.iter().filter_map(|attr| match &attr.meta {
            Meta::NameValue(doc) if doc.path.is_ident("doc") => Some(&doc.value),
            _ => None,
        })
    }

    pub fn parameters_from(&self, source: Source) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(move |parameter| parameter.source == source)
    }

    pub fn writes(&self) -> bool {
        matches!(self.options.effect, Some((Effect::Write, _)))
    }
}

/// The options inside a method's `#[tool(..)]`.
pub fn option_tokens(attr: &Attribute, errors: &mut Errors) -> TokenStream {
    match &attr.meta {
        Meta::List(list) => list.tokens.clone(),
        Meta::Path(_) => TokenStream::new(),
        Meta::NameValue(_) => {
            errors.at(attr, "options go in parentheses: `#[tool(read)]`");
            quote::quote!(read)
        }
    }
}
