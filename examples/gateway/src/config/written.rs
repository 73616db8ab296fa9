//! A configuration as it is written.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Error, Result, ensure};
use contract_runtime::mcp_client::Endpoint;

use super::{
    endpoint::endpoint,
    node::{Members, Node, Source},
    tool::{RULE_KEYS, ToolEntry},
};

const MOST_BYTES: usize = 1 << 20;

/// VS Code has `servers` in its own file, and in its settings either `mcp.servers` or `servers` inside `mcp`.
const SERVERS_KEYS: [&str; 3] = ["mcpServers", "servers", "mcp.servers"];
pub const WORKSPACE_KEY: &str = "workspaceFolder";

pub struct Config {
    /// The keys that lead from the root to the servers.
    pub servers_path: Vec<&'static str>,
    /// Where programs start, and so what relative paths and `${workspaceFolder}` stand for.
    pub workspace: PathBuf,
    /// Without those that are disabled.
    pub servers: Vec<ServerEntry>,
    /// Why other servers, and some tools of these, are missing.
    pub mistakes: Vec<Error>,
}

pub struct ServerEntry {
    pub name: String,
    pub place: String,
    pub endpoint: Endpoint,
    pub tools: ToolList,
}

pub enum ToolList {
    /// `init` has yet to draft it. Some hosts have a `tools` of their own, which names the tools to offer.
    Missing {
        only: Option<Vec<String>>,
    },
    Declared(Vec<ToolEntry>),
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

impl Config {
    /// `file` is absolute.
    pub fn parse(file: &Path, text: &str) -> Result<Self> {
        let source = Source { file, text };
        let value = source.parse()?;
        let root = Node::root(source, &value);
        let keys = root.members()?;
        let (servers_path, entries) =
            servers(&keys)?.ok_or_else(|| root.mistake("there is no `mcpServers`"))?;

        let mut config = Self {
            servers_path,
            workspace: workspace(&keys, file)?,
            servers: Vec::new(),
            mistakes: Vec::new(),
        };
        for (name, entry) in entries.distinct_members(&mut config.mistakes)?.0 {
            if let Err(mistake) = config.add_server(name, &entry, file) {
                config.mistakes.push(mistake);
            }
        }
        Ok(config)
    }

    fn add_server(&mut self, name: &str, entry: &Node<'_>, file: &Path) -> Result<()> {
        let keys = entry.members()?;
        let flag = |key, default| keys.get(key).map_or(Ok(default), Node::flag);
        let offers_nothing =
            keys.get("tools").and_then(|it| it.value.as_object()).is_some_and(|it| it.properties.is_empty());
        if flag("disabled", false)? || !flag("enabled", true)? || offers_nothing {
            return Ok(());
        }
        // Passed over like a host's own key, it would leave the tools without the rule.
        if let Some(rule) = RULE_KEYS.iter().find_map(|key| keys.get(key)) {
            return Err(rule.mistake("this belongs in the entry of a tool, inside `tools`"));
        }
        let tools = self.tool_list(name, &keys)?;
        let endpoint = endpoint(entry, &keys, file, &self.workspace)?;
        self.servers.push(ServerEntry { name: name.into(), place: entry.place(), endpoint, tools });
        Ok(())
    }

    fn tool_list(&mut self, server: &str, keys: &Members<'_>) -> Result<ToolList> {
        let prefix = keys.get("prefix").map_or(Ok(""), Node::text)?;
        let Some(list) = keys.get("tools") else { return Ok(ToolList::Missing { only: None }) };
        if list.value.as_array().is_some() {
            let names =
                list.items()?.iter().map(|name| name.text().map(String::from)).collect::<Result<Vec<_>>>()?;
            return Ok(ToolList::Missing { only: (!names.iter().any(|name| name == "*")).then_some(names) });
        }
        let mut tools = Vec::new();
        for (name, node) in list.distinct_members(&mut self.mistakes)?.0 {
            match ToolEntry::read(server, prefix, name, &node) {
                Ok(tool) => tools.push(tool),
                Err(mistake) => self.mistakes.push(mistake),
            }
        }
        Ok(ToolList::Declared(tools))
    }
}

fn servers<'a>(root: &Members<'a>) -> Result<Option<(Vec<&'static str>, Node<'a>)>> {
    let nested =
        root.get("mcp").filter(|mcp| mcp.value.as_object().is_some()).map(Node::members).transpose()?;
    match (root.one_of(&SERVERS_KEYS)?, nested.as_ref().and_then(|mcp| mcp.get("servers"))) {
        (Some((key, _)), Some(second)) => Err(second.mistake(format!("`{key}` is there too; keep one"))),
        (Some((key, entries)), None) => Ok(Some((vec![key], entries.clone()))),
        (None, entries) => Ok(entries.map(|entries| (vec!["mcp", "servers"], entries.clone()))),
    }
}

/// A host starts the gateway in any folder that it likes, so the file alone must settle this.
fn workspace(root: &Members<'_>, file: &Path) -> Result<PathBuf> {
    let folder = file.parent().unwrap_or(file);
    // An editor keeps its file in a hidden folder of the workspace.
    let is_editors = [".vscode", ".cursor"].iter().any(|name| folder.ends_with(name));
    let workspace = match root.get(WORKSPACE_KEY) {
        Some(named) => folder.join(named.text()?),
        None => folder.parent().filter(|_| is_editors).unwrap_or(folder).to_owned(),
    };
    // Approvals depend on it, so each spelling of the path must give the same.
    Ok(fs::canonicalize(&workspace).unwrap_or(workspace))
}
