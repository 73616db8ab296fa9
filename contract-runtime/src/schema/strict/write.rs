//! Writes the tree as JSON Schema.

use serde_json::{Map, Value, json};

use super::form::Form;
use crate::schema::{
    document::node::{Document, Length, Map as MapShape, Node, Numeric, Object, Shape},
    keywords::{ADAPTED, AMOUNT, DEFAULT_VARIES, NULL_IS_DEFAULT, TYPE_BOUNDS},
};

/// One node in [`Form::Received`].
pub(super) fn as_received(document: &Document, node: &Node) -> Value {
    Writer { document, form: Form::Received }.node(node).into()
}

pub(super) fn schema(document: &Document, form: Form) -> Value {
    let writer = Writer { document, form };
    let mut root = writer.node(document.root());
    let definitions: Map<_, _> = (1..document.definitions.len())
        .map(|index| (writer.name(index), writer.node(document.definition(index)).into()))
        .collect();
    root.put("$defs", (!definitions.is_empty()).then_some(definitions));
    root.into()
}

#[derive(Default)]
struct Keywords(Map<String, Value>);

impl Keywords {
    fn set(&mut self, keyword: &str, value: impl Into<Value>) {
        self.0.insert(keyword.into(), value.into());
    }

    fn put(&mut self, keyword: &str, value: Option<impl Into<Value>>) {
        self.0.extend(value.map(|value| (keyword.into(), value.into())));
    }

    fn length(&mut self, [min, max]: [&str; 2], length: Length) {
        self.put(min, (length.min > 0).then_some(length.min));
        self.put(max, length.max);
    }
}

impl From<Keywords> for Value {
    fn from(keywords: Keywords) -> Self {
        keywords.0.into()
    }
}

struct Writer<'d> {
    document: &'d Document,
    form: Form,
}

impl Writer<'_> {
    fn name(&self, index: usize) -> String {
        let definition = self.document.definitions.get(index).filter(|_| self.form != Form::WithoutProse);
        definition.map_or_else(|| index.to_string(), |definition| definition.name.clone())
    }

    fn node(&self, node: &Node) -> Keywords {
        let mut out = Keywords::default();
        out.put("type", type_name(&node.shape, self.form));
        if self.form != Form::WithoutProse && !node.prose.is_empty() {
            let mut paragraphs = node.prose.clone();
            paragraphs.dedup();
            out.set("description", paragraphs.join("\n\n"));
        }
        match &node.shape {
            Shape::Null => {}
            Shape::Boolean(only) => out.put("enum", only.map(|only| vec![only])),
            Shape::Number(number) => self.number(number, &mut out),
            Shape::Text(text) => {
                out.put("enum", self.values(text.values.as_deref()));
                out.put("format", text.format.clone());
                out.length(["minLength", "maxLength"], text.length);
                out.put("pattern", text.pattern.clone());
                out.put(AMOUNT, text.amount.clone().filter(|_| self.form.is_for_checker()));
            }
            Shape::List(list) => {
                out.set("items", self.node(&list.item));
                out.length(["minItems", "maxItems"], list.length);
                out.put("uniqueItems", list.unique.then_some(true));
            }
            Shape::Object(object) => self.object(object, &mut out),
            Shape::Union(_, branches) => {
                // In an imported schema, the JSON text beside each reference stands for the same values.
                let skips_references = self.form == Form::Received && self.document.is_imported();
                let written = branches
                    .iter()
                    .filter(|branch| !(skips_references && matches!(branch.shape, Shape::Ref(_))));
                out.set("anyOf", written.map(|branch| self.node(branch)).collect::<Value>());
            }
            Shape::Map(map) => self.map(map, &mut out),
            Shape::Json(json) if self.form == Form::Received => {
                out.0.extend(json.schema.as_object().cloned().unwrap_or_default());
            }
            Shape::Json(json) => {
                self.mark("json", &mut out);
                out.put("contentMediaType", (self.form == Form::WithDefaults).then_some("application/json"));
                out.put("contentSchema", (self.form == Form::Annotated).then(|| json.schema.clone()));
            }
            Shape::Clear if self.form == Form::Received => out.set("type", "null"),
            Shape::Clear => {
                closed(json!({"clear": {"type": "boolean", "enum": [true]}}), &mut out);
                self.mark("clear", &mut out);
            }
            Shape::Ref(index) => {
                let target =
                    if *index == 0 { "#".to_owned() } else { format!("#/$defs/{}", self.name(*index)) };
                // Providers refuse anything beside a `$ref`.
                if out.0.is_empty() {
                    out.set("$ref", target);
                } else {
                    out.set("anyOf", json!([{"$ref": target}]));
                }
            }
        }
        out
    }

    fn mark(&self, translation: &str, out: &mut Keywords) {
        out.put(ADAPTED, (!matches!(self.form, Form::Plain | Form::WithDefaults)).then_some(translation));
    }

    fn map(&self, map: &MapShape, out: &mut Keywords) {
        let (key, value) = (Value::from(self.node(&map.key)), Value::from(self.node(&map.value)));
        if self.form == Form::Received {
            // An integer key is a string by then.
            out.put(
                "propertyNames",
                (key["type"] != "integer" && key != json!({"type": "string"})).then_some(key),
            );
            out.set("additionalProperties", value);
            out.length(["minProperties", "maxProperties"], map.length);
            return;
        }
        let mut entry = Keywords::default();
        entry.set("type", "object");
        let description = "One entry of a map. No two entries may have the same key.";
        entry.put("description", (self.form != Form::WithoutProse).then_some(description));
        closed(json!({"key": key, "value": value}), &mut entry);
        out.set("items", entry);
        out.length(["minItems", "maxItems"], map.length);
        self.mark("map", out);
    }

    fn values(&self, values: Option<&[Value]>) -> Option<Vec<Value>> {
        let mut values = values?.to_vec();
        if self.form == Form::WithoutProse {
            values.sort_by_cached_key(Value::to_string);
        }
        Some(values)
    }

    fn number(&self, number: &Numeric, out: &mut Keywords) {
        out.put("enum", self.values(number.values.as_deref()));
        out.put(
            "format",
            number.format.clone().filter(|_| !matches!(self.form, Form::Plain | Form::WithDefaults)),
        );
        let mut from_type = Vec::new();
        for (bound, inclusive, exclusive) in
            [(&number.min, "minimum", "exclusiveMinimum"), (&number.max, "maximum", "exclusiveMaximum")]
        {
            let Some(bound) =
                bound.as_ref().filter(|bound| !(bound.from_type && self.form == Form::Received))
            else {
                continue;
            };
            let keyword = if bound.exclusive { exclusive } else { inclusive };
            out.set(keyword, bound.value.clone());
            from_type.extend(bound.from_type.then_some(keyword));
        }
        out.put("multipleOf", number.multiple_of.clone());
        out.put(AMOUNT, number.amount.clone().filter(|_| self.form.is_for_checker()));
        out.put(TYPE_BOUNDS, (self.form.is_for_checker() && !from_type.is_empty()).then_some(from_type));
    }

    fn object(&self, object: &Object, out: &mut Keywords) {
        let properties = object.properties.iter().map(|property| {
            let mut schema = self.node(&property.node);
            // Only the decoder needs to know of a hidden `null`: to the model it is one like any other.
            if !matches!(self.form, Form::Plain | Form::Received)
                && (property.is_omissible || (property.facts.hides_null && self.form.is_for_checker()))
            {
                schema.set(NULL_IS_DEFAULT, true);
                match (self.form, property.facts.default_varies) {
                    (Form::WithDefaults, true) => schema.set(DEFAULT_VARIES, true),
                    (Form::WithoutProse, true) => schema.set("default", Value::Null),
                    _ => schema.put("default", property.default.clone()),
                }
            }
            (property.name.clone(), schema.into())
        });
        out.set("properties", properties.collect::<Map<_, _>>());
        let required = object.properties.iter().filter(|property| match self.form {
            Form::Received => !property.is_omissible,
            Form::Lenient => !property.facts.null_erases,
            _ => true,
        });
        out.set("required", required.map(|property| property.name.as_str()).collect::<Value>());
        out.set("additionalProperties", false);
    }
}

fn closed(properties: Value, out: &mut Keywords) {
    let names: Value = properties.as_object().into_iter().flat_map(Map::keys).cloned().collect();
    out.set("properties", properties);
    out.set("required", names);
    out.set("additionalProperties", false);
}

fn type_name(shape: &Shape, form: Form) -> Option<&'static str> {
    Some(match shape {
        Shape::Null => "null",
        Shape::Boolean(_) => "boolean",
        Shape::Number(number) if number.integer => "integer",
        Shape::Number(_) => "number",
        Shape::Json(_) if form == Form::Received => return None,
        Shape::Map(_) if form == Form::Received => "object",
        Shape::Text(_) | Shape::Json(_) => "string",
        Shape::List(_) | Shape::Map(_) => "array",
        Shape::Object(_) | Shape::Clear => "object",
        Shape::Union(..) | Shape::Ref(_) => return None,
    })
}
