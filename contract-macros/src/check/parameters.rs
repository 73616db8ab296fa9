//! The rules for parameters. Each parameter gets at most one error.

use std::collections::HashSet;

use syn::{Error, Ident, Result, Type};

use crate::{
    errors::{Errors, suggestion},
    model::{Key, Parameter, Source, Tool, is_field_attr},
    types,
};

/// The keys that apply to a field. A derive would refuse any other, and a second error would follow from that.
const SERDE_KEYS: &[&str] = &[
    "alias",
    "bound",
    "default",
    "deserialize_with",
    "flatten",
    "rename",
    "serialize_with",
    "skip",
    "skip_deserializing",
    "skip_serializing",
    "skip_serializing_if",
    "with",
];

/// The keys that schemars has besides those.
const SCHEMARS_KEYS: &[&str] = &[
    "contains",
    "description",
    "email",
    "example",
    "extend",
    "inner",
    "ip",
    "ipv4",
    "ipv6",
    "length",
    "pattern",
    "range",
    "regex",
    "required",
    "schema_with",
    "title",
    "transform",
    "url",
];

pub fn are_valid(tool: &Tool, errors: &mut Errors) {
    // Another rule reports `Approved` by value in place of the missing `&Approved`.
    let lacks_approved = tool.writes() && tool.parameters_from(Source::Approved).next().is_none();
    let is_reported = |parameter: &Parameter| lacks_approved && types::is_named(&parameter.ty, "Approved");
    for parameter in tool.parameters.iter().filter(|parameter| !is_reported(parameter)) {
        errors.report(is_concrete(parameter).and_then(|()| match parameter.source {
            Source::Model => is_argument(parameter, tool),
            Source::Context | Source::Approved | Source::Invocation => is_supplied(parameter),
        }));
    }
    if errors.is_empty() {
        errors.report(can_be_renamed(tool).and_then(|()| have_distinct_keys(tool)));
    }
}

fn is_concrete(parameter: &Parameter) -> Result<()> {
    let Some(opaque) = types::find(&parameter.ty, types::is_impl_trait) else { return Ok(()) };
    Err(Error::new_spanned(
        opaque,
        "`impl Trait` makes a tool generic, and it has one schema; use a concrete type",
    ))
}

fn is_argument(parameter: &Parameter, tool: &Tool) -> Result<()> {
    is_owned(&parameter.ty)?;
    if parameter.name().is_none() {
        let message = "the model needs a name for this parameter; write `name: Type`";
        return Err(Error::new_spanned(&parameter.pattern, message));
    }
    for key in parameter.keys() {
        is_known(&key)?;
        suits_its_type(&key, parameter)?;
    }
    // An option that could not be read may be a misspelt `adapt`.
    if tool.options.adapts() || tool.options.incomplete { Ok(()) } else { holds_no_map(parameter) }
}

fn is_owned(ty: &Type) -> Result<()> {
    let Some(borrowed) = types::find(ty, types::is_borrowed) else { return Ok(()) };
    let advice = match (borrowed, types::without_reference(borrowed)) {
        (_, text) if types::is_named(text, "str") || types::is_named(text, "String") => "use `String`",
        (_, path) if types::is_named(path, "Path") => "use `PathBuf`",
        (_, Type::Slice(_)) => "use a `Vec`",
        (Type::Reference(_), _) => "remove the `&`, or add `#[context]` if the server supplies it",
        _ => "use a type with no lifetime, such as `String`",
    };
    Err(Error::new_spanned(borrowed, format!("a parameter from the model must be owned; {advice}")))
}

fn is_known(key: &Key) -> Result<()> {
    let Key { owner, name, .. } = key;
    let known = [SERDE_KEYS, if *owner == "schemars" { SCHEMARS_KEYS } else { &[] }].concat();
    if key.is_one_of(&known) {
        return Ok(());
    }
    let advice = suggestion(&name.to_string(), &known);
    Err(Error::new(name.span(), format!("`#[{owner}({name})]` does not apply to a parameter; {advice}")))
}

/// The struct of arguments cannot name a block's generics, so no function of the user's can work on that field.
fn suits_its_type(key: &Key, parameter: &Parameter) -> Result<()> {
    if parameter.is_generic && (key.is_one_of(Key::CUSTOM) || (key.is_one_of(Key::DEFAULT) && key.has_value))
    {
        let message = format!(
            "this `{}` needs a concrete type, and the parameter's depends on the `impl` block; \
             put the attribute on a field of a struct of your own",
            key.name
        );
        return Err(Error::new(key.name.span(), message));
    }
    Ok(())
}

fn holds_no_map(parameter: &Parameter) -> Result<()> {
    // With one of these keys, the written type is not what the model sends.
    let is_replaced = parameter.has_key(&["with", "schema_with", "skip", "skip_deserializing"]);
    let Some(map) = types::find(&parameter.ty, types::is_map).filter(|_| !is_replaced) else { return Ok(()) };
    let message = "a strict schema cannot express a map, since it lists every key; \
                   add `adapt` to `#[tool(..)]` or use `Entries<K, V>`, and the model writes a list of `{key, value}`";
    Err(Error::new_spanned(map, message))
}

fn is_supplied(parameter: &Parameter) -> Result<()> {
    if types::shared_referent(&parameter.ty).is_none() {
        let message = "the toolbox only lends this parameter; take it by `&`, with no `mut`";
        return Err(Error::new_spanned(&parameter.ty, message));
    }
    for attr in &parameter.attrs {
        if attr.path().is_ident("context") && attr.meta.require_path_only().is_err() {
            return Err(Error::new_spanned(
                attr,
                "`#[context]` takes no options; the type says what is needed",
            ));
        }
        if is_field_attr(attr) && !attr.path().is_ident("doc") {
            let message =
                "the model does not supply this parameter, so the attribute would do nothing; remove it";
            return Err(Error::new_spanned(attr, message));
        }
    }
    Ok(())
}

/// Serde's `camelCase` rule panics on a name that it cannot start in lower case.
fn can_be_renamed(tool: &Tool) -> Result<()> {
    let is_camel_case = tool.options.rename_all.as_ref().is_some_and(|rule| rule.value() == "camelCase");
    let starts_in_ascii =
        |name: &Ident| name.to_string().trim_start_matches('_').starts_with(|c: char| c.is_ascii());
    let mut names = tool.parameters_from(Source::Model).filter_map(Parameter::name);
    match names.find(|name| is_camel_case && !starts_in_ascii(name)) {
        Some(name) => {
            Err(Error::new(name.span(), "`camelCase` needs a name that starts with an ASCII letter"))
        }
        None => Ok(()),
    }
}

fn have_distinct_keys(tool: &Tool) -> Result<()> {
    let mut seen = HashSet::new();
    match tool.json_keys()?.into_iter().find(|key| !seen.insert(key.value())) {
        Some(key) => {
            let message = format!("the model knows another parameter as `{}` too; rename one", key.value());
            Err(Error::new(key.span(), message))
        }
        None => Ok(()),
    }
}
