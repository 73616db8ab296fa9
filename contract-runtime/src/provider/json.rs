//! JSON that is read one level at a time, so that what lies below keeps its exact text.

use std::{collections::BTreeMap, fmt};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

use super::error::ModelError;

/// JSON text that is known to be one well-formed value.
pub(super) type Raw = Box<RawValue>;

pub(super) fn raw(value: &(impl Serialize + ?Sized)) -> Raw {
    // Only maps whose keys are not strings fail to serialize, and this module has none.
    serde_json::value::to_raw_value(value).unwrap_or_default()
}

pub(super) fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, ModelError> {
    serde_json::from_str(json).map_err(ModelError::malformed)
}

/// The text of a call's arguments, whether they came as a string or as an object.
pub(super) fn argument_text(arguments: Option<&RawValue>) -> String {
    match arguments.map(RawValue::get) {
        None | Some("null") => String::new(),
        Some(json) if json.starts_with('"') => parse(json).unwrap_or_else(|_| json.into()),
        Some(json) => json.into(),
    }
}

/// `text` itself, if it is exactly one JSON object.
pub(super) fn as_object(text: &str) -> Option<&RawValue> {
    serde_json::from_str::<&RawValue>(text).ok().filter(|value| value.get().starts_with('{'))
}

pub(super) fn is_blank(text: &str) -> bool {
    text.trim_ascii().is_empty()
}

/// An object whose values are unparsed. A `null` counts as absent, and of two equal keys the last counts.
#[derive(Debug, Clone, Default)]
pub(super) struct Object(Vec<(String, Raw)>);

impl Object {
    pub(super) fn new() -> Self {
        Self::default()
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(key, _)| key.as_str())
    }

    pub(super) fn get(&self, key: &str) -> Option<&RawValue> {
        let (_, value) = self.0.iter().rfind(|(name, _)| name == key)?;
        (value.get() != "null").then_some(value)
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// A field that the reply's meaning depends on: absent is the default, and a wrong type is an error.
    pub(super) fn read<'a, T: Deserialize<'a> + Default>(&'a self, key: &str) -> Result<T, ModelError> {
        let Some(value) = self.get(key) else { return Ok(T::default()) };
        serde_json::from_str(value.get()).map_err(|error| ModelError::malformed(format!("`{key}`: {error}")))
    }

    /// A string, or "" for anything else.
    pub(super) fn label(&self, key: &str) -> String {
        self.read(key).unwrap_or_default()
    }

    /// An object, or an empty one for anything else.
    pub(super) fn child(&self, key: &str) -> Self {
        self.read(key).unwrap_or_default()
    }

    /// A whole number, or 0 for anything else.
    pub(super) fn count(&self, key: &str) -> u64 {
        self.read(key).unwrap_or_default()
    }

    pub(super) fn list(&self, key: &str) -> Result<Vec<Self>, ModelError> {
        self.read(key)
    }

    /// The objects in a list, or none for anything else.
    pub(super) fn children(&self, key: &str) -> Vec<Self> {
        self.list(key).unwrap_or_default()
    }

    pub(super) fn set(&mut self, key: &str, value: &(impl Serialize + ?Sized)) {
        match self.0.iter_mut().rfind(|(name, _)| name == key) {
            Some((_, old)) => *old = raw(value),
            None => self.0.push((key.into(), raw(value))),
        }
    }

    pub(super) fn remove(&mut self, key: &str) {
        self.0.retain(|(name, _)| name != key);
    }

    pub(super) fn with(mut self, key: &str, value: &(impl Serialize + ?Sized)) -> Self {
        self.set(key, value);
        self
    }

    /// Sets a field that a stream repeats. An absent or empty value overwrites nothing.
    pub(super) fn refresh(&mut self, key: &str, value: Option<&RawValue>) {
        if let Some(value) = value.filter(|value| value.get() != r#""""#)
            && self.get(key).is_none_or(|old| old.get() != value.get())
        {
            self.set(key, value);
        }
    }

    /// Sets a string, unless it is empty.
    pub(super) fn set_text(&mut self, key: &str, text: &str) {
        if !text.is_empty() {
            self.set(key, text);
        }
    }

    /// Sets a list, unless it is empty.
    pub(super) fn set_list(&mut self, key: &str, items: &[impl Serialize]) {
        if !items.is_empty() {
            self.set(key, items);
        }
    }

    /// Sets streamed argument text: as the object that it spells, or else as a string, for the checker to refuse.
    pub(super) fn set_arguments(&mut self, key: &str, text: &str) {
        match as_object(text) {
            Some(object) => self.set(key, object),
            None if is_blank(text) => {}
            None => self.set(key, text),
        }
    }

    /// Lets the fields of `newer` replace its own, in one pass.
    pub(super) fn update(&mut self, newer: BTreeMap<String, Raw>) {
        self.0.retain(|(key, _)| !newer.contains_key(key));
        self.0.extend(newer);
    }

    /// Its fields that are not `null`.
    pub(super) fn present(self) -> impl Iterator<Item = (String, Raw)> {
        self.0.into_iter().filter(|(_, value)| value.get() != "null")
    }
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Fields;

        impl<'de> Visitor<'de> for Fields {
            type Value = Object;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a JSON object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Object, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Object)
            }
        }

        deserializer.deserialize_map(Fields)
    }
}

impl FromIterator<(String, Raw)> for Object {
    fn from_iter<I: IntoIterator<Item = (String, Raw)>>(fields: I) -> Self {
        Self(fields.into_iter().collect())
    }
}
