//! Pairs the alternatives of two schemas, and notes what each change means.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    alternative::{Alternative, alternatives, is_same},
    limits::{self, Shift},
};
use crate::{lock::report::Impact, schema::keywords::Type};

/// How many schemas one comparison may read. Shared definitions can multiply them.
const BUDGET: usize = 1_000_000;

pub(crate) const RESPELT: &str = "the same values are written another way";

const MAX_DEPTH: usize = 128;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    /// Others write these, so the schema may only widen.
    Arguments,
    /// Others read these, so the schema may only narrow.
    Result,
}

/// A path, what its change means, and the change in words.
pub(crate) type Difference = (String, Impact, String);

pub(crate) fn differences(old: &Value, new: &Value, side: Side) -> Vec<Difference> {
    if is_same(old, new) {
        return Vec::new();
    }
    let root = if side == Side::Arguments { "arguments" } else { "result" };
    let mut comparison =
        Comparison { roots: [old, new], side, open: Vec::new(), budget: BUDGET, found: Vec::new() };
    if comparison.schemas(&[old], &[new], root).is_none() {
        comparison.note(root, Shift::Both, "the schema changed, and is too involved to compare in full");
    }
    if comparison.found.is_empty() {
        comparison.note(root, Shift::Prose, RESPELT);
    }
    let mut seen = HashSet::new();
    comparison.found.retain(|difference| seen.insert(difference.clone()));
    comparison.found
}

/// Its methods give `None` when they run out of budget or meet a reference that leads nowhere.
pub(super) struct Comparison<'s> {
    roots: [&'s Value; 2],
    pub(super) side: Side,
    /// The pairs of containers being compared, outermost first.
    open: Vec<[Vec<*const Value>; 2]>,
    budget: usize,
    found: Vec<Difference>,
}

impl<'s> Comparison<'s> {
    pub(super) fn note(&mut self, path: &str, shift: Shift, what: impl Into<String>) {
        let impact = match (shift, self.side) {
            (Shift::Prose, _) => Impact::ProseOnly,
            (Shift::Wider, Side::Arguments) | (Shift::Narrower, Side::Result) => Impact::Compatible,
            _ => Impact::Breaking,
        };
        self.found.push((path.to_owned(), impact, what.into()));
    }

    /// Compares what satisfies all of `old` with what satisfies all of `new`. An empty list allows any value.
    pub(super) fn schemas(&mut self, old: &[&'s Value], new: &[&'s Value], path: &str) -> Option<()> {
        if old.is_empty() && new.is_empty() {
            return Some(());
        }
        let old = alternatives(self.roots[0], old, &mut self.budget)?;
        let new = alternatives(self.roots[1], new, &mut self.budget)?;
        self.budget = self.budget.checked_sub(old.len() * new.len() / 16)?;
        let (pairs, removed, added) = pair(&old, &new);

        let several = |all: &[Alternative<'_>]| all.iter().filter(|one| one.kind == Type::Object).count() > 1;
        let variants = several(&old) || several(&new);
        for (before, after) in pairs {
            if before.prose() != after.prose() {
                self.note(path, Shift::Prose, "its description was reworded");
            }
            match before.tag().filter(|_| variants) {
                Some((_, value)) => self.alternatives(before, after, &format!("{path}<{}>", bare(value)))?,
                None => self.alternatives(before, after, path)?,
            }
        }
        // A string or number without a partner may still lie within one on the other side.
        let is_within = |inner: &Alternative<'_>, outer: &Alternative<'_>| {
            inner.kind == outer.kind
                && !matches!(inner.kind, Type::Object | Type::Array)
                && limits::shifts(inner, outer).iter().all(|(shift, _)| *shift == Shift::Wider)
        };
        for (alone, others, shift, verb) in
            [(removed, &new, Shift::Narrower, "no longer allows"), (added, &old, Shift::Wider, "now allows")]
        {
            let alone = alone.into_iter().filter(|one| !others.iter().any(|other| is_within(one, other)));
            let names: Vec<_> = alone.map(Alternative::name).collect();
            if !names.is_empty() {
                self.note(path, shift, format!("it {verb} {}", names.join(", ")));
            }
        }
        Some(())
    }

    fn alternatives(&mut self, old: &Alternative<'s>, new: &Alternative<'s>, path: &str) -> Option<()> {
        let pair = [old.identity(), new.identity()];
        if pair.iter().any(|parts| !parts.is_empty()) && self.open.contains(&pair) {
            return Some(());
        }
        for (shift, what) in limits::shifts(old, new) {
            self.note(path, shift, what);
        }
        let definitions = |root: &'s Value| root.get("$defs").or(root.get("definitions"));
        if old.has_unread_reference() && definitions(self.roots[0]) != definitions(self.roots[1]) {
            self.note(path, Shift::Both, "a definition that one of its conditions may use has changed");
        }

        (self.open.len() < MAX_DEPTH).then(|| self.open.push(pair))?;
        match old.kind {
            Type::Object => self.objects(old, new, path)?,
            Type::Array => self.arrays(old, new, path)?,
            _ => {}
        }
        self.open.pop().map(drop)
    }
}

type Rule<'r> = &'r dyn Fn(&Alternative<'_>, &Alternative<'_>) -> bool;
type Pairs<'a, 's> = Vec<(&'a Alternative<'s>, &'a Alternative<'s>)>;
type Alone<'a, 's> = Vec<&'a Alternative<'s>>;

/// The pairs, and what is left of the old and of the new.
fn pair<'a, 's>(
    old: &'a [Alternative<'s>],
    new: &'a [Alternative<'s>],
) -> (Pairs<'a, 's>, Alone<'a, 's>, Alone<'a, 's>) {
    let (mut pairs, mut old, mut new): (_, Vec<_>, Vec<_>) =
        (Vec::new(), old.iter().collect(), new.iter().collect());
    let is_alone = |all: &[&Alternative<'_>], kind| all.iter().filter(|one| one.kind == kind).count() == 1;
    let lone_objects = is_alone(&old, Type::Object) && is_alone(&new, Type::Object);
    // The surest rule first.
    let rules: [Rule<'_>; 3] = [
        &|old, new| {
            old.tags == new.tags && old.fields().eq(new.fields()) && limits::shifts(old, new).is_empty()
        },
        &|old, new| old.tag().is_some() && old.tag() == new.tag(),
        &|old, new| {
            old.kind != Type::Object
                || lone_objects
                || (old.tag().is_none() && old.fields().any(|name| new.fields().any(|other| other == name)))
        },
    ];
    for rule in rules {
        old.retain(|before| {
            let found = new.iter().position(|after| before.kind == after.kind && rule(before, after));
            pairs.extend(found.map(|index| (*before, new.remove(index))));
            found.is_none()
        });
    }
    (pairs, old, new)
}

fn bare(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
