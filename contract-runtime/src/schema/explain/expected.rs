//! What a node accepts, in words.

use super::words::{LONGEST_LIST, List, amount};
use crate::schema::{
    node::{Bound, Count, Graph, Kinds, Node, NodeId, Step},
    text::path::visible,
};

#[derive(Clone, Copy)]
pub(super) struct Expected<'a> {
    pub(super) graph: &'a Graph,
    /// The type of the value that was refused. The range of a Rust type matters only if that was a number.
    pub(super) given: Option<Kinds>,
}

impl Expected<'_> {
    /// The alternatives of a node, also where its union stands beside rules of its own.
    pub(super) fn branches(self, id: NodeId) -> Vec<NodeId> {
        let node = &self.graph[id];
        let unions = node.steps.iter().filter_map(|step| match step {
            Step::Union(union) if node.choices.is_none() => Some(&union.branches),
            _ => None,
        });
        let branches: Vec<_> = unions.flatten().flat_map(|&branch| self.graph.alternatives(branch)).collect();
        if branches.is_empty() || !node.kinds.meets(Kinds::OBJECT) {
            self.graph.alternatives(id)
        } else {
            branches
        }
    }

    pub(super) fn any_of(self, nodes: &[NodeId]) -> String {
        let mut phrases = List::default();
        for &node in nodes {
            for branch in self.branches(node) {
                self.add_phrases(&self.graph[branch], &mut phrases);
            }
        }
        if phrases.is_empty() { "no value here".into() } else { phrases.joined("or") }
    }

    fn add_phrases(self, node: &Node, phrases: &mut List) {
        if let Some(choices) = &node.choices {
            for choice in &choices.listed {
                phrases.push(|| visible(choice, LONGEST_LIST, &[]));
            }
            return;
        }
        if node.kinds == Kinds::ALL && !node.has_own_rules {
            let phrase = if node.steps.is_empty() { "any value" } else { "a value that fits the schema" };
            return phrases.push(|| phrase.into());
        }
        let order = [Kinds::STRING, Kinds::NUMBER, Kinds::BOOLEAN, Kinds::ARRAY, Kinds::OBJECT, Kinds::NULL];
        // A schema without `type` allows every other type, which is of no help to one who broke its rules.
        let shown = self.given.filter(|_| node.kinds == Kinds::ALL).unwrap_or(node.kinds);
        let phrase = |kind| match kind {
            Kinds::STRING => string(node),
            Kinds::NUMBER => self.number(node),
            Kinds::BOOLEAN => "a boolean (true or false)".into(),
            Kinds::ARRAY => array(node),
            Kinds::OBJECT => self.object(node),
            _ => "null".into(),
        };
        for kind in order {
            if shown.meets(kind) {
                phrases.push(|| phrase(kind));
            }
        }
    }

    fn number(self, node: &Node) -> String {
        let noun = if node.kinds.meets(Kinds::FRACTION) { "a number" } else { "an integer" };
        let Some(rules) = &node.number.exact else { return noun.into() };
        let is_shown = |bound: &&Bound| !bound.of_type || self.given == Some(Kinds::NUMBER);
        let above =
            |b: &Bound| format!("{} {}", if b.exclusive { "above" } else { "of at least" }, b.literal);
        let below = |b: &Bound| format!("{} {}", if b.exclusive { "below" } else { "of at most" }, b.literal);
        let range = match (rules.lower.as_ref().filter(is_shown), rules.upper.as_ref().filter(is_shown)) {
            (None, None) => String::new(),
            (Some(lower), None) => format!(" {}", above(lower)),
            (None, Some(upper)) => format!(" {}", below(upper)),
            (Some(lower), Some(upper)) if lower.exclusive || upper.exclusive => {
                format!(" {} and {}", above(lower), below(upper).trim_start_matches("of "))
            }
            (Some(lower), Some(upper)) => format!(" from {} to {}", lower.literal, upper.literal),
        };
        let multiple = rules.multiple_of.as_ref().map(|divisor| format!(" that is a multiple of {divisor}"));
        [noun, &range, &multiple.unwrap_or_default()].concat()
    }

    fn object(self, node: &Node) -> String {
        let rules = &node.object;
        let fields = || rules.names.iter().zip(&rules.properties);
        let tag =
            fields().find_map(|(name, property)| Some((name, self.graph[property.node?].only_string()?)));
        let required =
            List::of_code(fields().filter(|(_, property)| property.required).map(|(name, _)| name));
        match tag {
            _ if rules.size != Count::default() => format!("an object with {}", amount(rules.size, "field")),
            Some((name, value)) => format!("an object whose `{name}` is {}", serde_json::Value::from(value)),
            None if required.is_empty() => "an object".into(),
            None => format!("an object with {}", required.joined("and")),
        }
    }
}

fn string(node: &Node) -> String {
    let mut parts = vec!["a string".to_owned()];
    if let Some(rules) = &node.string {
        parts.extend(
            (rules.length != Count::default()).then(|| format!("of {}", amount(rules.length, "character"))),
        );
        parts.extend(
            rules
                .format
                .map(|format| format!("in the {} format (such as \"{}\")", format.name, format.example)),
        );
        let pattern = rules.pattern.as_ref().map(|pattern| visible(pattern.source(), LONGEST_LIST, &[]));
        parts.extend(pattern.map(|pattern| format!("that matches `{pattern}`")));
    }
    parts.join(" ")
}

fn array(node: &Node) -> String {
    match node.array.length {
        length if length == Count::default() => "an array".into(),
        length => format!("an array of {}", amount(length, "item")),
    }
}
