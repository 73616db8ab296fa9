//! What a configuration puts behind the gateway.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use anyhow::{Error, Result, anyhow, ensure};
use approvals_cli::terminal::{complain, warn};
use contract_runtime::{approval::visible, mcp_client::Endpoint};

use super::{
    tool::ToolEntry,
    written::{Config, ServerEntry, ToolList, read_text},
};

/// A server that has tools to offer.
#[derive(Clone)]
pub struct Upstream {
    pub name: String,
    pub endpoint: Endpoint,
    pub tools: Vec<ToolEntry>,
}

pub struct Upstreams {
    /// There is at least one.
    pub usable: Vec<Upstream>,
    pub has_mistakes: bool,
}

impl Upstreams {
    /// Prints each mistake, and leaves out the server or tool that has it.
    pub fn load(file: &Path) -> Result<Self> {
        let Config { servers, mut mistakes, .. } = Config::parse(file, &read_text(file)?)?;
        let mut usable = Vec::new();
        for ServerEntry { name, place, endpoint, tools } in servers {
            match tools {
                ToolList::Declared(tools) => usable.push(Upstream { name, endpoint, tools }),
                ToolList::Missing { .. } => warn(format_args!(
                    "{place}: it is left out, as no `tools` say what reads and what writes; `init` drafts them"
                )),
            }
        }
        mistakes.extend(remove_clashes(&mut usable));
        usable.retain(|upstream| !upstream.tools.is_empty());
        mistakes.iter().for_each(complain);
        ensure!(!usable.is_empty(), "{} leaves no tool to offer", file.display());
        Ok(Self { usable, has_mistakes: !mistakes.is_empty() })
    }
}

/// Neither tool keeps the name, or the order of the file would decide which server a call reaches.
fn remove_clashes(upstreams: &mut [Upstream]) -> Vec<Error> {
    let (mut owners, mut clashing, mut mistakes) = (HashMap::new(), HashSet::new(), Vec::new());
    for Upstream { name: server, tools, .. } in &*upstreams {
        for ToolEntry { offered_as, place, .. } in tools {
            let Some(first) = owners.insert(offered_as, server) else { continue };
            clashing.insert(offered_as.clone());
            mistakes.push(if first == server {
                anyhow!("{place}: another tool is offered as `{offered_as}` too; keep one")
            } else {
                anyhow!(
                    "{place}: the server `{}` has a tool `{offered_as}` too; give one of the two servers a prefix, such \
                     as \"prefix\": \"{}_\"",
                    visible(first),
                    visible(server)
                )
            });
        }
    }
    for upstream in upstreams {
        upstream.tools.retain(|tool| !clashing.contains(&tool.offered_as));
    }
    mistakes
}
