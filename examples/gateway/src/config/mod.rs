//! The `mcpServers` file.

mod endpoint;
mod node;
mod tool;
mod variables;

use std::{collections::HashMap, fs::File, io::Read, path::Path};

use anyhow::{Context, Result, bail, ensure};
use contract_runtime::{approval::visible, mcp_client::Endpoint};

use self::node::{Node, Source};
pub use self::{
    node::SYNTAX,
    tool::{Limit, ToolEntry},
};

const MOST_BYTES: usize = 1 << 20;

/// A configuration as it is written.
pub struct Config {
    /// The key that holds the servers: VS Code has its own.
    pub top_key: &'static str,
    /// Without those that are disabled.
    pub servers: Vec<ServerEntry>,
}

pub struct ServerEntry {
    pub name: String,
    pub place: String,
    /// A mistake here matters only if the server is to be started.
    pub endpoint: Result<Endpoint>,
    pub tools: ToolList,
}

pub enum ToolList {
    /// `init` has yet to draft it. Some hosts have a `tools` of their own, which names the tools to offer.
    Missing {
        only: Option<Vec<String>>,
    },
    Declared(Vec<ToolEntry>),
}

/// A server that has tools to offer.
#[derive(Clone)]
pub struct Upstream {
    pub name: String,
    pub endpoint: Endpoint,
    pub tools: Vec<ToolEntry>,
}

/// The text of a configuration file, without a byte order mark.
pub fn read_text(file: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(file).and_then(|opened| opened.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", file.display()))?;
    ensure!(bytes.len() <= MOST_BYTES, "{} is over the limit of 1 MiB", file.display());
    let text =
        String::from_utf8(bytes).with_context(|| format!("{} is not saved as UTF-8", file.display()))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// The servers that `file` puts behind the gateway.
pub fn upstreams(file: &Path) -> Result<Vec<Upstream>> {
    let mut upstreams = Vec::new();
    for ServerEntry { name, place, endpoint, tools } in Config::parse(file, &read_text(file)?)?.servers {
        match tools {
            ToolList::Declared(tools) if tools.is_empty() => {}
            ToolList::Declared(tools) => upstreams.push(Upstream { name, endpoint: endpoint?, tools }),
            ToolList::Missing { .. } => {
                eprintln!(
                    "warning: {place}: it is left out, as no `tools` say what reads and what writes; `init` drafts them"
                );
            }
        }
    }
    ensure!(!upstreams.is_empty(), "no server in {} has `tools`; `init` drafts them", file.display());
    refuse_clashes(&upstreams)?;
    Ok(upstreams)
}

fn refuse_clashes(upstreams: &[Upstream]) -> Result<()> {
    let mut owners = HashMap::new();
    for Upstream { name: server, tools, .. } in upstreams {
        for ToolEntry { offered_as, place, .. } in tools {
            match owners.insert(offered_as, server) {
                Some(first) if first == server => {
                    bail!("{place}: another tool is offered as `{offered_as}` too; keep one")
                }
                Some(first) => bail!(
                    "{place}: the server `{}` has a tool `{offered_as}` too; give one of the two servers a prefix, such \
                     as \"prefix\": \"{}_\"",
                    visible(first),
                    visible(server)
                ),
                None => {}
            }
        }
    }
    Ok(())
}

impl Config {
    pub fn parse(file: &Path, text: &str) -> Result<Self> {
        let source = Source { file, text };
        let value = source.parse()?;
        let root = Node::root(source, &value);
        let keys = root.members()?;
        let (top_key, entries) = keys
            .one_of(&["mcpServers", "servers"])?
            .ok_or_else(|| root.mistake("there is no `mcpServers`"))?;
        let mut servers = Vec::new();
        for (name, entry) in entries.members()?.0 {
            servers.extend(ServerEntry::read(name, &entry, file)?);
        }
        Ok(Self { top_key, servers })
    }
}

impl ServerEntry {
    /// `None` if it is disabled.
    fn read(name: &str, entry: &Node<'_>, file: &Path) -> Result<Option<Self>> {
        let keys = entry.members()?;
        let flag = |key, default| keys.get(key).map_or(Ok(default), Node::flag);
        if flag("disabled", false)? || !flag("enabled", true)? {
            return Ok(None);
        }
        let prefix = keys.get("prefix").map_or(Ok(""), Node::text)?;
        let tools = match keys.get("tools") {
            None => ToolList::Missing { only: None },
            Some(list) if list.value.as_array().is_some() => {
                let names = list
                    .items()?
                    .iter()
                    .map(|name| name.text().map(String::from))
                    .collect::<Result<Vec<_>>>()?;
                ToolList::Missing { only: (!names.iter().any(|name| name == "*")).then_some(names) }
            }
            Some(list) => {
                let tools = list
                    .members()?
                    .0
                    .into_iter()
                    .map(|(tool, node)| ToolEntry::read(name, prefix, tool, &node));
                ToolList::Declared(tools.collect::<Result<_>>()?)
            }
        };
        let endpoint = endpoint::endpoint(entry, &keys, file);
        Ok(Some(Self { name: name.into(), place: entry.place(), endpoint, tools }))
    }
}
