//! The steps of each attribute. After a mistake the item is still printed, with a stub in place of the tool, so
//! that code which calls or registers it raises no second error.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Generics;

use crate::{
    check, conditional,
    errors::Errors,
    expand,
    model::{self, Options, Tool},
    syntax::{self, Function, ImplBlock},
};

pub fn tool(option_tokens: &TokenStream, item: &TokenStream) -> TokenStream {
    let Ok(mut function) = syn::parse2::<Function>(item.clone()) else {
        return misplaced(item, "`#[tool]` goes on an async function; an `impl` block takes `#[tools]`");
    };
    let mut errors = Errors::default();
    let options = Options::parse(option_tokens.clone(), &mut errors);
    let runtime = options.runtime();
    if let Some(both) = conditional::split(&mut function, || quote!(#[#runtime::tool(#option_tokens)])) {
        return both;
    }

    let tool = Tool::new(options, &function, &Generics::default());
    expand::clean(&mut function, &tool);
    if let Some(receiver) = tool.sig.receiver() {
        errors
            .at(receiver, "a method is a tool only inside a `#[tools]` block; put `#[tools]` on the `impl`");
        return quote!(#errors #function);
    }
    check::function(&tool, &mut errors);
    let marker = expand::marker(&function);
    let implementation = expand::tool_impl(&runtime, &tool, errors.is_empty());
    quote!(#errors #function #marker #implementation)
}

pub fn tools(option_tokens: &TokenStream, item: &TokenStream) -> TokenStream {
    let Ok(mut block) = syn::parse2::<ImplBlock>(item.clone()) else {
        return misplaced(item, "`#[tools]` goes on an `impl` block; a function takes `#[tool]`");
    };
    let mut errors = Errors::default();
    let options = Options::parse(option_tokens.clone(), &mut errors);
    let runtime = options.runtime();
    if let Some(both) = conditional::split(&mut block, || quote!(#[#runtime::tools(#option_tokens)])) {
        return both;
    }

    check::block(&block, &options, &mut errors);
    let outer = block.generics.clone();
    let tools: Vec<_> = block
        .functions()
        .filter_map(|function| take_method(function, &outer, &options, &mut errors))
        .collect();
    let implementation = expand::tools_impl(&runtime, &block, if errors.is_empty() { &tools } else { &[] });
    let import = expand::use_tool_import(&runtime);
    quote!(#errors #block #implementation #import)
}

/// Reads a method's `#[tool]` and removes it, or gives `None` for an ordinary method.
fn take_method(
    function: &mut Function,
    outer: &Generics,
    block: &Options,
    errors: &mut Errors,
) -> Option<Tool> {
    let attrs: Vec<_> = function.attrs.extract_if(.., |attr| syntax::is_tool(attr)).collect();
    let (attr, repeats) = attrs.split_first()?;
    if let Some(repeat) = repeats.first() {
        errors.at(repeat, "a method takes one `#[tool]`; put all the options in it");
    }
    let mut options = Options::parse(model::option_tokens(attr, errors), errors);
    // `adapt` on the block has been reported, and a map must not be a second error.
    options.flags.extend(block.flags.iter().filter(|flag| *flag == "adapt").cloned());
    let tool = Tool::new(options, function, outer);
    expand::clean(function, &tool);
    check::method(&tool, errors);
    Some(tool)
}

fn misplaced(item: &TokenStream, message: &str) -> TokenStream {
    let error = syn::Error::new(Span::call_site(), message).into_compile_error();
    quote!(#error #item)
}
