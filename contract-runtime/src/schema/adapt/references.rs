//! Finds what each `$ref` of someone else's schema leads to, and gives every target a plain name under `$defs`.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    ptr,
};

use serde_json::{Map, Value};

use crate::schema::visit::{children, pointer, split_address, unused_name};

/// A schema that a reference leads to, and that is copied under `$defs`.
pub(super) struct Target<'s> {
    pub(super) name: String,
    pub(super) schema: &'s Value,
    /// What `#` means inside it.
    pub(super) base: &'s Value,
    /// The field by which it was first reached.
    pub(super) path: String,
}

pub(super) struct References<'s> {
    root: &'s Value,
    /// By `$id`, or by `#` and an anchor.
    identified: HashMap<String, &'s Value>,
    names: HashMap<*const Value, String>,
    taken: HashSet<String>,
    pub(super) pending: VecDeque<Target<'s>>,
    /// Two schemas have the same dynamic anchor, so where a `$dynamicRef` leads depends on how it was reached.
    pub(super) has_rival_anchors: bool,
}

impl<'s> References<'s> {
    pub(super) fn new(root: &'s Value) -> Self {
        let (mut identified, mut schemas) = (HashMap::new(), vec![root]);
        let (mut dynamic_anchors, mut has_rival_anchors) = (HashSet::new(), false);
        while let Some(schema) = schemas.pop() {
            for keyword in ["$anchor", "$dynamicAnchor"] {
                if let Some(anchor) = schema[keyword].as_str() {
                    identified.entry(format!("#{anchor}")).or_insert(schema);
                }
            }
            if let Some(id) = schema.as_object().and_then(id) {
                identified.entry(id.to_owned()).or_insert(schema);
            }
            if let Some(anchor) = schema.get("$dynamicAnchor").or(schema.get("$recursiveAnchor")) {
                has_rival_anchors |= !dynamic_anchors.insert(anchor.to_string());
            }
            schemas.extend(children(schema).into_iter().map(|(_, child)| child));
        }
        let (names, taken, pending) = Default::default();
        Self { root, identified, names, taken, pending, has_rival_anchors }
    }

    /// What `#` means inside a schema, if that has an address of its own.
    pub(super) fn base_of(&self, keywords: &Map<String, Value>) -> Option<&'s Value> {
        self.identified.get(id(keywords).filter(|id| !id.starts_with('#'))?).copied()
    }

    /// The reference in its new spelling, or `None` if its target is not in this document.
    pub(super) fn respell(&mut self, reference: &str, base: &'s Value, path: &str) -> Option<String> {
        let (schema, base) = self.resolve(reference, base)?;
        if !self.names.contains_key(&ptr::from_ref(schema)) {
            let name = self.new_name(reference);
            self.names.insert(schema, name.clone());
            self.pending.push_back(Target { name, schema, base, path: path.to_owned() });
        }
        Some(format!("#/$defs/{}", self.names.get(&ptr::from_ref(schema))?))
    }

    fn resolve(&self, reference: &str, base: &'s Value) -> Option<(&'s Value, &'s Value)> {
        let (address, fragment) = split_address(reference);
        let base = if address.is_empty() { base } else { self.identified.get(address)? };
        if let Some(anchored) = self.identified.get(fragment) {
            return Some((anchored, base));
        }
        let pointer = pointer(fragment)?;
        // Generators that paste one schema into another leave its pointers as they were.
        [base, self.root].into_iter().find_map(|base| Some((base.pointer(&pointer)?, base)))
    }

    /// A name that no other definition has, after the end of `reference`.
    pub(super) fn new_name(&mut self, reference: &str) -> String {
        let last = reference.rsplit(['/', '#']).next().filter(|last| !last.is_empty()).unwrap_or("Root");
        let name = unused_name(last, self.taken.len(), &|name| self.taken.contains(name));
        self.taken.insert(name.clone());
        name
    }
}

/// Draft 4 calls it `id`.
fn id(keywords: &Map<String, Value>) -> Option<&str> {
    Some(keywords.get("$id").or(keywords.get("id"))?.as_str()?.trim_end_matches('#'))
}
