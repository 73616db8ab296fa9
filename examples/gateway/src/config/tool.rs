//! One entry of a server's `tools`.

use std::time::Duration;

use anyhow::Result;
use contract_runtime::{Effect, Quota};

use super::node::Node;

const KEYS: [&str; 7] =
    ["effect", "timeout", "target", "people", "allowance", "ceiling", "errors_change_nothing"];
/// Those of the keys that only a write can have.
pub const RULE_KEYS: &[&str] = KEYS.split_at(2).1;
const LONGEST_NAME: usize = 64;

#[derive(Clone)]
pub struct ToolEntry {
    /// Its server's name for it.
    pub name: String,
    /// The name that the model calls.
    pub offered_as: String,
    pub place: String,
    pub effect: Effect,
    pub timeout: Option<Duration>,
    /// The argument that names what it acts on.
    pub target: Option<String>,
    pub people: u32,
    pub allowance: Option<Limit>,
    pub ceiling: Option<Limit>,
    pub errors_change_nothing: bool,
}

/// A quota, and the argument whose value a call spends of it. Without one, calls are counted.
#[derive(Clone)]
pub struct Limit {
    pub quota: Quota,
    pub argument: Option<String>,
}

impl ToolEntry {
    pub fn read(server: &str, prefix: &str, name: &str, node: &Node<'_>) -> Result<Self> {
        let mut tool = Self {
            name: name.into(),
            offered_as: portable(&format!("{prefix}{name}")),
            place: node.place(),
            effect: Effect::Write,
            timeout: None,
            target: None,
            people: 1,
            allowance: None,
            ceiling: None,
            errors_change_nothing: false,
        };
        if node.value.as_object().is_none() {
            return Ok(Self { effect: effect(node)?, ..tool });
        }
        let keys = node.members()?;
        keys.allow_only(&KEYS)?;
        tool.effect = keys.get("effect").map_or(Ok(Effect::Write), effect)?;
        tool.timeout = keys.get("timeout").map(Node::duration).transpose()?;
        if let (Effect::Read, Some(rule)) = (tool.effect, RULE_KEYS.iter().find_map(|key| keys.get(key))) {
            return Err(rule.mistake("only a write can have this"));
        }
        tool.target = keys.get("target").map(Node::text).transpose()?.map(String::from);
        tool.errors_change_nothing = keys.get("errors_change_nothing").map_or(Ok(false), Node::flag)?;
        if let Some(people) = keys.get("people") {
            tool.people = people.count()?.try_into().map_err(|_| people.mistake("this is too many"))?;
        }
        let quota_name = format!("{name} of {server}");
        if let Some(allowance) = keys.get("allowance") {
            if tool.people > 1 {
                return Err(
                    allowance.mistake("an allowance cannot stand in for several people; keep one of the two")
                );
            }
            tool.allowance = Some(Limit::allowance(&quota_name, allowance)?);
        }
        if let Some(ceiling) = keys.get("ceiling") {
            ceiling.members()?.allow_only(&["most", "per", "argument"])?;
            tool.ceiling = Some(Limit::read(&quota_name, ceiling)?);
        }
        Ok(tool)
    }

    /// The arguments that its rules rely on.
    pub fn arguments(&self) -> impl Iterator<Item = &str> {
        let limits = self.allowance.iter().chain(&self.ceiling);
        self.target.as_deref().into_iter().chain(limits.filter_map(|limit| limit.argument.as_deref()))
    }
}

impl Limit {
    fn read(name: &str, node: &Node<'_>) -> Result<Self> {
        let keys = node.members()?;
        let (Some(most), Some(per)) = (keys.get("most"), keys.get("per")) else {
            return Err(node.mistake(r#"this needs `most` and `per`, as in {"most": 20, "per": "1h"}"#));
        };
        let argument = keys.get("argument").map(Node::text).transpose()?.map(String::from);
        Ok(Self { quota: Quota::new(name, most.count()?, per.duration()?), argument })
    }

    fn allowance(name: &str, node: &Node<'_>) -> Result<Self> {
        let keys = node.members()?;
        keys.allow_only(&["most", "per", "argument", "despite_untrusted", "repeats_are_harmless"])?;
        let is_set = |key| keys.get(key).map_or(Ok(false), Node::flag);
        let Self { mut quota, argument } = Self::read(name, node)?;
        if !is_set("despite_untrusted")? {
            return Err(node.mistake(
                "the gateway cannot see what a model has read, so whoever plants text there can spend an allowance; \
                 to accept that, add \"despite_untrusted\": true",
            ));
        }
        if is_set("repeats_are_harmless")? {
            quota = quota.repeats_are_harmless();
        }
        Ok(Self { quota: quota.despite_untrusted(), argument })
    }
}

fn effect(node: &Node<'_>) -> Result<Effect> {
    match node.text() {
        Ok("read") => Ok(Effect::Read),
        Ok("write") => Ok(Effect::Write),
        _ => Err(node.mistake(r#"this must be "read" or "write""#)),
    }
}

/// MCP allows names, such as `files.read`, that providers of models refuse. Any other stays as it is.
fn portable(name: &str) -> String {
    let start = if name.starts_with(|first: char| first.is_ascii_digit() || first == '-') { "_" } else { "" };
    let characters = name.chars().map(|it| if it.is_ascii_alphanumeric() || it == '-' { it } else { '_' });
    start.chars().chain(characters).take(LONGEST_NAME).collect()
}
