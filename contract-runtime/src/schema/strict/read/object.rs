//! Reads objects, joining the fields of every part, and refuses maps.

use std::{
    collections::{BTreeMap, HashSet, btree_map::Entry},
    ptr,
};

use serde_json::Value;

use super::{
    part::{Part, each},
    reader::{Read, Reader, refuse},
    scalar,
};
use crate::schema::{
    document::{
        facts::Facts,
        node::{Node, Object, Origin, Property, Shape},
    },
    error::SchemaError,
    keywords::DEFAULT_VARIES,
    probe::{REPEATED, no_place_for_tag},
    strict::serialized::{REPEATED_NAME, SKIPPED},
    visit::join,
};

impl<'s> Reader<'s> {
    pub(super) fn object(&mut self, parts: &[Part<'s>], path: &str) -> Read<Object> {
        if !self.adapts {
            self.refuse_open(parts, path)?;
        }

        let mut order = Vec::new();
        let mut declared: BTreeMap<&str, Vec<&'s Value>> = BTreeMap::new();
        for (name, schema) in each(parts, "properties").filter_map(Value::as_object).flatten() {
            let schemas = declared.entry(name).or_default();
            if schemas.is_empty() {
                order.push(name.as_str());
            }
            schemas.push(schema);
        }
        for (name, schemas) in self.implied_properties(parts, path)? {
            if let Entry::Vacant(entry) = declared.entry(name) {
                order.push(name);
                entry.insert(schemas);
            }
        }
        let mut required = HashSet::new();
        for name in parts.iter().flat_map(|part| part.list("required")).filter_map(Value::as_str) {
            if !declared.contains_key(name) {
                return refuse(&join(path, name), "it is required but has no schema; add it to `properties`");
            }
            if !required.insert(name) && self.origin == Origin::Rust {
                return refuse(&join(path, name), REPEATED);
            }
        }

        // A closed part forbids the properties of the other parts. In a Rust type it does not, since serde does not
        // hold a flattened type to its own `deny_unknown_fields`.
        let mut closed = Vec::new();
        for part in parts {
            if self.origin == Origin::RunTime && part.get("additionalProperties") == Some(&Value::Bool(false))
            {
                closed.push(part.get("properties").unwrap_or(&Value::Null));
            }
        }
        let mut properties = Vec::new();
        for name in order {
            let (path, schemas) = (join(path, name), declared.remove(name).unwrap_or_default());
            let facts = match (self.origin, schemas.as_slice()) {
                (Origin::RunTime, _) | (_, []) => Facts::default(),
                (Origin::Rust, [only]) if only.get(REPEATED_NAME).is_none() => facts(only),
                (Origin::Rust, _) => return refuse(&path, REPEATED),
            };
            self.spend(closed.len(), &path)?;
            let allowed = closed.iter().all(|known| known.get(name).is_some());
            self.property = schemas.first().copied();
            let node = if allowed { self.all_of(&schemas, &path)? } else { self.empty(&path) };
            let is_omissible = !required.contains(name);
            let node = match node {
                Some(node) => node,
                // No value fits the property, so it must be left out. If it cannot be, no value fits the object.
                None if is_omissible => continue,
                None => return Ok(None),
            };
            let default = schemas.iter().find_map(|schema| schema.get("default"));
            let default = if is_omissible { default.cloned() } else { None };
            let mut property = Property { name: name.to_owned(), node, is_omissible, default, facts };
            self.complete_rust_property(&mut property, &schemas, &path)?;
            properties.push(property);
        }
        let denies_unknown = each(parts, "additionalProperties").next().is_some();
        Ok(Some(Object { properties, denies_unknown }))
    }

    fn refuse_open(&self, parts: &[Part<'s>], path: &str) -> Result<(), SchemaError> {
        let mut others =
            each(parts, "additionalProperties").chain(each(parts, "unevaluatedProperties")).peekable();
        let silent = others.peek().is_none() && each(parts, "properties").next().is_none();
        let open = others.any(|schema| schema != false)
            || each(parts, "patternProperties").chain(each(parts, "propertyNames")).next().is_some();
        match self.origin {
            Origin::Rust if open => refuse(
                path,
                "strict mode cannot express a map, since every key must be known; use `Entries<K, V>` in a named \
                 field, or a struct",
            ),
            // A bare `{"type": "object"}` is a tool without parameters at the root, and a free-form map below it.
            Origin::RunTime if open || (silent && !path.is_empty()) => refuse(
                path,
                "strict mode cannot express an open object or a map; list its `properties` and allow no others, \
                 or use a list of {key, value}",
            ),
            _ => Ok(()),
        }
    }

    /// serde reads a unit variant in a flattened enum as `"Name": null`, but schemars leaves some as strings.
    pub(super) fn flattened_unit_variants(
        &mut self,
        parts: &[Part<'s>],
        path: &str,
    ) -> Read<Vec<Option<Node>>> {
        let is = |part: &Part<'_>, kind: &str| part.get("type").is_some_and(|name| name == kind);
        if self.origin != Origin::Rust || !parts.iter().any(|part| is(part, "object")) {
            return Ok(None);
        }
        let (strings, rest): (Vec<_>, Vec<_>) = parts.iter().cloned().partition(|part| is(part, "string"));
        let Some(names) = scalar::values(&strings, path)? else { return Ok(None) };
        let base = self.object(&rest, path)?;
        let mut taken = base.iter().flat_map(|base| &base.properties).map(|property| &property.name);
        if let Some(name) = taken.find(|name| names.iter().any(|variant| variant == *name)) {
            return refuse(&join(path, name), REPEATED);
        }
        let variants = names.iter().filter_map(Value::as_str).map(|name| {
            let mut object = base.clone()?;
            object.properties.push(Property::required(name, Shape::Null.into()));
            Some(Shape::Object(object).into())
        });
        Ok(Some(variants.collect()))
    }

    /// Refuses a tag among parts that describe no object. schemars puts it into whatever its variant holds.
    pub(super) fn refuse_misplaced_tag(&self, parts: &[Part<'s>], path: &str) -> Result<(), SchemaError> {
        if self.origin != Origin::Rust {
            return Ok(());
        }
        let properties = each(parts, "properties").filter_map(Value::as_object).flatten();
        let Some(variant) = properties.filter_map(|(_, schema)| tag(schema)).last() else { return Ok(()) };
        // `null` is the other half of an `Option` of a struct.
        let is_other_type =
            |name: &Value| name.as_str().is_some_and(|name| name != "object" && name != "null");
        let leftovers = ["format", "pattern", "minLength", "items", "prefixItems"];
        let is_misplaced = each(parts, "type").any(is_other_type)
            || leftovers.iter().any(|keyword| each(parts, keyword).next().is_some());
        if is_misplaced { refuse(path, no_place_for_tag(variant)) } else { Ok(()) }
    }
}

fn facts(schema: &Value) -> Facts {
    Facts {
        declaration: ptr::from_ref(schema).addr(),
        is_tag: tag(schema).is_some(),
        is_skipped: schema.get(SKIPPED).is_some(),
        default_varies: schema[DEFAULT_VARIES] == true,
        ..Facts::default()
    }
}

/// The variant that a tag names. schemars uses `const` only for a tag: an enum of one variant has `enum` or `oneOf`.
fn tag(schema: &Value) -> Option<&Value> {
    schema.get("const").filter(|variant| variant.is_string())
}
