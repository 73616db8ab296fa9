//! Derives values from a strict schema: a plain one, then each choice and limit in turn, then random mixes.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::{held, leaves};
use crate::schema::{
    Checker, InputSchema, Limits, example::random::Random, keywords::NULL_IS_DEFAULT, visit::pointer,
};

/// How many valid values one node keeps, and how many invalid ones.
const MAX_SAMPLES: usize = 1000;

/// The longest list that is made to meet a limit, in bytes of JSON.
const MAX_LIST_BYTES: usize = 32 << 10;

const MIXES: usize = 8;

/// The values, and the paths for which no valid one could be made.
pub(super) fn derive(schema: &InputSchema, seed: u64) -> (Vec<Value>, Vec<String>) {
    // The annotated form says what JSON text holds, and which properties `null` leaves out.
    let received = schema.strict().received();
    let root = if received.is_some() { schema.strict().annotated() } else { schema.as_json() };
    let definitions =
        root["$defs"].as_object().into_iter().flat_map(Map::keys).map(|name| format!("/$defs/{name}"));
    let targets: BTreeSet<_> = definitions.chain([String::new()]).collect();
    let mut sampler = Sampler {
        root,
        received: received.unwrap_or(root),
        random: Random(seed),
        leaves: BTreeMap::new(),
        plainest: BTreeMap::new(),
        unexplored: BTreeSet::new(),
        uncovered: BTreeSet::new(),
    };
    // Each round finds a value for the recursive types that need only what earlier rounds found.
    let mut progress = root.to_string().contains("\"$ref\"");
    while std::mem::take(&mut progress) {
        for target in &targets {
            if !sampler.plainest.contains_key(target)
                && let Some(value) = sampler.target(target, "").valid.into_iter().next()
            {
                progress = sampler.plainest.insert(target.clone(), value).is_none();
            }
        }
    }
    (sampler.unexplored, sampler.uncovered) = (targets, BTreeSet::new());
    let Samples { valid, invalid } = sampler.node(root, "");
    ([valid, invalid].concat(), sampler.uncovered.into_iter().collect())
}

#[derive(Clone, Default)]
struct Samples {
    /// The plainest is first.
    valid: Vec<Value>,
    /// Invalid here, though another branch of a union may take them.
    invalid: Vec<Value>,
}

struct Sampler<'s> {
    root: &'s Value,
    /// It has the definitions for JSON text.
    received: &'s Value,
    random: Random,
    /// By the text of the schema.
    leaves: BTreeMap<String, Samples>,
    /// A value for each recursive type, by pointer. It stands in once the type has been explored.
    plainest: BTreeMap<String, Value>,
    unexplored: BTreeSet<String>,
    uncovered: BTreeSet<String>,
}

impl Sampler<'_> {
    fn target(&mut self, pointer: &str, path: &str) -> Samples {
        self.root.pointer(pointer).map(|schema| self.node(schema, path)).unwrap_or_default()
    }

    fn node(&mut self, schema: &Value, path: &str) -> Samples {
        if let Some(target) = schema["$ref"].as_str().and_then(pointer) {
            if self.unexplored.remove(&target) {
                return self.target(&target, path);
            }
            return Samples {
                valid: self.plainest.get(&target).cloned().into_iter().collect(),
                invalid: Vec::new(),
            };
        }
        let mut samples = match (schema["anyOf"].as_array(), schema["type"].as_str()) {
            (Some(branches), _) => {
                let (valid, invalid): (Vec<_>, Vec<_>) = branches
                    .iter()
                    .map(|branch| self.node(branch, path))
                    .map(|one| (one.valid, one.invalid))
                    .unzip();
                Samples { valid: valid.concat(), invalid: invalid.concat() }
            }
            (_, Some("object")) => self.object(schema, path),
            (_, Some("array")) => self.list(schema, path),
            _ if schema.get("contentSchema").is_some() => {
                let (valid, invalid) = held::texts(&schema["contentSchema"], self.received, &mut self.random);
                self.uncovered.extend(valid.is_empty().then(|| path.to_owned()));
                Samples { valid, invalid }
            }
            _ => self.leaf(schema, path),
        };
        // An original schema can forbid two optional properties together, so the plainest value has none.
        if schema.get(NULL_IS_DEFAULT).is_some() {
            samples.valid.sort_by_key(|value| !value.is_null());
        }
        self.random.thin(&mut samples.valid, MAX_SAMPLES);
        self.random.thin(&mut samples.invalid, MAX_SAMPLES);
        samples
    }

    fn leaf(&mut self, schema: &Value, path: &str) -> Samples {
        let samples = self.leaves.entry(schema.to_string()).or_insert_with(|| {
            let mut values = match (schema["enum"].as_array(), schema["type"].as_str()) {
                (Some(listed), _) => {
                    let recased =
                        listed.first().and_then(Value::as_str).map(|name| name.to_uppercase().into());
                    listed.iter().cloned().chain(recased).collect()
                }
                (_, Some("string")) => leaves::strings(schema, &mut self.random),
                (_, Some("integer" | "number")) => leaves::numbers(schema, &mut self.random),
                _ => vec![json!(false)],
            };
            values.extend([json!(true), json!(null), json!(7), json!("7"), json!([]), json!({})]);
            let mut seen = BTreeSet::new();
            values.retain(|value| seen.insert(value.to_string()));

            let checker = Checker::new(schema).ok();
            let (valid, invalid) = values.into_iter().partition(|value| {
                checker
                    .as_ref()
                    .is_some_and(|checker| checker.check(&value.to_string(), &Limits::default()).is_ok())
            });
            Samples { valid, invalid }
        });
        self.uncovered.extend(samples.valid.is_empty().then(|| path.to_owned()));
        samples.clone()
    }

    fn object(&mut self, schema: &Value, path: &str) -> Samples {
        let fields: Vec<_> = (schema["properties"].as_object().into_iter().flatten())
            .map(|(name, field)| (name, self.node(field, format!("{path}.{name}").trim_start_matches('.'))))
            .collect();
        let mix = |choose: &mut dyn FnMut(&[Value]) -> Option<&Value>| -> Option<Map<_, _>> {
            fields
                .iter()
                .map(|(name, field)| Some(((*name).clone(), choose(&field.valid)?.clone())))
                .collect()
        };
        let Some(plain) = mix(&mut <[Value]>::first) else { return Samples::default() };
        let mut mixes: Vec<_> =
            (0..MIXES).filter_map(|_| mix(&mut |values| self.random.pick(values))).collect();
        // Some rules are met only by the right few properties together.
        if !std::ptr::eq(self.received, self.root) {
            for _ in 0..4 * MIXES {
                mixes.extend(mix(&mut |values| self.random.pick(values.get(..2).unwrap_or(values))));
            }
        }

        let mut vary = |choices: fn(&Samples) -> &[Value]| -> Vec<Value> {
            let mut changes: Vec<_> = fields
                .iter()
                .flat_map(|(name, field)| choices(field).iter().map(move |value| (*name, value)))
                .collect();
            self.random.thin(&mut changes, MAX_SAMPLES);
            changes
                .into_iter()
                .map(|(name, value)| edited(&plain, |object| object.insert(name.clone(), value.clone())))
                .collect()
        };
        let mut valid = vec![plain.clone().into()];
        valid.extend(vary(|field| field.valid.get(1..).unwrap_or_default()));
        valid.extend(mixes.into_iter().filter(|_| fields.len() > 1).map(Value::Object));

        let mut invalid = vary(|field| &field.invalid);
        invalid.extend(
            plain.keys().take(MAX_SAMPLES).map(|name| edited(&plain, |object| object.shift_remove(name))),
        );
        invalid.push(edited(&plain, |object| object.insert("unknown key".into(), Value::Null)));
        invalid.extend([plain.values().cloned().collect(), Value::Null]);
        Samples { valid, invalid }
    }

    fn list(&mut self, schema: &Value, path: &str) -> Samples {
        let items = self.node(&schema["items"], &format!("{path}[]"));
        let count =
            |keyword| schema[keyword].as_u64().map(|count| usize::try_from(count).unwrap_or(usize::MAX));
        let (min, max) = (count("minItems").unwrap_or(0), count("maxItems"));
        let unique = schema["uniqueItems"] == true;
        // `Entries` refuses a repeated key, which a schema cannot say.
        let is_map = schema["items"]["required"] == json!(["key", "value"]);
        let identity = |item: &Value| {
            let item = if is_map { &item["key"] } else { item };
            item.as_f64().map_or_else(|| item.to_string(), |float| float.to_string())
        };

        // A list of `length` items that starts with `first`.
        let fill = |first: Option<&Value>, length: usize| -> Option<Value> {
            let (mut seen, mut bytes) = (BTreeSet::new(), 0);
            let rounds = if unique || is_map { items.valid.len() } else { usize::MAX };
            let list: Vec<_> = (first.into_iter().chain(items.valid.iter().cycle().take(rounds)))
                .filter(|item| !(unique || is_map) || seen.insert(identity(item)))
                .take(length)
                .take_while(|item| {
                    let fits = bytes < MAX_LIST_BYTES;
                    bytes += item.to_string().len();
                    fits
                })
                .cloned()
                .collect();
            (list.len() == length).then(|| list.into())
        };
        let fits = |length: &usize| *length >= min && max.is_none_or(|max| *length <= max);
        let usual = min.max(1).min(max.unwrap_or(usize::MAX));
        let beside_limits = [min, min.saturating_sub(1), min.saturating_add(2)].into_iter();
        let beside_limits = beside_limits.chain(max.into_iter().flat_map(|max| [max, max.saturating_add(1)]));
        let (within, beyond): (Vec<_>, Vec<_>) = beside_limits.partition(fits);

        let each =
            |firsts: &[Value]| firsts.iter().filter_map(|first| fill(Some(first), usual)).collect::<Vec<_>>();
        let (mut valid, mut invalid) = (each(&items.valid), each(&items.invalid));
        valid.extend(within.into_iter().filter_map(|length| fill(None, length)));
        invalid.extend(beyond.into_iter().filter_map(|length| fill(None, length)));
        invalid.extend(items.valid.first().filter(|_| unique).map(|item| json!([item, item])));
        invalid.extend([json!({}), json!("[]")]);
        self.uncovered.extend((valid.is_empty() && !items.valid.is_empty()).then(|| path.to_owned()));
        Samples { valid, invalid }
    }
}

fn edited(object: &Map<String, Value>, edit: impl FnOnce(&mut Map<String, Value>) -> Option<Value>) -> Value {
    let mut object = object.clone();
    edit(&mut object);
    object.into()
}
