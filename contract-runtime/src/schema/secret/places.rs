//! Where a tool's arguments hold secrets.

use std::{collections::HashMap, ops::Range, ptr};

use schemars::{Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    echoes::{Echoes, MASK},
    marker,
};
use crate::schema::{
    keywords::Type,
    limits::Limits,
    problems::Problems,
    text::tokens::Tokens,
    visit::{self, Key},
};

/// The ways from the arguments to their secrets: for each place, the edges that lead on from it.
///
/// Place 0 is the arguments themselves. It is a graph and no list of paths, since a type can hold itself. A row stores
/// it, and so masks by itself after its tool is gone.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Secrets(Vec<Vec<(Edge, usize)>>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Edge {
    /// To the member of this name, or the item with this index.
    Member(String),
    /// To every member or item.
    Each,
    /// To another schema of the same value.
    Same,
    /// Nowhere: the value is a secret.
    Secret,
}

impl Secrets {
    pub(crate) fn of_type(generate: fn(SchemaGenerator) -> Schema) -> Self {
        Self::marked_in(&marker::marked_schema(generate))
    }

    /// Takes the marks out of a run-time schema.
    pub(crate) fn take_from(schema: &mut Value) -> Self {
        let secrets = Self::marked_in(schema);
        visit::rewrite(schema, &mut marker::unmark);
        secrets
    }

    fn marked_in(root: &Value) -> Self {
        let (mut schemas, mut numbers) = (vec![root], HashMap::from([(ptr::from_ref(root), 0)]));
        let mut places = Vec::new();
        while let Some(&schema) = schemas.get(places.len()) {
            let mut edges = Vec::new();
            for (edge, next) in edges_from(schema, root) {
                let number = *numbers.entry(ptr::from_ref(next)).or_insert(schemas.len());
                if number == schemas.len() {
                    schemas.push(next);
                }
                edges.push((edge, number));
            }
            places.push(edges);
        }
        Self(leading_to_secrets(places))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `arguments`, in the form that the function gets, with each secret replaced. It stays JSON.
    pub(crate) fn mask(&self, arguments: &str) -> String {
        self.mask_from(&self.start(), arguments).unwrap_or_else(|| arguments.to_owned())
    }

    /// The same for the value of one argument, or `None` if it holds no secret.
    pub(crate) fn mask_argument(&self, name: &str, value: &str) -> Option<String> {
        self.mask_from(&self.enter(&self.start(), name), value)
    }

    /// The values of the secrets in `arguments`.
    pub(crate) fn echoes(&self, arguments: &str) -> Echoes {
        let mut echoes = Echoes::default();
        for secret in self.find(&self.start(), arguments) {
            echoes.add(arguments.get(secret).unwrap_or_default());
        }
        echoes
    }

    /// Ends each message about an argument with secrets before it quotes the value.
    ///
    /// That goes for all of the argument, since a value of the wrong shape can have its secret anywhere.
    #[cold]
    pub(crate) fn unquote(&self, mut problems: Problems) -> Problems {
        for (path, message) in problems.messages_mut() {
            let quote = [", got ", ", found \""].iter().filter_map(|words| message.find(words)).min();
            if let Some(quote) = quote.filter(|_| self.may_be_at(path)) {
                message.replace_range(quote.., " (what was sent is not shown, as it may be secret)");
            }
        }
        problems
    }

    /// The same for a type's own refusal, any word of which could be the value.
    #[cold]
    pub(crate) fn withhold(&self, mut refusal: Problems) -> Problems {
        for (path, message) in refusal.messages_mut() {
            if self.may_be_at(path) {
                "the value is not valid (the reason is not shown, as it may quote a secret)"
                    .clone_into(message);
            }
        }
        refusal
    }

    /// A path that starts with no plain name could be about any argument.
    fn may_be_at(&self, path: &str) -> bool {
        match path.split(['.', '[', '…']).next() {
            None | Some("") => !self.is_empty(),
            Some(name) => !self.enter(&self.start(), name).is_empty(),
        }
    }

    fn mask_from(&self, places: &[usize], json: &str) -> Option<String> {
        let (mut masked, mut done) = (String::new(), 0);
        for secret in self.find(places, json) {
            masked.extend([json.get(done..secret.start).unwrap_or_default(), "\"", MASK, "\""]);
            done = secret.end;
        }
        (!masked.is_empty()).then(|| masked + json.get(done..).unwrap_or_default())
    }

    fn find(&self, places: &[usize], json: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        if !places.is_empty() {
            self.search(places, &mut Tokens::new(json, 0), 0, &mut found);
        }
        found
    }

    /// Passes the next value, which stands at all of `places`.
    fn search(&self, places: &[usize], tokens: &mut Tokens<'_>, depth: usize, found: &mut Vec<Range<usize>>) {
        let is_secret =
            depth > Limits::MAX_DEPTH || self.edges(places).any(|(edge, _)| *edge == Edge::Secret);
        let (first, start) = (tokens.peek(), tokens.at);
        if is_secret || places.is_empty() || !matches!(first, Some(b'{' | b'[')) {
            // That there is no value is no secret, and an approver must see it.
            if tokens.value() != "null" && is_secret {
                found.push(start..tokens.at);
            }
            return;
        }
        tokens.token();
        let mut index = 0_usize;
        while tokens.has_more() {
            let name = if first == Some(b'{') { tokens.string() } else { index.to_string().into() };
            self.search(&self.enter(places, &name), tokens, depth + 1, found);
            index += 1;
        }
    }

    fn start(&self) -> Vec<usize> {
        self.with_same(if self.is_empty() { Vec::new() } else { vec![0] })
    }

    /// The places of the member or item `name` of a value at `places`.
    fn enter(&self, places: &[usize], name: &str) -> Vec<usize> {
        let mut inner = Vec::new();
        for (edge, next) in self.edges(places) {
            let leads_in = match edge {
                Edge::Member(member) => member == name,
                Edge::Each | Edge::Secret => true,
                Edge::Same => false,
            };
            if leads_in && !inner.contains(next) {
                inner.push(*next);
            }
        }
        self.with_same(inner)
    }

    fn with_same(&self, mut places: Vec<usize>) -> Vec<usize> {
        let mut done = 0;
        while let Some(&place) = places.get(done) {
            for (edge, next) in self.edges(&[place]) {
                if *edge == Edge::Same && !places.contains(next) {
                    places.push(*next);
                }
            }
            done += 1;
        }
        places
    }

    fn edges(&self, places: &[usize]) -> impl Iterator<Item = &(Edge, usize)> {
        places.iter().filter_map(|&place| self.0.get(place)).flatten()
    }
}

fn edges_from<'s>(schema: &'s Value, root: &'s Value) -> Vec<(Edge, &'s Value)> {
    if marker::is_marked(schema) {
        return vec![(Edge::Secret, schema)];
    }
    let target = schema.get("$ref").and_then(|reference| visit::target(root, reference));
    let mut edges = Vec::from_iter(target.map(|target| (Edge::Same, target)));
    for (place, child) in visit::children(schema) {
        let edge = match (place.property(), place.keyword.applies_to, place.key) {
            _ if place.is_definition() => continue,
            (Some(name), ..) => Edge::Member(name.into()),
            (_, Some(Type::Array), Key::Index(index, _)) => Edge::Member(index.to_string()),
            (_, Some(_), _) if place.keyword.name != "dependentSchemas" => Edge::Each,
            _ => Edge::Same,
        };
        edges.push((edge, child));
    }
    edges
}

/// Only the places from which a secret can be reached, numbered anew.
fn leading_to_secrets(places: Vec<Vec<(Edge, usize)>>) -> Vec<Vec<(Edge, usize)>> {
    let (mut pending, mut sources) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for (place, edges) in places.iter().enumerate() {
        for (edge, next) in edges {
            sources.entry(*next).or_default().push(place);
            pending.extend((*edge == Edge::Secret).then_some(place));
        }
    }
    let mut live = Vec::new();
    while let Some(place) = pending.pop() {
        live.push(place);
        pending.extend(sources.remove(&place).unwrap_or_default());
    }
    live.sort_unstable();
    live.dedup();

    let renumber = |(edge, next)| Some((edge, live.binary_search(&next).ok()?));
    let kept = places.into_iter().enumerate().filter(|(place, _)| live.binary_search(place).is_ok());
    kept.map(|(_, edges)| edges.into_iter().filter_map(renumber).collect()).collect()
}
