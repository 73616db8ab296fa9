//! From the configuration and the pins to a toolbox.

use std::future::ready;

use anyhow::{Result, anyhow, bail};
use contract_runtime::{
    Approver, BoxFuture, DynamicCall, DynamicTool, Effect, Limits, Need, Spend, ToolError, Toolbox,
    approval::visible,
    marker::Writes,
    mcp_client::{Pins, Remote},
};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{
    config::{Limit, ToolEntry},
    files::Agent,
    renamed,
};

/// How much of the arguments a list of proposals shows. The proposal itself shows them all.
const SUMMARY_CHARACTERS: usize = 80;

/// A toolbox of one tool, so that a tool which cannot be built takes no other with it.
pub fn build(remote: &Remote, entry: &ToolEntry, pins: &Pins, approver: &Approver) -> Result<Toolbox<Agent>> {
    let mut tool = remote.tool(pins, &entry.name)?.named(&entry.offered_as);
    let schema =
        pins.get(remote.name(), &entry.name).map_or(&Value::Null, |pin| &pin.as_json()["inputSchema"]);
    if let Some(unknown) = entry.arguments().find(|name| schema["properties"].get(name).is_none()) {
        bail!("{}: the tool has no argument `{}`", entry.place, visible(unknown));
    }
    if entry.errors_change_nothing {
        tool = tool.errors_change_nothing();
    }
    // Hosts seldom hold a model to a schema, so an optional property is mostly left out, not sent as null.
    let limits = Limits::default().with_input_bytes(4 << 20).with_output_bytes(16 << 20);
    let builder = Toolbox::builder().approvals(approver.approvals().clone()).lenient(true).limits(limits);
    let builder = if entry.effect == Effect::Read {
        builder.tools(timed(tool.read(), entry))
    } else {
        let (write, approver) = (with_rules(tool.write(), remote.name(), entry), approver.clone());
        let builder = builder.tools(timed(write, entry));
        builder.guard(move |call| Box::pin(renamed::check_fence(approver.clone(), call.contract())))
    };
    builder.build().map_err(|error| anyhow!("{}: {}", entry.place, visible(&error.to_string())))
}

fn timed<E>(tool: DynamicTool<Agent, E>, entry: &ToolEntry) -> DynamicTool<Agent, E> {
    match entry.timeout {
        Some(timeout) => tool.timeout(timeout),
        None => tool,
    }
}

fn with_rules(
    tool: DynamicTool<Agent, Writes>,
    server: &str,
    entry: &ToolEntry,
) -> DynamicTool<Agent, Writes> {
    let title = format!("{server}: {}", entry.name);
    let mut tool = tool.preview(hook(move |arguments| Ok(format!("{title} {}", shortened(arguments)))));
    tool = match (entry.target.clone(), &entry.allowance) {
        (Some(name), _) => tool.target(hook(move |arguments| Ok(target(&arguments[&name])))),
        // A person sees each of these, so one failure need not hold up every other call of the tool.
        (None, None) => tool.target(hook(|arguments| Ok(these_arguments(arguments)))),
        // Nobody would see a reworded repeat of an uncertain write, so that must fence the whole tool.
        (None, Some(_)) => tool,
    };
    if let Some(allowance) = entry.allowance.clone() {
        tool = tool.approval(hook(move |arguments| spend(&allowance, arguments).map(Need::Allowance)));
    } else if let people @ 2.. = entry.people {
        tool = tool.approval(hook(move |_| Ok(Need::People(people))));
    }
    let amounts: Vec<_> = entry.allowance.iter().chain(&entry.ceiling).cloned().collect();
    tool = tool
        .validate(hook(move |arguments| amounts.iter().try_for_each(|it| spend(it, arguments).map(drop))));
    match entry.ceiling.clone() {
        Some(ceiling) => tool.quota(hook(move |arguments| spend(&ceiling, arguments))),
        None => tool,
    }
}

/// A hook that needs only the arguments.
fn hook<T: Send + 'static>(
    answer: impl Fn(&Value) -> Result<T, ToolError> + Send + Sync + 'static,
) -> impl for<'a> Fn(DynamicCall<'a, Agent>) -> BoxFuture<'a, Result<T, ToolError>> + Send + Sync + 'static {
    move |call| Box::pin(ready(answer(call.arguments())))
}

fn shortened(arguments: &Value) -> String {
    let text = arguments.to_string();
    match text.char_indices().nth(SUMMARY_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

fn target(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

fn these_arguments(arguments: &Value) -> String {
    let hash = Sha256::digest(arguments.to_string());
    format!("these arguments ({:016x})", hash.iter().take(8).fold(0, |all, &byte| all << 8 | u64::from(byte)))
}

/// A fraction is rounded up.
fn spend(Limit { quota, argument }: &Limit, arguments: &Value) -> Result<Spend, ToolError> {
    let Some(name) = argument else { return Ok(quota.clone().spend(1)) };
    let value = &arguments[name];
    let rounded = || format!("{:.0}", value.as_f64().filter(|amount| *amount >= 0.0)?.ceil()).parse().ok();
    match value.as_u64().or_else(rounded) {
        Some(amount) => Ok(quota.clone().spend(amount)),
        None => {
            Err(ToolError::new(format!("`{name}` counts against a limit, so it must be a number from 0.")))
        }
    }
}
