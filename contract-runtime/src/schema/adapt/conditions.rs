//! Takes out each condition that rests on a rule which cannot be checked.
//!
//! Elsewhere a schema without such a rule only allows more. But `not` of it would refuse every value, and `if` would
//! hold every value to its `then`.

use serde_json::{Value, json};

use super::{definitions::reached_from, describe::in_json};
use crate::schema::{
    keywords::UNCHECKED,
    visit::{children, rewrite},
};

/// How many subschemas of one condition are searched for references. Past that it stays, and so may refuse too much.
const MOST_SEARCHED: usize = 256;

pub(super) fn lift_unchecked(root: &mut Value) {
    let definitions = root["$defs"].clone();
    rewrite(root, &mut |keywords| {
        for name in ["not", "if"] {
            if keywords.get(name).is_some_and(|condition| has_unchecked(condition, &definitions))
                && let Some(condition) = keywords.shift_remove(name)
            {
                let rule = in_json(&json!({name: condition}), &definitions).unwrap_or_default();
                let own = keywords.get("description").and_then(Value::as_str).unwrap_or_default();
                keywords.insert("description".into(), format!("{own}\n\n{rule}").trim_start().into());
                keywords.entry(UNCHECKED).or_insert_with(|| json!({}))[name] = condition;
            }
        }
    });
}

fn has_unchecked(condition: &Value, definitions: &Value) -> bool {
    let reached = reached_from(condition, definitions, MOST_SEARCHED);
    let mut pending: Vec<_> = reached.values().chain([condition]).collect();
    while let Some(schema) = pending.pop() {
        if schema.get(UNCHECKED).is_some() {
            return true;
        }
        pending.extend(children(schema).into_iter().map(|(_, child)| child));
    }
    false
}
