//! Lenient mode: turns the faults that have one clear meaning into edits of the text.
//!
//! It decides nothing. What it gives goes through the same check as any other text.

use std::{borrow::Cow, fmt, ops::Range};

use super::{
    limits::Limits,
    node::{Graph, Kinds, NodeId, Step, Translation},
    text::{
        path::{Locator, push_key},
        same_but_for_case,
        scan::Numeral,
        splice,
        string::push_quoted,
        tokens::Tokens,
    },
    walk::{self, Fault, Finding, Findings},
};

/// A list that was taken out of a string may need repairs of its own, and hold another such list.
const MOST_ROUNDS: usize = 4;

/// More repairs than this are made, but not listed.
const MOST_LISTED: usize = 1000;

/// One repair that lenient mode made to a call's arguments.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Coercion {
    path: String,
    kind: CoercionKind,
}

/// What lenient mode can repair.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CoercionKind {
    /// `"7"` became `7`.
    NumberFromString,
    /// `"false"` became `false`.
    BooleanFromString,
    /// `"[\"x\"]"` became `["x"]`.
    ListFromString,
    /// `"Shipped"` became `"shipped"`.
    EnumCase,
    /// A nullable field that was left out became `null`.
    MissingAsNull,
    /// `{"a": 1}` became `"{\"a\": 1}"`, where an adapted schema has a string that holds JSON.
    JsonAsString,
}

impl Coercion {
    /// The field that was repaired, such as `rows[0].qty`.
    #[must_use]
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What was done to it.
    #[must_use]
    pub fn kind(&self) -> CoercionKind {
        self.kind
    }
}

impl fmt::Display for Coercion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let done = match self.kind {
            CoercionKind::NumberFromString => "read a string as a number",
            CoercionKind::BooleanFromString => "read a string as a boolean",
            CoercionKind::ListFromString => "read a string as a list",
            CoercionKind::EnumCase => "corrected the case",
            CoercionKind::MissingAsNull => "read a missing field as null",
            CoercionKind::JsonAsString => "put JSON into a string",
        };
        write!(f, "`{}`: {done}", self.path)
    }
}

/// The text with every repair made, or `None` if there is none to make. Other faults stay in it.
///
/// For a schema that `is_imported`, it writes only a `null` that leaves a property out, and none that the function gets.
pub(super) fn coerce(
    graph: &Graph,
    text: &str,
    limits: &Limits,
    is_imported: bool,
) -> Option<(String, Vec<Coercion>)> {
    let mut text = Cow::Borrowed(text);
    let mut coercions = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let Some(repaired) = repair_once(graph, &text, limits, is_imported, &mut coercions) else { break };
        text = Cow::Owned(repaired);
    }
    (!coercions.is_empty()).then(|| (text.into_owned(), coercions))
}

struct Repair {
    range: Range<usize>,
    replacement: String,
    kind: CoercionKind,
}

fn repair_once(
    graph: &Graph,
    text: &str,
    limits: &Limits,
    is_imported: bool,
    log: &mut Vec<Coercion>,
) -> Option<String> {
    if walk::check(graph, graph.root, text, limits.depth()).is_some() {
        return None;
    }
    // Each repair concerns three bytes or more, so a text with more faults could not fit the limit.
    let findings = Findings::to_repair(limits.input_bytes() / 3, is_imported);
    let findings = walk::diagnose(graph, text, limits.depth(), findings).ok()?;

    let (mut locator, mut made) = (Locator::new(text), Vec::new());
    let mut previous = None;
    let edits = findings.kept.iter().filter_map(|finding| {
        if is_imported && matches!(finding.fault, Fault::Missing { has_default: false, .. }) {
            return None;
        }
        let repair = repair(graph, text, finding, previous == Some(finding.at), limits)?;
        previous = Some(finding.at);
        if log.len() + made.len() < MOST_LISTED {
            let mut path = locator.path(finding.at);
            if let Fault::Missing { name, .. } = finding.fault {
                push_key(&mut path, name);
            }
            made.push(Coercion { path, kind: repair.kind });
        }
        Some((repair.range, repair.replacement))
    });
    let repaired = splice(text, edits, limits.input_bytes())?;
    log.append(&mut made);
    previous.map(|_| repaired)
}

/// `is_further` says that there already is a repair at the same position.
fn repair(
    graph: &Graph,
    text: &str,
    finding: &Finding<'_>,
    is_further: bool,
    limits: &Limits,
) -> Option<Repair> {
    let at = finding.at;
    match finding.fault {
        Fault::Missing { name, node: Some(node), .. } if graph[node].kinds.meets(Kinds::NULL) => {
            let is_first = !is_further && text.get(..at)?.trim_ascii_end().ends_with('{');
            let mut replacement = String::from(if is_first { "" } else { "," });
            push_quoted(&mut replacement, name);
            replacement.push_str(":null");
            Some(Repair { range: at..at, replacement, kind: CoercionKind::MissingAsNull })
        }
        Fault::Mismatch(node) if !is_further && text.as_bytes().get(at) == Some(&b'"') => {
            let mut tokens = Tokens::new(text, at);
            let given = tokens.string();
            let (kind, replacement) = match unquoted(graph[node].kinds, &given) {
                // Anything but one whole list could reach out of its place, as `[], "admin": true` would.
                Some(CoercionKind::ListFromString)
                    if walk::check(graph, NodeId::ANYTHING, &given, limits.depth()).is_none() =>
                {
                    return None;
                }
                Some(kind) => (kind, given.into_owned()),
                None => (CoercionKind::EnumCase, recased(graph, node, &given)?),
            };
            Some(Repair { range: at..tokens.at, replacement, kind })
        }
        // A `null` could mean either "none" or the text `null`.
        Fault::Mismatch(node)
            if !is_further && takes_json(graph, node) && !text.get(at..)?.starts_with("null") =>
        {
            let (given, mut replacement) = (Tokens::new(text, at).value(), String::new());
            push_quoted(&mut replacement, given);
            Some(Repair { range: at..at + given.len(), replacement, kind: CoercionKind::JsonAsString })
        }
        _ => None,
    }
}

fn takes_json(graph: &Graph, node: NodeId) -> bool {
    let is_json = |id: &NodeId| matches!(graph[*id].steps[..], [Step::Translate(Translation::Json)]);
    graph.alternatives(node).iter().any(is_json)
}

/// What `given` seems to spell, where one of `kinds` belongs. Where a string may stand, it is only ever a string.
pub(super) fn unquoted(kinds: Kinds, given: &str) -> Option<CoercionKind> {
    let (spelt, kind) = if Numeral::scan(given.as_bytes(), 0).is_ok_and(|number| number.end == given.len()) {
        (Kinds::NUMBER, CoercionKind::NumberFromString)
    } else if matches!(given, "true" | "false") {
        (Kinds::BOOLEAN, CoercionKind::BooleanFromString)
    } else if given.trim_ascii_start().starts_with('[') {
        (Kinds::ARRAY, CoercionKind::ListFromString)
    } else {
        return None;
    };
    (kinds.meets(spelt) && !kinds.meets(Kinds::STRING)).then_some(kind)
}

/// The one enum value that differs from `given` only in case, as JSON.
fn recased(graph: &Graph, node: NodeId, given: &str) -> Option<String> {
    let mut alike = Vec::new();
    for node in
        graph.alternatives(node).into_iter().map(|id| &graph[id]).filter(|n| n.kinds.meets(Kinds::STRING))
    {
        alike.extend(node.choices.as_ref()?.strings.iter().filter(|choice| same_but_for_case(given, choice)));
    }
    let only = match alike[..] {
        [only] if only != given => only,
        _ => return None,
    };
    let mut replacement = String::new();
    push_quoted(&mut replacement, only);
    Some(replacement)
}
