//! Compares tools, and decides which changes fail.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{
    meaning::without_prose,
    report::{Change, Impact, Report},
    schema::{self, Side},
    tool::LockedTool,
};
use crate::tool::Effect;

const NEEDS_VERSION: &str = "a breaking change needs a new `version` on the tool.";
const LOOSENS: &str = "writes could run with less oversight, which needs a new `version` on the tool.";
const LOSES_APPROVAL: &str = "it would run without approval. If that is meant, write the lock file again.";
const IS_REORDERED: &str = "its fields or variants were reordered, which makes open approvals stale";
const IS_GONE: &str = "calls to it would be refused. If that is meant, write the lock file again.";

pub(super) fn tools(old: &BTreeMap<String, LockedTool>, new: &BTreeMap<String, LockedTool>) -> Report {
    let mut changes = Vec::new();
    for name in old.keys().chain(new.keys()).map(String::as_str).collect::<BTreeSet<_>>() {
        let mut note = |path: &str, impact, what: &str, remedy| {
            changes.push(Change { tool: name.into(), path: path.into(), impact, what: what.into(), remedy });
        };
        match (old.get(name), new.get(name)) {
            (Some(old), Some(new)) => tool(old, new, &mut note),
            (Some(_), None) => note("", Impact::Breaking, "the tool was removed", Some(IS_GONE)),
            (None, _) => note("", Impact::Compatible, "the tool was added", None),
        }
    }
    Report { changes }
}

fn tool(old: &LockedTool, new: &LockedTool, note: &mut impl FnMut(&str, Impact, &str, Option<&'static str>)) {
    let unversioned = (old.version == new.version).then_some(NEEDS_VERSION);
    if unversioned.is_none() {
        note("version", Impact::Compatible, &format!("{:?} became {:?}", old.version, new.version), None);
    }
    if old.effect != new.effect {
        let remedy = if old.effect == Effect::Write { Some(LOSES_APPROVAL) } else { unversioned };
        note("effect", Impact::Breaking, &format!("a {} became a {}", old.effect, new.effect), remedy);
    }
    oversight(old, new, note);
    if old.title != new.title {
        note("title", Impact::ProseOnly, "it was reworded", None);
    }
    // A description that is included from a file has the line ends of its checkout.
    if !old.description.lines().eq(new.description.lines()) {
        note("description", Impact::ProseOnly, "it was reworded", None);
    }

    let mut differences = schema::differences(&old.arguments, &new.arguments, Side::Arguments);
    let is_only_prose = differences.iter().all(|(_, impact, _)| *impact == Impact::ProseOnly);
    if new.effect == Effect::Write
        && is_only_prose
        && !schema::is_same(&without_prose(&old.arguments), &without_prose(&new.arguments))
    {
        differences.retain(|(.., what)| what != schema::RESPELT);
        differences.push(("arguments".into(), Impact::Compatible, IS_REORDERED.into()));
    }
    match (&old.original, &new.original) {
        (Some(old), Some(new)) => {
            // Most changes show in both schemas, and are told once.
            let told: HashSet<_> =
                differences.iter().map(|(path, impact, _)| (path.clone(), *impact)).collect();
            for (path, impact, what) in schema::differences(old, new, Side::Arguments) {
                if impact != Impact::ProseOnly && !told.contains(&(path.clone(), impact)) {
                    differences.push((path.replacen("arguments", "original", 1), impact, what));
                }
            }
        }
        (None, None) => {}
        (None, _) => {
            note("arguments", Impact::Breaking, "they are now translated for the function", unversioned);
        }
        (_, None) => note("arguments", Impact::Breaking, "they are no longer translated", unversioned),
    }
    match (&old.result, &new.result) {
        (Some(old), Some(new)) => differences.extend(schema::differences(old, new, Side::Result)),
        (Some(_), None) => note("result", Impact::Breaking, "it no longer has a schema", unversioned),
        (None, Some(_)) => note("result", Impact::Compatible, "it now has a schema", None),
        (None, None) => {}
    }
    for (path, impact, what) in differences {
        note(&path, impact, &what, unversioned.filter(|_| impact == Impact::Breaking));
    }
}

/// What a hook gives is not known here. A new `approval` hook could be an allowance, and a lost one two people.
fn oversight(
    old: &LockedTool,
    new: &LockedTool,
    note: &mut impl FnMut(&str, Impact, &str, Option<&'static str>),
) {
    let mut tell = |path, what, may_loosen: bool| {
        let impact = if may_loosen { Impact::Breaking } else { Impact::Compatible };
        note(path, impact, what, (may_loosen && old.version == new.version).then_some(LOOSENS));
    };
    let of_hook = |has_it| if has_it { "the hook was added" } else { "the hook was removed" };
    if old.trusted != new.trusted {
        let what =
            if new.trusted { "its results are now trusted" } else { "its results are no longer trusted" };
        tell("trusted", what, new.trusted);
    }
    if old.approval_hook != new.approval_hook {
        tell("approval", of_hook(new.approval_hook), true);
    }
    if old.quota_hook != new.quota_hook {
        tell("quota", of_hook(new.quota_hook), old.quota_hook);
    }
}
