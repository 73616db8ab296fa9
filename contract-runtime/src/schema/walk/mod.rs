//! The checker: one walk over the text, guided by the nodes.
//!
//! A *quiet* walk stops at the first fault and allocates next to nothing. Only after one has failed does a *loud*
//! walk go through the same code, recording each fault and carrying on.
//!
//! Throughout, `at` is a byte offset in the text, and `room` is how much deeper containers may nest. A method gives
//! `None` to end the walk: at any fault if it is quiet, and at malformed JSON if it is loud.
//!
//! # Why the work is linear
//!
//! A value is visited more than once only under *rivals*: the branches of a union, or any two schemas that apply
//! to the same value. The nodes form a tree except where they are shared or have steps, and under rivals those
//! remember their verdict for each position. So each pair of node and position is worked out once, apart from
//! verdicts that took fewer than [`memory::CHEAP`] visits, which cost no more than that to reach again.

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
    let mut walk = Walk { is_loud: true, ..Walk::new(graph, text) };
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
