//! The keywords that apply other schemas to the same value.

use serde_json::Value;

use super::{
    compiler::{Compiler, Purpose},
    containers::with_properties,
    keywords::{Keywords, NESTED_ID, malformed, strings},
    paths::Path,
};
use crate::schema::{
    keywords::ADAPTED,
    node::{Kinds, Node, NodeId, Step, Translation, Union},
    text::path::visible,
    visit::{pointer, split_address},
};

impl<'s> Compiler<'s> {
    pub(super) fn steps(&mut self, keywords: Keywords<'s>, path: Path) -> Result<Vec<Step>, String> {
        let mut steps = Vec::new();
        if let Some(reference) = keywords.read("$ref", "a string", Value::as_str)? {
            let target = self.resolve(reference)?;
            steps.push(Step::All(self.subschema(target, path)));
        }
        steps.extend(self.list(keywords, "allOf", path)?.into_iter().map(Step::All));
        for (keyword, exactly_one) in [("anyOf", false), ("oneOf", true)] {
            let branches = self.list(keywords, keyword, path)?;
            if !branches.is_empty() {
                steps.push(Step::Union(Box::new(Union {
                    exactly_one,
                    branches,
                    by_kind: Default::default(),
                })));
            }
        }
        steps.extend(self.optional(keywords, "not", path).map(Step::Not));
        if let Some(condition) = self.optional(keywords, "if", path) {
            let then = self.optional(keywords, "then", path).unwrap_or(NodeId::ANYTHING);
            let otherwise = self.optional(keywords, "else", path).unwrap_or(NodeId::ANYTHING);
            steps.push(Step::If { condition, then, otherwise });
        }
        for (key, schema) in keywords.entries("dependentSchemas")? {
            steps.push(Step::Dependent { key: key.as_str().into(), then: self.subschema(schema, path) });
        }
        for (key, names) in keywords.entries("dependentRequired")? {
            let names = strings(names).ok_or_else(|| malformed("dependentRequired", "lists of strings"))?;
            let object = with_properties(&[], &names);
            let node = Node { kinds: Kinds::ALL, has_own_rules: true, object, ..Node::default() };
            steps.push(Step::Dependent { key: key.as_str().into(), then: self.add(node, path) });
        }
        match keywords.get(ADAPTED).and_then(Value::as_str).filter(|_| self.purpose == Purpose::Arguments) {
            Some("map") => steps.push(Step::Translate(Translation::Map)),
            Some("json") => steps.push(Step::Translate(Translation::Json)),
            Some("clear") => steps.push(Step::Translate(Translation::Clear)),
            _ => {}
        }
        // These come last, since they rest on what the other steps have evaluated.
        steps.extend(self.optional(keywords, "unevaluatedProperties", path).map(Step::UnevaluatedProperties));
        steps.extend(self.optional(keywords, "unevaluatedItems", path).map(Step::UnevaluatedItems));
        Ok(steps)
    }

    fn resolve(&self, reference: &str) -> Result<&'s Value, String> {
        let refused = |why: &str| format!("the `$ref` to `{}` {why}", visible(reference, 200, &[]));
        let own_address = self.document.get("$id").and_then(Value::as_str).unwrap_or_default();
        let (address, fragment) = split_address(reference);
        let is_local = address.is_empty() || address == own_address;
        let pointer = match pointer(fragment) {
            Some(pointer) if is_local && (pointer.is_empty() || pointer.starts_with('/')) => pointer,
            _ => {
                return Err(refused(
                    "is not supported; only a pointer into the same schema is, such as `#/$defs/Name`",
                ));
            }
        };

        // One segment at a time, since an `$id` on the way would change what the target's own references mean.
        let mut target = self.document;
        for segment in pointer.split('/').skip(1) {
            target = target.pointer(&format!("/{segment}")).ok_or_else(|| refused("points at nothing"))?;
            if target.get("$id").is_some_and(Value::is_string) {
                return Err(NESTED_ID.into());
            }
        }
        Ok(target)
    }
}
