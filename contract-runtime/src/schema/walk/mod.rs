//! The checker: one walk over the text, guided by the nodes. It builds no values.
//!
//! For each value, `Walk::value` does this:
//!
//! 1. It checks the node's *own rules*, in the file for the value's type. `object` and `array` come back here for
//!    each member and item.
//! 2. It applies the node's `steps`: the keywords, such as `$ref` and `anyOf`, that bring more nodes to the same value.
//! 3. It notes each place that must change before the function gets the text, such as a `null` for a default.
//!
//! A *quiet* walk stops at the first fault and allocates next to nothing. Only after one has failed does a *recording*
//! walk go through the same code, keeping each fault and carrying on.
//!
//! Throughout, `at` is a byte offset in the text, and `levels` is how much deeper containers may nest. A method gives
//! `None` to end the walk. So `self.fault(..)?` returns in a quiet walk and goes on in a recording one, which ends
//! only at malformed JSON.
//!
//! # Why the work is linear
//!
//! A value is visited more than once only under *rivals*: the branches of a union, or any two schemas that apply
//! to the same value. Two rivals can bring it to the same node only by way of a node that is shared or has steps. So
//! under rivals those nodes remember their verdict for each position, and each pair of node and position is worked out
//! once. A verdict that took fewer than [`memory::CHEAP`] visits is not kept, as it costs no more to reach again.

mod amount;
mod array;
mod closest;
mod findings;
mod memory;
mod number;
mod object;
mod scalar;
mod state;
mod steps;
mod unevaluated;
mod value;

use std::mem;

pub(super) use self::findings::{AmountFault, Fault, Finding, Findings, Malformed, Note, Syntax};
use self::state::Walk;
use super::node::{Graph, NodeId};

/// Checks a whole text. If it passes, the notes on it come in the order of the text.
pub(super) fn check(graph: &Graph, root: NodeId, text: &str, depth: usize) -> Option<Vec<Note>> {
    let mut walk = Walk::new(graph, text);
    walk.document(root, depth)?;
    Some(if walk.notes.is_empty() { Vec::new() } else { sorted_notes(walk) })
}

fn sorted_notes(walk: Walk<'_>) -> Vec<Note> {
    let mut notes = match walk.memory {
        Some(mut memory) => memory.unfold(walk.notes),
        None => walk.notes,
    };
    // Rivals that both passed have noted the same places.
    notes.sort_unstable_by_key(Note::position);
    notes.dedup_by_key(|note| note.position());
    notes
}

/// Finds what is wrong with a text, into `findings`. Repeated keys hide other faults, as they leave no one value.
pub(super) fn diagnose<'a>(
    graph: &'a Graph,
    text: &'a str,
    depth: usize,
    findings: Findings<'a>,
) -> Result<Findings<'a>, Malformed> {
    let mut walk = Walk { is_recording: true, ..Walk::new(graph, text) };
    walk.memory().findings = findings;
    // The syntax comes first, so that the second pass can take a well-formed text for granted.
    if walk.document(NodeId::ANYTHING, depth).is_none() {
        return Err(walk.malformed);
    }
    if walk.memory().findings.total == 0 {
        // Reporting visits values twice: to test, then to explain. Verdicts are kept so that the work stays linear.
        walk.rivals = 1;
        walk.document(graph.root, depth);
    }
    let mut findings = mem::take(&mut walk.memory().findings);
    findings.kept.sort_by_key(|finding| finding.at);
    Ok(findings)
}
