//! The struct that holds the model's arguments.
//!
//! A field's type is a type parameter where it can be. The derives then hold for any type, and the user's type is
//! checked in one place, so a missing derive is one error, not five. It also lets a method's parameter use `Self`
//! or the generics of its block, which a nested struct could not name.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{GenericParam, Generics};

use crate::{
    model::{Parameter, Source, Tool, is_field_attr},
    syntax::mentions,
};

/// With one of these keys, the derives call code that needs the field's real type.
const TYPED_KEYS: &[&str] = &[
    "bound",
    "default",
    "deserialize_with",
    "schema_with",
    "serialize_with",
    "skip",
    "skip_deserializing",
    "skip_serializing_if",
    "with",
];

pub struct Arguments {
    pub items: TokenStream,
    /// An expression that gives the runtime's `Decoder` for the struct.
    pub decoder: TokenStream,
}

pub fn expand(tool: &Tool, outer: &Generics) -> Arguments {
    let (mut fields, mut variables, mut actual) = (Vec::new(), Vec::new(), Vec::new());
    let mut needs_more_than_argument = false;
    for parameter in tool.parameters_from(Source::Model) {
        let (name, ty) = (parameter.name(), &parameter.ty);
        let attrs = parameter.attrs.iter().filter(|attr| is_field_attr(attr));
        let needs_real_type = parameter.has_key(TYPED_KEYS);
        if needs_real_type && !uses_outer_generics(parameter, outer) {
            fields.push(quote!(#(#attrs)* #name: #ty));
        } else {
            let variable = format_ident!("__T{}", variables.len());
            fields.push(quote!(#(#attrs)* #name: #variable));
            variables.push(variable);
            actual.push(ty);
            needs_more_than_argument |= needs_real_type;
        }
    }

    let rename_all = tool.options.rename_all.iter();
    let mut items = quote! {
        #[derive(__contract::Deserialize, __contract::JsonSchema)]
        #[serde(crate = "__contract::serde" #(, rename_all = #rename_all)*)]
        #[schemars(crate = "__contract::schemars")]
        struct __Arguments<#(#variables),*> { #(#fields),* }
    };
    if variables.is_empty() || needs_more_than_argument {
        return Arguments { items, decoder: quote!(__contract::Decoder::<__Arguments<#(#actual),*>>::NEW) };
    }
    items.extend(quote! {
        fn __decoder<#(#variables: __contract::Argument),*>() -> __contract::Decoder<__Arguments<#(#variables),*>> {
            __contract::Decoder::NEW
        }
    });
    Arguments { items, decoder: quote!(__decoder::<#(#actual),*>()) }
}

fn uses_outer_generics(parameter: &Parameter, outer: &Generics) -> bool {
    let names = outer.params.iter().filter_map(|generic| match generic {
        GenericParam::Type(ty) => Some(ty.ident.to_string()),
        GenericParam::Const(constant) => Some(constant.ident.to_string()),
        GenericParam::Lifetime(_) => None,
    });
    names.chain(["Self".into()]).any(|name| mentions(parameter.ty.to_token_stream(), &name))
}
