//! Prints a checked model. Nothing here can fail.
//!
//! All but the marker type goes in a `const _`, where `__contract` names the runtime's hidden module.

mod arguments;
mod spans;
mod spec;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, FnArg, Ident, Meta, ext::IdentExt, parse_quote};

use self::spans::{at, generated, local};
use crate::{
    model::{Source, Tool, is_field_attr},
    syntax::{Function, ImplBlock, mentions},
    types,
};

/// Makes the function an ordinary one, and silences the lints that object to what a tool must look like.
pub fn clean(function: &mut Function, tool: &Tool) {
    let allowed = parse_quote! {
        #[allow(
            clippy::ptr_arg,
            clippy::too_many_arguments,
            clippy::trivially_copy_pass_by_ref,
            clippy::unused_async,
            clippy::unused_self
        )]
    };
    function.attrs.insert(0, allowed);

    let typed = function.sig.inputs.iter_mut().filter_map(|input| match input {
        FnArg::Typed(typed) => Some(typed),
        FnArg::Receiver(_) => None,
    });
    let hooks: TokenStream = tool.options.hooks.iter().map(|hook| hook.expr.to_token_stream()).collect();
    for (input, parameter) in typed.zip(&tool.parameters) {
        input.attrs.retain(|attr| !is_field_attr(attr) && !attr.path().is_ident("context"));
        let is_in_hook = |name: &Ident| mentions(hooks.clone(), &name.unraw().to_string());
        if tool.options.incomplete || parameter.name().is_some_and(is_in_hook) {
            input.attrs.insert(0, parse_quote!(#[allow(unused_variables)]));
        }
    }
}

/// The type that stands for the function in `.tool::<name>()`.
pub fn marker(function: &Function) -> TokenStream {
    let (vis, name) = (&function.vis, generated(&function.sig.ident));
    quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        #vis enum #name {}
    }
}

pub fn tool_impl(runtime: &TokenStream, tool: &Tool, is_valid: bool) -> TokenStream {
    let tools = if is_valid { std::slice::from_ref(tool) } else { &[] };
    let (name, effect, bounds) = (generated(&tool.sig.ident), effect(tools), context_bounds(tools));
    let definition = if is_valid { spec::function(tool) } else { quote!(::core::unreachable!()) };
    let lints = lint_levels(&tool.attrs);
    quote! {
        const _: () = {
            use #runtime::__private as __contract;

            #(#lints)*
            impl<__C> __contract::Tool<__C> for #name where #bounds {
                type Effect = #effect;

                fn definition() -> __contract::Definition<__C> {
                    #definition
                }
            }
        };
    }
}

pub fn tools_impl(runtime: &TokenStream, block: &ImplBlock, tools: &[Tool]) -> TokenStream {
    let (self_ty, effect, bounds) = (&block.self_ty, effect(tools), context_bounds(tools));
    let parameters = block.generics.params.iter();
    let predicates = block.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    // `for<..>` leaves the check to the registration, so that it is made once.
    let shared = quote::quote_spanned!(at(self_ty)=> for<'__a> Self: __contract::Receiver);
    let receiver = local("receiver");
    let definitions = tools.iter().map(|tool| {
        let (lints, definition) = (lint_levels(&tool.attrs), spec::method(tool, &receiver));
        quote!(#(#lints)* { #definition })
    });
    let lints = lint_levels(&block.attrs);
    quote! {
        const _: () = {
            use #runtime::__private as __contract;

            #(#lints)*
            impl<#(#parameters,)* __C> __contract::Tools<__C> for #self_ty
            where
                #(#predicates,)* #shared, #bounds
            {
                type Effect = #effect;

                fn definitions(self) -> __contract::Vec<__contract::Definition<__C>> {
                    let #receiver = __contract::Arc::new(self);
                    __contract::Vec::from([#(#definitions),*])
                }
            }
        };
    }
}

/// `#[tools]` removes each method's `#[tool]`, which would leave the user's import of it unused. This uses that
/// import if there is one, and ours if not.
pub fn use_tool_import(runtime: &TokenStream) -> TokenStream {
    quote! {
        #[allow(unused_imports)]
        const _: () = {
            use #runtime::__private::tool;
            {
                use self::*;
                use tool as _;
            }
        };
    }
}

fn effect(tools: &[Tool]) -> TokenStream {
    if tools.iter().any(Tool::writes) { quote!(__contract::Writes) } else { quote!(__contract::Reads) }
}

fn context_bounds(tools: &[Tool]) -> TokenStream {
    let parameters = tools.iter().flat_map(|tool| tool.parameters_from(Source::Context));
    let provides = parameters.map(|parameter| {
        let provided = types::without_reference(&parameter.ty);
        quote::quote_spanned!(at(provided)=> __contract::Provides<#provided>)
    });
    quote!(__C: #(#provides +)* __contract::Sync + 'static)
}

/// The user's `allow` and `expect`, which should reach the hooks too. An `expect` need not be met there.
fn lint_levels(attrs: &[Attribute]) -> impl Iterator<Item = TokenStream> {
    attrs.iter().filter_map(|attr| match &attr.meta {
        Meta::List(list) if list.path.is_ident("allow") || list.path.is_ident("expect") => {
            let lints = &list.tokens;
            Some(quote!(#[allow(#lints)]))
        }
        meta if meta.path().is_ident("deprecated") => Some(quote!(#[allow(deprecated)])),
        _ => None,
    })
}
