//! A server checks the history that it is sent more strictly than what its own model writes. One bad call would
//! make it refuse every later request, so the copy that goes back is mended. The call that is dispatched never is.

use std::borrow::Cow;

use serde_json::Value;

use crate::provider::{
    json::{self, Object},
    name::Provider,
};

/// Parsers refuse a request that nests much deeper.
const DEEPEST: usize = 100;

/// `name`, or the nearest one that `provider` takes.
pub(in crate::provider) fn name(provider: Provider, name: &str) -> Cow<'_, str> {
    let is_google = matches!(provider, Provider::Gemini | Provider::GeminiInteractions);
    let (longest, marks) = if is_google { (128, "_-.:") } else { (64, "_-") };
    let is_allowed = |character: char| character.is_ascii_alphanumeric() || marks.contains(character);
    let starts_well = match name.chars().next() {
        Some(first) => !is_google || first.is_ascii_alphabetic() || first == '_',
        None => false,
    };
    if starts_well && name.len() <= longest && name.chars().all(is_allowed) {
        return name.into();
    }
    // The prefix keeps it from passing for the real tool that the model was aiming at.
    let allowed = name.chars().map(|character| if is_allowed(character) { character } else { '_' });
    "invalid_".chars().chain(allowed).take(longest).collect()
}

/// `arguments`, or `{}` if `provider` could not read them as an object.
pub(in crate::provider) fn arguments(provider: Provider, arguments: &str) -> &str {
    match serde_json::from_str::<Value>(arguments) {
        Ok(value) if value.is_object() && is_readable(provider, &value, DEEPEST) => arguments,
        _ => "{}",
    }
}

fn is_readable(provider: Provider, value: &Value, depth_left: usize) -> bool {
    let readable = |inner| depth_left > 0 && is_readable(provider, inner, depth_left - 1);
    match value {
        Value::Object(fields) if provider == Provider::Bedrock && fields.contains_key("") => false,
        Value::Object(fields) => fields.values().all(readable),
        Value::Array(items) => items.iter().all(readable),
        _ => true,
    }
}

/// Mends the `name` of `call`, and its arguments under `key`. Returns whether anything changed.
pub(super) fn call(provider: Provider, call: &mut Object, key: &str) -> bool {
    let mut changed = false;
    if let Cow::Owned(mended) = name(provider, &call.label("name")) {
        call.set("name", &mended);
        changed = true;
    }
    let given = call.get(key);
    if provider == Provider::Gemini && call.keys().all(|name| name != key) {
        return changed;
    }
    let (text, was_string) =
        (json::argument_text(given), given.is_some_and(|raw| raw.get().starts_with('"')));
    let mended = arguments(provider, &text);
    let wants_string = matches!(provider, Provider::OpenAiChat | Provider::OpenAiResponses);
    if mended == text && was_string == wants_string {
        return changed;
    }
    if wants_string {
        call.set(key, mended);
    } else {
        call.set_arguments(key, mended);
    }
    true
}

/// Mends the call that stands in `holder` under `call_key`. If it needs nothing, it keeps its exact text.
pub(super) fn call_in(provider: Provider, holder: &mut Object, call_key: &str, arguments_key: &str) {
    let mut inner = holder.child(call_key);
    if call(provider, &mut inner, arguments_key) {
        holder.set(call_key, &inner);
    }
}
