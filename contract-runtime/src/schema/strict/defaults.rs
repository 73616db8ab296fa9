//! Makes every field required. For one that could be left out, `null` takes the place of leaving it out.

use std::mem;

use serde_json::{Map, Value};

use super::{
    SchemaError,
    node::{Choice, Document, Node, Object, Origin, Property, Shape, is_same},
};

/// How many values all the defaults of one schema may hold. Past it, a default counts as not given.
const MAX_STEPS: usize = 200_000;

const MAX_DEPTH: usize = 64;

pub(super) fn make_required(document: &mut Document) {
    let before = document.clone();
    let mut speller = Speller { document: &before, steps: MAX_STEPS };
    // Spelling reads the nodes below a field, so all of it is done before any of them changes.
    let mut settled = Vec::new();
    document.rewrite(|node| {
        let Shape::Object(object) = &node.shape else { return };
        settled.extend(
            (object.properties.iter())
                .map(|property| property.null_is_default(&before).then(|| speller.default(property, 0))),
        );
    });

    let mut settled = settled.into_iter();
    document.rewrite(|node| {
        let Shape::Object(object) = &mut node.shape else { return };
        for (property, default) in object.properties.iter_mut().zip(&mut settled) {
            (property.optional, property.default) = (default.is_some(), default.flatten());
            if !property.optional {
                continue;
            }
            let note = match (&property.default, before.origin) {
                (Some(value), _) => format!("Send null for the default, {value}."),
                (None, Origin::Rust) => "Send null for the default.".to_owned(),
                (None, Origin::RunTime) => "Send null to leave it out.".to_owned(),
            };
            let given = mem::replace(&mut property.node, Shape::Null.into());
            let null = Node { shape: Shape::Null, prose: vec![note] };
            property.node = Shape::Union(Choice::Any, vec![given, null]).into();
        }
    });
}

/// Spells a default as the strict schema wants it. schemars gives it as it is serialized, which may differ.
struct Speller<'d> {
    document: &'d Document,
    steps: usize,
}

impl Speller<'_> {
    fn default(&mut self, property: &Property, depth: usize) -> Option<Value> {
        self.spell(property.default.as_ref().filter(|value| !value.is_null())?, &property.node, depth)
    }

    fn spell(&mut self, value: &Value, node: &Node, depth: usize) -> Option<Value> {
        self.steps = self.steps.checked_sub(1).filter(|_| depth < MAX_DEPTH)?;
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
            (Shape::Union(_, branches), _) => {
                branches.iter().find_map(|branch| self.spell(value, branch, depth + 1))
            }
            (Shape::Ref(index), _) => self.spell(value, self.document.definition(*index), depth + 1),
            _ => None,
        }
    }

    fn object(&mut self, members: &Map<String, Value>, object: &Object, depth: usize) -> Option<Value> {
        self.steps = self.steps.checked_sub(object.properties.len())?;
        let known = object.properties.iter().filter(|property| members.contains_key(&property.name));
        if known.count() < members.len() {
            return None;
        }
        let fields = object.properties.iter().map(|property| {
            let has_default = property.null_is_default(self.document);
            let value = match members.get(&property.name) {
                // `null` here would be read as the field's own default.
                Some(Value::Null) if has_default => return None,
                Some(value) => self.spell(value, &property.node, depth)?,
                None if has_default && self.document.origin == Origin::Rust => {
                    self.default(property, depth)?
                }
                None if has_default => self.default(property, depth).unwrap_or_default(),
                None => self.spell(&Value::Null, &property.node, depth)?,
            };
            Some((property.name.clone(), value))
        });
        fields.collect::<Option<Map<_, _>>>().map(Value::Object)
    }
}

/// `0.1`, for the `0.10000000149011612` that an `f32` becomes in a JSON value.
fn shortest_f32(float: f64) -> Option<Value> {
    let narrow: f32 = float.to_string().parse().ok()?;
    serde_json::Number::from_f64(narrow.to_string().parse().ok()?).map(Value::Number)
}

/// Refuses a default that could not be shown to an approver. A run-time property without one is simply left out.
pub(super) fn require_known(document: &Document) -> Result<(), SchemaError> {
    document.visit(&mut |trail, node| {
        let (Shape::Object(object), Origin::Rust) = (&node.shape, document.origin) else { return Ok(()) };
        let mut properties = object.properties.iter().enumerate();
        match properties.find(|(_, property)| property.optional && property.default.is_none()) {
            Some((index, property)) => trail.to_property(index, &property.name).refuse(
                "a write shows its defaults to the approver, and the schema does not give this one; derive \
                 `Serialize` for its type and remove `skip_serializing_if`, or make it an `Option`",
            ),
            None => Ok(()),
        }
    })
}
