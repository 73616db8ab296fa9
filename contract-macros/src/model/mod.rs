//! What an annotated function says. Every part keeps its tokens, so that errors can underline them.

mod options;
mod parameter;

pub use options::{Effect, Hook, HookKind, Options, literal};
pub use parameter::{Key, Parameter, Source, is_field_attr};
use proc_macro2::TokenStream;
use quote::quote;
use serde_derive_internals::{Ctxt, Derive, ast::Container, attr::Field};
use syn::{Attribute, Expr, FnArg, Generics, LitStr, Meta, Signature};

use crate::{errors::Errors, syntax::Function};

pub struct Tool {
    pub options: Options,
    pub attrs: Vec<Attribute>,
    pub sig: Signature,
    /// All but `self`.
    pub parameters: Vec<Parameter>,
}

impl Tool {
    pub fn new(options: Options, function: &Function, outer: &Generics) -> Self {
        let parameters = function.sig.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(typed) => Some(Parameter::new(typed, outer)),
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

    /// The keys that serde reads, after renames and with aliases, in the order of the parameters.
    ///
    /// Serde's own attribute parser works them out, so this also finds what is wrong with a `#[serde(..)]`.
    pub fn json_keys(&self) -> syn::Result<Vec<LitStr>> {
        let fields = self.parameters_from(Source::Model).map(|parameter| {
            let (attrs, name) =
                (parameter.attrs.iter().filter(|attr| attr.path().is_ident("serde")), parameter.name());
            quote!(#(#attrs)* #name: _)
        });
        let rename_all = self.options.rename_all.iter();
        let input =
            syn::parse2(quote!(#(#[serde(rename_all = #rename_all)])* struct Arguments { #(#fields),* }))?;

        let context = Ctxt::new();
        let parsed = Container::from_ast(&context, &input, Derive::Deserialize, &self.sig.ident);
        context.check()?;
        let fields = parsed.iter().flat_map(|parsed| parsed.data.all_fields()).map(|field| &field.attrs);
        let read = fields.filter(|field| !field.skip_deserializing() && !field.flatten());
        Ok(read.flat_map(Field::aliases).map(|key| LitStr::new(&key.value, key.span)).collect())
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
            quote!(read)
        }
    }
}
