//! A layer that prints each trace when it ends, since only then does every span have its outcome.

use std::{collections::BTreeMap, fmt};

use termtree::Tree;
use tracing::{
    Subscriber,
    field::{Field, Visit},
    span::{Attributes, Id, Record},
};
use tracing_subscriber::{Layer, layer::Context, registry::LookupSpan};

/// The fields to print, each with a short name.
const SHOWN: &[(&str, &str)] = &[
    ("contract.outcome", "outcome"),
    ("contract.gate", "gate"),
    ("contract.repair", "repair"),
    ("gen_ai.usage.input_tokens", "in"),
    ("gen_ai.usage.output_tokens", "out"),
    ("contract.prompt.version", "prompt"),
    ("contract.schema.version", "schema"),
    ("contract.validator.version", "validator"),
    ("contract.latency_ms", "ms"),
];

pub struct PrintTree;

#[derive(Default)]
struct Node {
    fields: BTreeMap<&'static str, String>,
    children: Vec<Tree<String>>,
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for PrintTree {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        let Some(span) = context.span(id) else { return };
        let mut node = Node::default();
        attributes.record(&mut node);
        span.extensions_mut().insert(node);
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, context: Context<'_, S>) {
        if let Some(span) = context.span(id)
            && let Some(node) = span.extensions_mut().get_mut::<Node>()
        {
            values.record(node);
        }
    }

    fn on_close(&self, id: Id, context: Context<'_, S>) {
        let Some(span) = context.span(&id) else { return };
        let Some(Node { fields, children }) = span.extensions_mut().remove() else { return };
        let name = fields.get("otel.name").map_or(span.name(), String::as_str);
        let shown = SHOWN.iter().filter_map(|(field, short)| Some(format!("{short}={}", fields.get(field)?)));
        let tree =
            Tree::new(format!("{name}: {}", shown.collect::<Vec<_>>().join(" "))).with_leaves(children);

        let Some(parent) = span.parent() else { return print!("{tree}") };
        if let Some(node) = parent.extensions_mut().get_mut::<Node>() {
            node.children.push(tree);
        }
    }
}

impl Visit for Node {
    fn record_f64(&mut self, field: &Field, value: f64) {
        self.record_debug(field, &format_args!("{value:.2}"));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.record_debug(field, &format_args!("{}", value.escape_debug()));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.fields.insert(field.name(), format!("{value:?}"));
    }
}
