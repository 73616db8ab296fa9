//! The rules that a signature can break. Each message names the fix.

mod parameters;

use quote::ToTokens;
use syn::{Expr, Lit, ReceiverKind, ReturnType, Safety, ext::IdentExt};

use crate::{
    errors::Errors,
    model::{Effect, Options, Parameter, Source, Tool, literal},
    syntax::ImplBlock,
    types,
};

const RULES: &[fn(&Tool, &mut Errors)] = &[
    has_an_effect,
    has_a_description,
    has_a_portable_name,
    is_async_and_safe,
    is_not_generic,
    names_its_result,
    takes_approved_if_it_writes,
    has_hooks_of_a_write_only_if_it_writes,
    parameters::are_valid,
];

pub fn function(tool: &Tool, errors: &mut Errors) {
    for rule in RULES {
        rule(tool, errors);
    }
}

pub fn method(tool: &Tool, errors: &mut Errors) {
    function(tool, errors);
    takes_shared_self(tool, errors);
    if let Some(key) = tool.options.keys.iter().find(|key| *key == "crate") {
        errors.at(key, "`crate` goes on the block: `#[tools(crate = ..)]`");
    }
}

pub fn block(block: &ImplBlock, options: &Options, errors: &mut Errors) {
    if let Some(key) = options.keys.iter().find(|key| *key != "crate") {
        errors.at(key, format!("`#[tools]` takes only `crate`; put `{key}` in each method's `#[tool(..)]`"));
    }
    if let Some((implemented, _)) = &block.implemented {
        let message = "`#[tools]` goes on a type's own `impl` block; call the trait's methods from there";
        errors.at(implemented, message);
    }
    if let Some(borrowed) = types::find(&block.self_ty, types::is_borrowed) {
        errors.at(
            borrowed,
            "a toolbox keeps this value, so it cannot borrow; write `'static` for its lifetimes",
        );
    }
}

fn has_an_effect(tool: &Tool, errors: &mut Errors) {
    if tool.options.effect.is_none() && !tool.options.incomplete {
        let message = "say what this tool does: `#[tool(read)]` if it changes nothing, else `#[tool(write)]`";
        errors.at(&tool.sig.ident, message);
    }
}

fn string(expr: &Expr) -> Option<String> {
    match literal(expr) {
        Some(Lit::Str(text)) => Some(text.value()),
        _ => None,
    }
}

/// Text that is not a literal is known only to `build()`, which checks it again.
fn has_a_description(tool: &Tool, errors: &mut Errors) {
    if let Some(description) = tool.options.setting("description") {
        if string(description).is_some_and(|text| text.trim().is_empty()) {
            errors.at(description, "the description is blank; tell the model what the tool does");
        }
        return;
    }
    let Some(lines) = tool.docs().map(string).collect::<Option<Vec<_>>>() else { return };
    let message = match lines.join("\n").split_whitespace().next() {
        _ if tool.options.incomplete => return,
        None => {
            "a tool needs a description for the model: add a doc comment (`/// ..`) or `description = ..`"
        }
        Some(word) if word.bytes().all(|byte| byte == b'#') => {
            "the description ends at the first heading, so start the doc comment with what the tool does"
        }
        Some(_) => return,
    };
    errors.at(&tool.sig.ident, message);
}

fn has_a_portable_name(tool: &Tool, errors: &mut Errors) {
    let (name, tokens, fix) = match tool.options.setting("name") {
        Some(name) => (string(name), name.to_token_stream(), ""),
        None if tool.options.incomplete => return,
        None => {
            let function = &tool.sig.ident;
            (Some(function.unraw().to_string()), function.to_token_stream(), "; set one with `name = \"..\"`")
        }
    };
    let is_portable = |name: &str| {
        let is_allowed = |character: char| character.is_ascii_alphanumeric() || "_-".contains(character);
        matches!(name.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z' | b'_', rest @ ..] if rest.len() < 64)
            && name.chars().all(is_allowed)
    };
    if name.is_some_and(|name| !is_portable(&name)) {
        let rule =
            "a tool's name has 1 to 64 characters: an ASCII letter or `_`, then letters, digits, `_` or `-`";
        errors.at(tokens, format!("{rule}{fix}"));
    }
}

fn is_async_and_safe(tool: &Tool, errors: &mut Errors) {
    if tool.sig.asyncness.is_none() {
        errors.at(tool.sig.fn_token, "a tool must be async: write `async fn`");
    }
    if let Safety::Unsafe(keyword) = &tool.sig.safety {
        errors.at(keyword, "a tool cannot be `unsafe`, since a model calls it; use an `unsafe` block inside");
    }
}

fn is_not_generic(tool: &Tool, errors: &mut Errors) {
    let generics = &tool.sig.generics;
    if generics.lifetimes().count() < generics.params.len() {
        errors.at(generics, "a tool cannot be generic, since it has one schema; use concrete types");
    } else if !generics.params.is_empty() && !tool.parameters_from(Source::Model).any(borrows) {
        errors.at(
            generics,
            "a tool cannot be generic over lifetimes; leave them out, and return an owned value",
        );
    }
}

fn borrows(parameter: &Parameter) -> bool {
    types::find(&parameter.ty, types::is_borrowed).is_some()
}

fn names_its_result(tool: &Tool, errors: &mut Errors) {
    // A function that is not async may return `impl Future`, and `async fn` is the fix for both.
    if let (Some(_), ReturnType::Type(_, result)) = (&tool.sig.asyncness, &tool.sig.output)
        && let Some(opaque) = types::find(result, types::is_impl_trait)
    {
        errors.at(opaque, "a tool cannot return `impl Trait`, since its result has a schema; name the type");
    }
}

fn takes_approved_if_it_writes(tool: &Tool, errors: &mut Errors) {
    let mut approved = tool.parameters_from(Source::Approved);
    match (&tool.options.effect, approved.next()) {
        (Some((Effect::Read, _)), Some(parameter)) => {
            errors.at(&parameter.ty, "a read is never approved; remove `&Approved`, or use `#[tool(write)]`");
        }
        (Some((Effect::Write, key)), None) => {
            let is_misdeclared =
                |parameter: &&Parameter| types::is_named(types::without_reference(&parameter.ty), "Approved");
            match tool.parameters.iter().find(is_misdeclared) {
                Some(parameter) if parameter.source == Source::Context => {
                    errors.at(&parameter.ty, "`&Approved` comes from the runtime; remove `#[context]`");
                }
                Some(parameter) => errors.at(&parameter.ty, "an approval is only lent: write `&Approved`"),
                None => errors.at(
                    key,
                    "a write must take `&Approved`, so that it cannot be called without an approval; \
                     add the parameter `approved: &Approved`",
                ),
            }
        }
        _ => {}
    }
}

fn has_hooks_of_a_write_only_if_it_writes(tool: &Tool, errors: &mut Errors) {
    // With `&Approved` too, the one mistake is `read`, and the rule above reports it.
    if matches!(tool.options.effect, Some((Effect::Read, _)))
        && tool.parameters_from(Source::Approved).next().is_none()
        && let Some(hook) = tool.options.hooks.iter().find(|hook| hook.kind.is_only_for_writes())
    {
        errors
            .at(&hook.key, format!("`{}` is only for a write; remove it, or use `#[tool(write)]`", hook.key));
    }
}

fn takes_shared_self(tool: &Tool, errors: &mut Errors) {
    let Some(receiver) = tool.sig.receiver() else {
        return errors.at(&tool.sig.ident, "a tool in a `#[tools]` block takes `&self`; add it");
    };
    let is_shared = match &receiver.kind {
        ReceiverKind::Reference(_, _, mutability) => mutability.is_none(),
        ReceiverKind::Typed(_, ty) => types::shared_referent(ty).is_some(),
        _ => false,
    };
    if !is_shared {
        let message =
            "a tool takes `&self`, since calls run at the same time; keep what changes in a `Mutex`";
        errors.at(receiver, message);
    }
}
