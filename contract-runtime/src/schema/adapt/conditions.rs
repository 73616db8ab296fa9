//! Loosens each keyword that rests on a rule which cannot be checked.
//!
//! A schema that has lost a rule allows more values. That is harmless until another keyword counts on what it refuses:
//!
//! | Keyword | What would go wrong | It becomes |
//! |---|---|---|
//! | `not`, `if` | The condition would hold for values for which it does not | Nothing |
//! | `oneOf` | A value would fit two branches | `anyOf` |
//! | `maxContains` | Too many items would count | Nothing |
//! | `unevaluatedProperties`, `unevaluatedItems` | What the lost rule evaluated would be left over | Nothing |

use serde_json::{Map, Value, json};

use super::{
    definitions::Search,
    describe::{Describer, append},
};
use crate::schema::{
    keywords::{Role, UNCHECKED},
    problems::Problem,
    visit::children_mut,
};

pub(super) struct Loosener<'a> {
    lost_rules: Search,
    describer: Describer<'a>,
    unchecked: &'a mut Vec<Problem>,
}

impl<'a> Loosener<'a> {
    /// Each keyword that is loosened is added to `unchecked`.
    pub(super) fn new(definitions: &'a Value, unchecked: &'a mut Vec<Problem>) -> Self {
        let lost_rules = Search::new(definitions, |schema| schema.get(UNCHECKED).is_some());
        Self { lost_rules, describer: Describer::new(definitions), unchecked }
    }

    /// Loosens `schema` and all inside it, and says whether it has lost a rule anywhere.
    pub(super) fn loosen(&mut self, schema: &mut Value, path: &str) -> bool {
        let mut has_lost = self.lost_rules.finds_at(schema);
        let mut has_lost_on_this_value = has_lost;
        let mut affected = Vec::new();
        for (place, child) in children_mut(schema) {
            if !self.loosen(child, &place.path(path)) {
                continue;
            }
            has_lost = true;
            let name = place.keyword.name;
            has_lost_on_this_value |=
                place.keyword.role == Role::Applicator && !name.starts_with("unevaluated");
            match name {
                "not" | "if" | "oneOf" => affected.push(name),
                "contains" => affected.push("maxContains"),
                _ => {}
            }
        }
        if has_lost_on_this_value {
            affected.extend(["unevaluatedProperties", "unevaluatedItems"]);
        }
        if let Value::Object(keywords) = schema {
            for name in affected {
                self.loosen_keyword(keywords, name, path);
            }
        }
        has_lost
    }

    fn loosen_keyword(&mut self, keywords: &mut Map<String, Value>, name: &str, path: &str) {
        let Some(mut rule) = keywords.shift_remove(name) else { return };
        let loss = if name == "oneOf" { "is checked as anyOf" } else { "is not checked" };
        let message = format!("{name} {loss}: it rests on a rule that cannot be checked");
        self.unchecked.push(Problem::new(path.into(), message));

        if name == "oneOf" {
            if !keywords.contains_key("anyOf") {
                keywords.insert("anyOf".into(), rule);
            } else if let Value::Array(all) = keywords.entry("allOf").or_insert_with(|| json!([])) {
                all.push(json!({"anyOf": rule}));
            }
            append(keywords, "It must fit only one of the choices.");
            // The fingerprint has the branches already.
            rule = true.into();
        } else {
            append(keywords, &self.describer.describe(&json!({name: rule})).unwrap_or_default());
            if name == "unevaluatedProperties" && rule != false {
                // The object stays open, so that a model can still send other keys.
                keywords.insert(name.into(), true.into());
            }
        }
        keywords.entry(UNCHECKED).or_insert_with(|| json!({}))[name] = rule;
    }
}
