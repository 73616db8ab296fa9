//! Writes the tree as JSON Schema.

use serde_json::{Map, Value, json};

use crate::schema::{
    document::node::{Document, Length, Node, Numeric, Object, Shape},
    error::SchemaError,
    keywords::{AMOUNT, NULL_IS_DEFAULT, TYPE_BOUNDS},
};

/// `serde_json` reads 128 levels, and a schema must fit inside a request or a lock file.
const MAX_JSON_DEPTH: usize = 120;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Annotated,
    Plain,
    /// The plain form, and what `null` stands for.
    WithDefaults,
    /// All that changes meaning and nothing else: no descriptions or type names, and enums in sorted order.
    WithoutProse,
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

pub(super) fn refuse_too_deep(schema: &Value) -> Result<(), SchemaError> {
    fn depth(value: &Value) -> usize {
        match value {
            Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
            Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
            _ => 0,
        }
    }
    if depth(schema) > MAX_JSON_DEPTH {
        return Err(SchemaError::new("", "the schema nests too deeply; make it flatter"));
    }
    Ok(())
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
        out.put("type", type_name(&node.shape));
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
                out.put(AMOUNT, text.amount.clone().filter(|_| self.form == Form::Annotated));
            }
            Shape::List(list) => {
                out.set("items", self.node(&list.item));
                out.length(["minItems", "maxItems"], list.length);
                out.put("uniqueItems", list.unique.then_some(true));
            }
            Shape::Object(object) => self.object(object, &mut out),
            Shape::Union(_, branches) => {
                out.set("anyOf", branches.iter().map(|branch| self.node(branch)).collect::<Value>());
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
            number.format.clone().filter(|_| matches!(self.form, Form::Annotated | Form::WithoutProse)),
        );
        let mut from_type = Vec::new();
        for (bound, inclusive, exclusive) in
            [(&number.min, "minimum", "exclusiveMinimum"), (&number.max, "maximum", "exclusiveMaximum")]
        {
            let Some(bound) = bound else { continue };
            let keyword = if bound.exclusive { exclusive } else { inclusive };
            out.set(keyword, bound.value.clone());
            from_type.extend(bound.from_type.then_some(keyword));
        }
        out.put("multipleOf", number.multiple_of.clone());
        out.put(AMOUNT, number.amount.clone().filter(|_| self.form == Form::Annotated));
        out.put(TYPE_BOUNDS, (self.form == Form::Annotated && !from_type.is_empty()).then_some(from_type));
    }

    fn object(&self, object: &Object, out: &mut Keywords) {
        let properties = object.properties.iter().map(|property| {
            let mut schema = self.node(&property.node);
            // Only the decoder needs to know of a hidden `null`: to the model it is one like any other.
            if (property.optional && self.form != Form::Plain)
                || (property.facts.hides_null && self.form == Form::Annotated)
            {
                schema.set(NULL_IS_DEFAULT, true);
                schema.put("default", property.default.clone());
            }
            (property.name.clone(), schema.into())
        });
        out.set("properties", properties.collect::<Map<_, _>>());
        out.set(
            "required",
            object.properties.iter().map(|property| property.name.as_str()).collect::<Value>(),
        );
        out.set("additionalProperties", false);
    }
}

fn type_name(shape: &Shape) -> Option<&'static str> {
    Some(match shape {
        Shape::Null => "null",
        Shape::Boolean(_) => "boolean",
        Shape::Number(number) if number.integer => "integer",
        Shape::Number(_) => "number",
        Shape::Text(_) => "string",
        Shape::List(_) => "array",
        Shape::Object(_) => "object",
        Shape::Union(..) | Shape::Ref(_) => return None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::schema::strict::StrictSchema;

    /// Stored approvals are bound to these bytes.
    #[test]
    fn the_form_without_prose_never_changes() {
        let schema = StrictSchema::from_json(json!({
            "description": "Dropped.",
            "properties": {
                "description": {"enum": ["b", "a"], "default": "b"},
                "count": {"type": "integer", "format": "uint8", "minimum": 1},
                "tree": {"$ref": "#/$defs/Tree", "description": "Dropped."},
            },
            "required": ["count", "tree"],
            "$defs": {"Tree": {"type": "array", "items": {"$ref": "#/$defs/Tree"}, "maxItems": 2}},
        }));
        let expected = concat!(
            r#"{"type":"object","properties":{"description":{"anyOf":[{"type":"string","enum":["a","b"]},"#,
            r#"{"type":"null"}],"x-null-is-default":true,"default":"b"},"#,
            r#""count":{"type":"integer","format":"uint8","minimum":1,"maximum":255},"#,
            r##""tree":{"$ref":"#/$defs/1"}},"required":["description","count","tree"],"##,
            r#""additionalProperties":false,"#,
            r##""$defs":{"1":{"type":"array","items":{"$ref":"#/$defs/1"},"maxItems":2}}}"##,
        );
        assert_eq!(schema.unwrap().without_prose().to_string(), expected);
    }
}
