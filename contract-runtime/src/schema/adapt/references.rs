//! Finds what each `$ref` of someone else's schema leads to, and gives every target a plain name under `$defs`.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    ptr,
};

use serde_json::{Map, Value};

use crate::schema::visit::{children, pointer};

/// A schema that is still to be copied under `$defs`.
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
}

impl<'s> References<'s> {
    pub(super) fn new(root: &'s Value) -> Self {
        let (mut identified, mut schemas) = (HashMap::new(), vec![root]);
        while let Some(schema) = schemas.pop() {
            let anchors =
                ["$anchor", "$dynamicAnchor"].iter().filter_map(|keyword| schema.get(keyword)?.as_str());
            let id = schema.as_object().and_then(id).map(str::to_owned);
            for name in anchors.map(|anchor| format!("#{anchor}")).chain(id) {
                identified.entry(name).or_insert(schema);
            }
            schemas.extend(children(schema).into_iter().map(|(_, child)| child));
        }
        Self { root, identified, names: HashMap::new(), taken: HashSet::new(), pending: VecDeque::new() }
    }

    /// What `#` means inside a schema, if that has an address of its own.
    pub(super) fn base_of(&self, keywords: &Map<String, Value>) -> Option<&'s Value> {
        self.identified.get(id(keywords).filter(|id| !id.starts_with('#'))?).copied()
    }

    /// The reference in its new spelling, or `None` if its target is not in this document.
    pub(super) fn respell(&mut self, reference: &str, base: &'s Value, path: &str) -> Option<String> {
        let (schema, base) = self.resolve(reference, base)?;
        if !self.names.contains_key(&ptr::from_ref(schema)) {
            let name = self.unused_name(reference);
            self.names.insert(schema, name.clone());
            self.pending.push_back(Target { name, schema, base, path: path.to_owned() });
        }
        Some(format!("#/$defs/{}", self.names.get(&ptr::from_ref(schema))?))
    }

    fn resolve(&self, reference: &str, base: &'s Value) -> Option<(&'s Value, &'s Value)> {
        let (address, fragment) = reference.split_at(reference.find('#').unwrap_or(reference.len()));
        let base = if address.is_empty() { base } else { self.identified.get(address)? };
        if let Some(anchored) = self.identified.get(fragment) {
            return Some((anchored, base));
        }
        let pointer = if fragment.is_empty() { String::new() } else { pointer(fragment)? };
        // Generators that paste one schema into another leave its pointers as they were.
        [base, self.root].into_iter().find_map(|base| Some((base.pointer(&pointer)?, base)))
    }

    fn unused_name(&mut self, reference: &str) -> String {
        let last = reference.rsplit(['/', '#']).next().filter(|last| !last.is_empty()).unwrap_or("Root");
        let mut name: String =
            last.chars().take(48).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        while !self.taken.insert(name.clone()) {
            name = format!("{name}_{}", self.taken.len());
        }
        name
    }
}

/// Draft 4 calls it `id`.
fn id(keywords: &Map<String, Value>) -> Option<&str> {
    Some(keywords.get("$id").or(keywords.get("id"))?.as_str()?.trim_end_matches('#'))
}
