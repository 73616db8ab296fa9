//! Makes up the JSON that an adapted string holds. Its schema can be any at all, so values are tried, and then checked.

use serde_json::{Map, Value, json};

use super::leaves;
use crate::schema::{Checker, Limits, example::random::Random, keywords::one_or_many, visit};

const ATTEMPTS: usize = 24;

/// How many schemas one attempt may read, and how deep it may go.
const MAX_STEPS: usize = 200;
const MAX_DEPTH: usize = 12;

/// The valid strings and the invalid ones. References in `schema` lead into `root`.
pub(super) fn texts(schema: &Value, root: &Value, random: &mut Random) -> (Vec<Value>, Vec<Value>) {
    let mut texts = Vec::new();
    for attempt in 0..ATTEMPTS {
        let mut maker = Maker { root, random, steps: MAX_STEPS, is_plain: attempt < ATTEMPTS / 3 };
        texts.extend(maker.value(vec![schema], 0).map(|value| value.to_string()));
    }
    texts.extend(
        ["null", "true", "7", "\"7\"", "[]", "{}", "", "text", "{\"a\":1,\"a\":2}"].map(String::from),
    );
    texts.dedup();

    let mut whole = json!({"allOf": [schema]});
    if schema.to_string().contains("\"$ref\"") {
        whole["$defs"] = root["$defs"].clone();
    }
    let checker = Checker::new(&whole).ok();
    let is_valid = |text: &Value| {
        let text = text.as_str().unwrap_or_default();
        checker.as_ref().is_some_and(|checker| checker.check(text, &Limits::default()).is_ok())
    };
    texts.into_iter().map(Value::from).partition(is_valid)
}

struct Maker<'a> {
    root: &'a Value,
    random: &'a mut Random,
    steps: usize,
    /// It makes only what is required, with the plainest leaves.
    is_plain: bool,
}

impl<'a> Maker<'a> {
    /// A value that is likely to fit all of `pending`.
    fn value(&mut self, mut pending: Vec<&'a Value>, depth: usize) -> Option<Value> {
        let mut parts = Vec::new();
        while let Some(schema) = pending.pop() {
            self.steps = self.steps.checked_sub(1).filter(|_| depth < MAX_DEPTH && schema != false)?;
            pending.extend(visit::target(self.root, &schema["$ref"]));
            pending.extend(schema["allOf"].as_array().into_iter().flatten());
            for branches in ["anyOf", "oneOf"].iter().filter_map(|keyword| schema[keyword].as_array()) {
                pending.extend(self.random.pick(branches));
            }
            parts.push(schema);
        }
        let first = |keyword| parts.iter().find_map(|part| part.get(keyword));
        if let Some(listed) = first("const").map(std::slice::from_ref).or(first("enum").map(one_or_many)) {
            return self.random.pick(listed).cloned();
        }
        let any = json!(["object", "array", "string", "integer", "number", "boolean", "null"]);
        let implied = first("properties").map(|_| json!("object"));
        let kind = self.random.pick(one_or_many(first("type").or(implied.as_ref()).unwrap_or(&any)))?;
        let merged: Map<_, _> = (parts.iter().filter_map(|part| part.as_object()).flatten())
            .filter(|(_, value)| !value.is_object() && !value.is_array())
            .map(|(keyword, value)| (keyword.clone(), value.clone()))
            .collect();
        let leaves = match kind.as_str()? {
            "object" => return Some(self.object(&parts, depth + 1)),
            "array" => return self.list(&parts, depth + 1),
            "string" => leaves::strings(&merged.into(), self.random),
            "integer" | "number" => leaves::numbers(&merged.into(), self.random),
            "boolean" => vec![json!(true), json!(false)],
            _ => vec![Value::Null],
        };
        if self.is_plain { leaves.into_iter().next() } else { self.random.pick(&leaves).cloned() }
    }

    fn wants_more(&mut self, depth: usize) -> bool {
        !self.is_plain && depth < 4 && self.random.up_to(1) == 1
    }

    fn object(&mut self, parts: &[&'a Value], depth: usize) -> Value {
        let required = parts.iter().filter_map(|part| part["required"].as_array()).flatten();
        let mut names: Vec<_> = required.filter_map(Value::as_str).collect();
        let declared = parts.iter().filter_map(|part| part["properties"].as_object()).flat_map(Map::keys);
        names.extend(declared.map(String::as_str).chain(["a"]).filter(|_| self.wants_more(depth)));

        let mut object = Map::new();
        for name in names {
            let schemas = parts
                .iter()
                .filter_map(|part| part["properties"].get(name).or(part.get("additionalProperties")));
            object.extend(self.value(schemas.collect(), depth).map(|value| (name.to_owned(), value)));
        }
        object.into()
    }

    fn list(&mut self, parts: &[&'a Value], depth: usize) -> Option<Value> {
        let fixed = parts.iter().filter_map(|part| part["prefixItems"].as_array()).map(Vec::len);
        let least = parts.iter().filter_map(|part| usize::try_from(part["minItems"].as_u64()?).ok());
        let length = fixed.chain(least).max().unwrap_or(0).max(self.wants_more(depth).into()).min(MAX_STEPS);
        let item = |index: usize| {
            let schemas =
                parts.iter().filter_map(|part| part["prefixItems"].get(index).or(part.get("items")));
            self.value(schemas.collect(), depth)
        };
        (0..length).map(item).collect()
    }
}
