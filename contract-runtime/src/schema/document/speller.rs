//! Writes a default as a value of the strict schema.

use serde_json::{Map, Value, json};

use super::{
    facts::Recipient,
    node::{self, Document, Node, Object, Origin, Property, Shape, is_same},
};
use crate::schema::keywords::Type;

/// How many values all the defaults of one schema may hold. Past it, a default counts as not given.
const BUDGET: usize = 200_000;

const MAX_DEPTH: usize = 64;

pub(crate) const NOT_GIVEN: &str = "a write shows its defaults to the approver, and the schema does not give all of \
    this one; derive `Serialize` for its type, and remove `skip_serializing_if` from it and from its fields; to \
    tell a field that is left out from one that is cleared, use `Patch<T>`";

const HOLDS_NULL: &str = "a write runs with its default written out, and this one holds `None` for a field in which \
    `null` means that field's own default; make one of the two an `Option` without a default";

const TOO_LARGE: &str = "a write runs with its default written out, and this one holds itself, nests over 64 levels \
    or takes the schema's defaults past 200,000 values; make it an `Option` without a default";

/// Spells a default as the strict schema wants it. schemars gives it as it is serialized, which may differ.
pub(crate) struct Speller<'d> {
    document: &'d Document,
    budget: usize,
    /// Whether to leave out each `null` that the decoder hides.
    hides_nulls: bool,
    /// Whether a `deserialize_with` reads any of what has been spelt.
    met_function: bool,
    /// Why the last default could not be spelt, if the schema gives all of it.
    pub(crate) hindrance: Option<&'static str>,
}

impl<'d> Speller<'d> {
    pub(crate) fn new(document: &'d Document) -> Self {
        Self { document, budget: BUDGET, hides_nulls: false, met_function: false, hindrance: None }
    }

    pub(crate) fn default(&mut self, property: &Property) -> Option<Value> {
        self.hindrance = None;
        self.default_at(property, 0).filter(|_| self.hindrance != Some(TOO_LARGE))
    }

    /// The default as serde is shown it, and whether a `deserialize_with` reads any of it.
    pub(crate) fn into_decoded(mut self, property: &Property) -> Option<(Value, bool)> {
        (self.hides_nulls, self.met_function) = (true, property.facts.recipient == Recipient::Function);
        Some((self.default(property)?, self.met_function))
    }

    fn default_at(&mut self, property: &Property, depth: usize) -> Option<Value> {
        self.spell(property.default.as_ref().filter(|value| !value.is_null())?, &property.node, depth)
    }

    fn spell(&mut self, value: &Value, node: &Node, depth: usize) -> Option<Value> {
        // A long list of values is searched, and counts for that.
        let cost = 1 + match &node.shape {
            Shape::Number(number) => number.values.as_ref().map_or(0, Vec::len) / 256,
            Shape::Text(text) => text.values.as_ref().map_or(0, Vec::len) / 256,
            _ => 0,
        };
        if self.budget < cost || depth >= MAX_DEPTH || self.hindrance == Some(TOO_LARGE) {
            self.hindrance = Some(TOO_LARGE);
            return None;
        }
        self.budget -= cost;
        let listed = |values: &Option<Vec<Value>>| {
            values
                .as_ref()
                .is_none_or(|values| values.iter().any(|listed| is_same(listed, value)))
                .then(|| value.clone())
        };
        match (&node.shape, value) {
            (Shape::Null, Value::Null) | (Shape::Boolean(_), Value::Bool(_)) => Some(value.clone()),
            (Shape::Number(number), Value::Number(given)) => match given.as_f64()? {
                float if number.integer && float.fract() != 0.0 => None,
                float if given.is_f64() && number.format.as_deref() == Some("float") => shortest_f32(float),
                _ => listed(&number.values),
            },
            (Shape::Text(text), Value::String(_)) => listed(&text.values),
            (Shape::List(list), Value::Array(items)) => {
                let mut items: Vec<_> = items
                    .iter()
                    .map(|item| self.spell(item, &list.item, depth + 1))
                    .collect::<Option<_>>()?;
                // A `HashSet` is serialized in another order each time, and a fingerprint must not change.
                if list.unique && self.document.origin == Origin::Rust {
                    items.sort_by_cached_key(Value::to_string);
                }
                Some(items.into())
            }
            (Shape::Object(object), Value::Object(members)) => self.object(members, object, depth + 1),
            (Shape::Map(map), Value::Object(members)) => self.map(members, map, depth + 1),
            (Shape::Json(json), _) if json.kind.is_none_or(|kind| kind == Type::of(value)) => {
                let mut value = value.clone();
                value.sort_all_objects();
                Some(if self.hides_nulls { value } else { value.to_string().into() })
            }
            (Shape::Union(_, branches), _) => {
                branches.iter().find_map(|branch| self.spell(value, branch, depth + 1))
            }
            (Shape::Ref(index), _) => self.spell(value, self.document.definition(*index), depth + 1),
            _ => None,
        }
    }

    /// In order of key, since a `HashMap` is serialized in another order each time.
    fn map(&mut self, members: &Map<String, Value>, map: &node::Map, depth: usize) -> Option<Value> {
        let mut spelt = Map::new();
        for (key, value) in members {
            spelt.insert(key.clone(), self.spell(value, &map.value, depth)?);
        }
        spelt.sort_keys();
        if self.hides_nulls {
            return Some(spelt.into());
        }
        let entry = |(key, value): (String, Value)| {
            let is_integer = matches!(map.key.shape, Shape::Number(_));
            let key = if is_integer { key.parse().ok()? } else { Value::from(key) };
            Some(json!({"key": key, "value": value}))
        };
        spelt.into_iter().map(entry).collect()
    }

    fn object(&mut self, members: &Map<String, Value>, object: &Object, depth: usize) -> Option<Value> {
        self.budget = self.budget.checked_sub(object.properties.len())?;
        let known = object.properties.iter().filter(|property| members.contains_key(&property.name));
        if known.count() < members.len() {
            return None;
        }
        let mut fields = Map::new();
        for property in &object.properties {
            let has_default = property.null_leaves_out(self.document);
            let value = match members.get(&property.name) {
                None if property.facts.null_omits && self.hides_nulls => continue,
                None if property.facts.null_omits => Value::Null,
                Some(Value::Null) if property.facts.is_patch && self.hides_nulls => Value::Null,
                Some(Value::Null) if property.facts.is_patch => json!({"clear": true}),
                // `null` here would be read as the field's own default.
                Some(Value::Null) if has_default => {
                    self.hindrance.get_or_insert(HOLDS_NULL);
                    return None;
                }
                Some(value) => self.spell(value, &property.node, depth)?,
                // It was skipped, and so is not the field's own default, which is given only if it is not.
                None if has_default && self.document.origin == Origin::Rust => return None,
                None if has_default => self.default_at(property, depth).unwrap_or_default(),
                None => self.spell(&Value::Null, &property.node, depth)?,
            };
            if !(self.hides_nulls && property.facts.hides_null && value.is_null()) {
                self.met_function |= property.facts.recipient == Recipient::Function;
                fields.insert(property.name.clone(), value);
            }
        }
        Some(fields.into())
    }
}

/// `0.1`, for the `0.10000000149011612` that an `f32` becomes in a JSON value.
pub(crate) fn shortest_f32(float: f64) -> Option<Value> {
    let narrow: f32 = float.to_string().parse().ok()?;
    serde_json::Number::from_f64(narrow.to_string().parse().ok()?).map(Value::Number)
}
