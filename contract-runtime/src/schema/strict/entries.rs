//! A map that strict mode can express.

use std::{
    borrow::{Borrow, Cow},
    collections::{BTreeMap, HashMap},
    fmt,
    hash::{BuildHasher, Hash},
    slice, vec,
};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A map, written as a list of `{key, value}`.
///
/// A strict schema names every key of an object, so it cannot describe a `HashMap`. Take this instead. It keeps the
/// order in which the entries were sent, and a key that is sent twice is refused.
///
/// ```
/// use std::collections::HashMap;
///
/// use contract_runtime::Entries;
///
/// let labels: Entries<String, u32> = serde_json::from_str(r#"[{"key": "size", "value": 3}]"#)?;
/// assert_eq!(labels.get("size"), Some(&3));
///
/// let map: HashMap<String, u32> = labels.into();
/// assert_eq!(map["size"], 3);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Entries<K, V>(Vec<(K, V)>);

impl<K, V> Entries<K, V> {
    /// A map with no entries.
    #[must_use]
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// How many entries it has.
    #[must_use]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it has no entries.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The value for `key`. This searches the list; for many look-ups, convert it into a map.
    #[must_use]
    pub fn get<Q: Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.iter().find(|(known, _)| known.borrow() == key).map(|(_, value)| value)
    }

    /// Each key with its value, in order.
    pub fn iter(&self) -> slice::Iter<'_, (K, V)> {
        self.0.iter()
    }
}

impl<K, V> Default for Entries<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for Entries<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter().map(|(key, value)| (key, value))).finish()
    }
}

impl<K, V> IntoIterator for Entries<K, V> {
    type Item = (K, V);
    type IntoIter = vec::IntoIter<(K, V)>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a, K, V> IntoIterator for &'a Entries<K, V> {
    type Item = &'a (K, V);
    type IntoIter = slice::Iter<'a, (K, V)>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// As in a map, a later value for a key replaces the earlier one. The key keeps its first place.
impl<K: Eq + Hash, V> FromIterator<(K, V)> for Entries<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let mut placed = HashMap::new();
        for (position, (key, value)) in pairs.into_iter().enumerate() {
            placed.entry(key).or_insert((position, None)).1 = Some(value);
        }
        let mut placed: Vec<_> = placed.into_iter().collect();
        placed.sort_unstable_by_key(|(_, (position, _))| *position);
        Self(placed.into_iter().filter_map(|(key, (_, value))| Some((key, value?))).collect())
    }
}

impl<K, V, S> From<HashMap<K, V, S>> for Entries<K, V> {
    fn from(map: HashMap<K, V, S>) -> Self {
        Self(map.into_iter().collect())
    }
}

impl<K, V> From<BTreeMap<K, V>> for Entries<K, V> {
    fn from(map: BTreeMap<K, V>) -> Self {
        Self(map.into_iter().collect())
    }
}

impl<K: Eq + Hash, V, S: BuildHasher + Default> From<Entries<K, V>> for HashMap<K, V, S> {
    fn from(entries: Entries<K, V>) -> Self {
        entries.into_iter().collect()
    }
}

impl<K: Ord, V> From<Entries<K, V>> for BTreeMap<K, V> {
    fn from(entries: Entries<K, V>) -> Self {
        entries.into_iter().collect()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry<K, V> {
    key: K,
    value: V,
}

impl<K: Serialize, V: Serialize> Serialize for Entries<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(|(key, value)| Entry { key, value }))
    }
}

impl<'de, K: Deserialize<'de> + Eq + Hash, V: Deserialize<'de>> Deserialize<'de> for Entries<K, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entries = Vec::<Entry<K, V>>::deserialize(deserializer)?;
        let mut positions = HashMap::with_capacity(entries.len());
        for (second, entry) in entries.iter().enumerate() {
            if let Some(first) = positions.insert(&entry.key, second) {
                let message =
                    format_args!("entries [{first}] and [{second}] have the same key; send each key once");
                return Err(de::Error::custom(message));
            }
        }
        Ok(Self(entries.into_iter().map(|Entry { key, value }| (key, value)).collect()))
    }
}

impl<K: JsonSchema, V: JsonSchema> JsonSchema for Entries<K, V> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("Entries_of_{}_and_{}", K::schema_name(), V::schema_name()).into()
    }

    fn schema_id() -> Cow<'static, str> {
        format!("contract_runtime::Entries<{}, {}>", K::schema_id(), V::schema_id()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "array",
            "items": {
                "type": "object",
                "description": "One entry of a map. No two entries may have the same key.",
                "properties": {"key": generator.subschema_for::<K>(), "value": generator.subschema_for::<V>()},
                "required": ["key", "value"],
                "additionalProperties": false,
            },
        })
    }
}
