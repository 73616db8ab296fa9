//! The calls that describe one tool to the runtime.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Block, Expr, Ident, ReturnType, Stmt, ext::IdentExt};

use super::{
    arguments,
    spans::{at, generated, local},
};
use crate::{
    model::{Hook, HookKind, Parameter, Source, Tool},
    types,
};

/// An expression that gives the tool's `Definition`.
pub fn function(tool: &Tool) -> TokenStream {
    let spec = spec(tool, &quote!(()));
    quote!(#spec.function())
}

/// The same for a method of the value in `receiver`.
pub fn method(tool: &Tool, receiver: &Ident) -> TokenStream {
    let spec = spec(tool, &quote!(Self));
    quote!(#spec.method(&#receiver))
}

fn spec(tool: &Tool, receiver_ty: &TokenStream) -> TokenStream {
    let decoder = arguments::decoder(tool);
    let (name, docs) = (tool.sig.ident.unraw().to_string(), tool.docs());
    let returns = returns(tool);
    let body = body(tool, &returns);
    let write = tool.writes().then(|| write(tool));
    let flags = tool.options.flags.iter().map(generated);
    let settings = tool.options.settings.iter().map(|(key, value)| {
        let key = generated(key);
        quote!(.#key(#value))
    });
    let hooks = tool.options.hooks.iter().map(|each| hook(tool, each));
    quote! {
        __contract::Spec::<#receiver_ty, __C, _>::new(#name, &[#(#docs),*], #decoder, #returns, #body)
            #write #(.#flags())* #(#settings)* #(#hooks)*
    }
}

/// A write brings a way to compare its arguments, with which `build()` tests that its defaults run as shown.
fn write(tool: &Tool) -> TokenStream {
    let (one, other) = (local("one"), local("other"));
    let fields = tool.parameters_from(Source::Model).filter_map(Parameter::name).map(generated);
    let likeness = fields.map(|field| quote!(__contract::pair(&#one.#field, &#other.#field).is_alike()));
    quote!(.write(|#one, #other| __contract::Vec::from([#(#likeness),*])))
}

fn returns(tool: &Tool) -> TokenStream {
    match &tool.sig.output {
        ReturnType::Default => quote!(__contract::probe::<()>().returns()),
        ReturnType::Type(_, ty) => quote_spanned!(at(ty)=> __contract::probe::<#ty>().returns()),
    }
}

fn body(tool: &Tool, returns: &TokenStream) -> TokenStream {
    let (inputs, arguments, approved) = (local("inputs"), local("arguments"), local("approved"));
    let name = &tool.sig.ident;
    let values = tool.parameters.iter().map(|parameter| match parameter.source {
        Source::Model => {
            let field = parameter.name().map(generated);
            quote!(#arguments.#field)
        }
        Source::Approved => approved.to_token_stream(),
        Source::Context | Source::Invocation => supplied(parameter),
    });
    let call = if tool.sig.receiver().is_some() {
        quote_spanned!(at(name)=> Self::#name(#inputs.receiver(), #(#values),*))
    } else {
        quote_spanned!(at(name)=> #name(#(#values),*))
    };
    let start = if tool.writes() {
        quote_spanned!(at(name)=> write(#returns, move |#approved| #call))
    } else {
        quote_spanned!(at(name)=> read(#returns, move || #call))
    };
    let inputs_here = Ident::new("__inputs", Span::mixed_site().located_at(name.span()));
    quote!(|#inputs, #arguments| #inputs_here.#start)
}

fn supplied(parameter: &Parameter) -> TokenStream {
    let (inputs, ty) = (local("inputs"), types::without_reference(&parameter.ty));
    if parameter.source == Source::Context {
        quote!(#inputs.context::<#ty>())
    } else {
        quote!(#inputs.invocation())
    }
}

/// The arguments are borrowed outside the future, which so captures only those that the hook uses: the others
/// need not be `Sync`. The rest is fetched inside, where a panic in the user's `Provides` is caught.
fn hook(tool: &Tool, Hook { kind, key, expr }: &Hook) -> TokenStream {
    let (inputs, arguments, this) = (local("inputs"), local("arguments"), local("self"));
    let names: Vec<_> = tool.parameters_from(Source::Model).filter_map(Parameter::name).collect();
    let fields = names.iter().copied().map(generated);
    let others = tool.parameters_from(Source::Context).chain(tool.parameters_from(Source::Invocation));
    let mut bindings: Vec<_> = others
        .map(|parameter| {
            let name = parameter.name().map(ToTokens::to_token_stream);
            (name.unwrap_or_else(|| parameter.pattern.to_token_stream()), supplied(parameter))
        })
        .collect();
    let mut value = expr.to_token_stream();
    if tool.sig.receiver().is_some() {
        bindings.push((this.to_token_stream(), quote!(#inputs.receiver())));
        value = replace_self(value);
    }
    let (patterns, values): (Vec<_>, Vec<_>) = bindings.into_iter().unzip();

    let answer = match kind {
        HookKind::Authorize => quote_spanned!(at(expr)=> __contract::authorized(#value)),
        HookKind::Validate if leaves_error_open(expr) => {
            quote_spanned!(at(expr)=> __contract::validated::<__contract::Answer<()>>(#value))
        }
        HookKind::Validate => quote_spanned!(at(expr)=> __contract::validated(#value)),
        HookKind::Preview | HookKind::Target => quote_spanned!(at(expr)=> __contract::displayed(&(#value))),
        HookKind::HowToCheck => quote_spanned!(at(expr)=> __contract::advised(&(#value))),
        HookKind::Approval => quote_spanned!(at(expr)=> __contract::needed(#value)),
        HookKind::Quota => quote_spanned!(at(expr)=> __contract::capped(#value)),
    };
    let future = quote_spanned! {at(key)=>
        __contract::hook(async move {
            #[allow(non_snake_case, unused_variables)]
            let (#(#patterns,)*) = (#(#values,)*);
            #answer
        })
    };
    let key = generated(key);
    quote! {
        .#key(|#inputs, #arguments| {
            #[allow(non_snake_case, unused_variables)]
            let (#(#names,)*) = (#(&#arguments.#fields,)*);
            #future
        })
    }
}

/// Whether every branch ends in a bare `Ok(..)` or returns, as in `{ check()?; Ok(()) }`. Nothing then tells the
/// compiler the error's type.
fn leaves_error_open(expr: &Expr) -> bool {
    let in_block = |block: &Block| match block.stmts.last() {
        Some(Stmt::Expr(last, _)) => leaves_error_open(last),
        _ => false,
    };
    match expr {
        Expr::Call(call) => matches!(&*call.func, Expr::Path(function) if function.path.is_ident("Ok")),
        Expr::Return(_) => true,
        Expr::Group(group) => leaves_error_open(&group.expr),
        Expr::Block(block) => in_block(&block.block),
        Expr::Match(choice) => choice.arms.iter().all(|arm| leaves_error_open(&arm.body)),
        Expr::If(choice) => {
            in_block(&choice.then_branch)
                && choice.else_branch.iter().all(|(_, other)| leaves_error_open(other))
        }
        _ => false,
    }
}

/// A closure cannot bind `self`, so a hook's `self` becomes a variable. The module `self::` stays.
fn replace_self(tokens: TokenStream) -> TokenStream {
    let mut tokens = tokens.into_iter().peekable();
    let mut replaced = TokenStream::new();
    while let Some(token) = tokens.next() {
        let starts_path = matches!(tokens.peek(), Some(TokenTree::Punct(next)) if next.as_char() == ':');
        replaced.extend([match token {
            TokenTree::Ident(word) if word == "self" && !starts_path => {
                Ident::new("__self", Span::mixed_site().located_at(word.span())).into()
            }
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), replace_self(group.stream()));
                inner.set_span(group.span());
                inner.into()
            }
            other => other,
        }]);
    }
    replaced
}
