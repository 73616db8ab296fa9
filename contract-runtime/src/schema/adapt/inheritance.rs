//! Unties `OpenAPI`'s inheritance, in which a parent is `oneOf` its children and each child is `allOf` its parent.
//!
//! Read as JSON Schema, that is a circle which no check gets out of. It is meant as a choice of children that share the
//! parent's other rules. So:
//!
//! 1. The children's references to the parent are led to a new definition, its base.
//! 2. The base takes the parent's rules, and the parent keeps only the choice.
//! 3. Each branch requires the tag by which the `discriminator` names it, or one value could fit several.

use std::{
    collections::{HashMap, HashSet},
    mem,
};

use serde_json::{Map, Value, json};

use super::{
    definitions::{reference_to, referred_name},
    references::{References, Target},
};
use crate::schema::keywords::{Keyword, UNCHECKED, one_or_many};

/// How many schemas are searched for a parent in all, and how far up. A circle that is not found is refused later.
const BUDGET: usize = 1_000_000;
const MAX_GENERATIONS: usize = 8;

struct Family<'t> {
    parent: &'t Target<'t>,
    /// `oneOf` or `anyOf`.
    choice: &'static str,
    base: String,
    /// For each branch, whether it inherits from the parent.
    heirs: Vec<bool>,
}

/// `definitions` holds the copies of `targets`.
pub(super) fn untie(definitions: &mut Value, targets: &[Target<'_>], references: &mut References<'_>) {
    let (mut families, mut budget) = (Vec::new(), BUDGET);
    for parent in targets {
        for choice in ["oneOf", "anyOf"] {
            let Some(branches) = definitions[&parent.name].get(choice).and_then(Value::as_array) else {
                continue;
            };
            let children: Vec<_> =
                branches.iter().map(|branch| referred_name(branch).map(str::to_owned)).collect();
            let base = references.new_name(&format!("{}Base", parent.name));
            let mut heirs = Vec::new();
            for child in children {
                heirs.push(redirect(definitions, child, &parent.name, &base, &mut budget));
            }
            if heirs.contains(&true) {
                families.push(Family { parent, choice, base, heirs });
                break;
            }
        }
    }
    // A child can be a parent too, so no rules move before all references have been found.
    for family in &families {
        split(definitions, family);
    }
}

/// Leads to `base` each reference to `parent` among the ancestors of `child`, and says whether there is one.
fn redirect(
    definitions: &mut Value,
    child: Option<String>,
    parent: &str,
    base: &str,
    budget: &mut usize,
) -> bool {
    let (mut is_heir, mut generation) = (false, Vec::from_iter(child));
    for _ in 0..MAX_GENERATIONS {
        for name in mem::take(&mut generation) {
            let mut pending = Vec::from_iter(definitions.get_mut(&name));
            while let Some(schema) = pending.pop() {
                if *budget == 0 {
                    return is_heir;
                }
                *budget -= 1;
                match referred_name(schema) {
                    Some(ancestor) if ancestor == parent || ancestor == base => {
                        schema["$ref"] = reference_to(base);
                        is_heir = true;
                    }
                    ancestor => generation.extend(ancestor.map(str::to_owned)),
                }
                pending.extend(schema.get_mut("allOf").and_then(Value::as_array_mut).into_iter().flatten());
            }
        }
    }
    is_heir
}

fn split(definitions: &mut Value, family: &Family<'_>) {
    let Family { parent, choice, base, heirs } = family;
    let tag = parent.schema["discriminator"]["propertyName"].as_str();
    let mut mapped = mapped_tags(&parent.schema["discriminator"]);
    let allowed = &parent.schema["properties"][tag.unwrap_or_default()]["enum"];
    let allowed: HashSet<_> = one_or_many(allowed).iter().filter_map(Value::as_str).collect();
    let listed = one_or_many(&definitions[&parent.name][choice]);

    // A child that is listed many times is looked at once, to keep the work linear.
    let (mut branches, mut seen) = (Vec::new(), HashSet::new());
    for (index, (branch, &is_heir)) in listed.iter().zip(heirs).enumerate() {
        let mut all = vec![branch.clone()];
        if !is_heir {
            all.push(json!({"$ref": reference_to(base)}));
        }
        if let Some(tag) = tag
            && let Some(child) = referred_name(branch)
            && seen.insert(child)
            && needs_tag(&definitions[child], tag)
            && let Some(written) = parent.schema[choice][index]["$ref"].as_str()
        {
            // A child that is not in the mapping goes by its own name, unless the parent allows no such tag.
            let name = last_segment(written);
            let values = mapped.remove(name).unwrap_or_else(|| vec![name]);
            if allowed.is_empty() || values.iter().any(|value| allowed.contains(value)) {
                all.push(json!({"properties": {tag: {"enum": values}}, "required": [tag]}));
            }
        }
        branches.push(json!({"allOf": all}));
    }

    let Value::Object(keywords) = definitions[&parent.name].take() else { return };
    let (mut rules, mut notes) = (Map::new(), Map::new());
    for (name, value) in keywords {
        if name == *choice {
            notes.insert(name, mem::take(&mut branches).into());
        } else if name == UNCHECKED || Keyword::named(&name).is_some_and(Keyword::constrains) {
            rules.insert(name, value);
        } else {
            notes.insert(name, value);
        }
    }
    definitions[&parent.name] = notes.into();
    definitions[base] = rules.into();
}

/// The tags of each child, by its name. Converters move definitions and leave the mapping, so its paths are not used.
fn mapped_tags(discriminator: &Value) -> HashMap<&str, Vec<&str>> {
    let mut tags = HashMap::<_, Vec<_>>::new();
    for (tag, child) in discriminator["mapping"].as_object().into_iter().flatten() {
        tags.entry(last_segment(child.as_str().unwrap_or_default())).or_default().push(tag.as_str());
    }
    tags
}

fn last_segment(reference: &str) -> &str {
    reference.rsplit('/').next().unwrap_or_default()
}

/// A child needs none if it lists the values of its tag itself, or is a choice of its own children.
fn needs_tag(child: &Value, tag: &str) -> bool {
    for part in one_or_many(&child["allOf"]).iter().chain([child]) {
        let property = &part["properties"][tag];
        if [&property["const"], &property["enum"], &part["oneOf"], &part["anyOf"]] != [&Value::Null; 4] {
            return false;
        }
    }
    true
}
