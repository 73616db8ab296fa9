//! `${NAME}`, in the spellings of the common hosts.

use std::{
    collections::BTreeMap,
    env,
    path::{MAIN_SEPARATOR_STR, Path},
};

use anyhow::Result;
use contract_runtime::approval::visible;

use super::node::{Members, Node};

/// Variables that refer to each other could otherwise double without end. Linux takes no longer argument.
const LONGEST_TEXT: usize = 128 << 10;

/// What the texts of one server's entry can refer to.
pub struct Variables<'w> {
    pub workspace: &'w Path,
    /// The entry's `env`, which comes before the gateway's own environment.
    pub own: BTreeMap<String, String>,
}

impl<'w> Variables<'w> {
    /// As in a shell, a value of `env` can refer to those before it.
    pub fn of(entry: &Members<'_>, workspace: &'w Path) -> Result<Self> {
        let mut variables = Self { workspace, own: BTreeMap::new() };
        for (name, node) in entry.members_of("env")? {
            if name.is_empty() || name.contains(['=', '\0']) {
                return Err(node.mistake("no variable can have this name"));
            }
            let value = variables.expand(&node)?;
            variables.own.insert(name.into(), value);
        }
        Ok(variables)
    }

    /// The node's text with each variable replaced.
    pub fn expand(&self, node: &Node<'_>) -> Result<String> {
        let (mut rest, mut expanded) = (node.scalar()?, String::new());
        while let Some((before, after)) = rest.split_once("${") {
            let (variable, after) = after.split_once('}').ok_or_else(|| node.mistake("a `${` has no `}`"))?;
            if variable.contains("${") {
                return Err(node.mistake("a `${` cannot stand inside another"));
            }
            expanded += before;
            expanded += &self.value_of(variable).map_err(|mistake| node.mistake(mistake))?;
            if expanded.len() > LONGEST_TEXT {
                return Err(node.mistake("with its variables filled in, this is over the limit of 128 KiB"));
            }
            rest = after;
        }
        Ok(expanded + rest)
    }

    fn value_of(&self, variable: &str) -> Result<String, String> {
        let (name, default) =
            variable.split_once(":-").map_or((variable, None), |(name, it)| (name, Some(it)));
        let name = match name {
            "workspaceFolder" | "workspaceRoot" => return Ok(self.workspace.to_string_lossy().into()),
            "workspaceFolderBasename" => {
                return Ok(self.workspace.file_name().unwrap_or_default().to_string_lossy().into());
            }
            "userHome" => {
                return Ok(env::home_dir().ok_or("there is no home folder")?.to_string_lossy().into());
            }
            "pathSeparator" | "/" => return Ok(MAIN_SEPARATOR_STR.into()),
            _ => name.strip_prefix("env:").unwrap_or(name),
        };
        if name.is_empty() || !name.chars().all(|character| character.is_alphanumeric() || character == '_') {
            return Err(format!(
                "only the host can fill in `${{{}}}`; use an environment variable",
                visible(name)
            ));
        }
        match (self.own.get(name).cloned().map_or_else(|| env::var(name), Ok), default) {
            (Ok(value), Some(default)) if value.is_empty() => Ok(default.into()),
            (Ok(value), _) => Ok(value),
            (Err(env::VarError::NotPresent), Some(default)) => Ok(default.into()),
            (Err(env::VarError::NotPresent), None) => {
                Err(format!("the environment variable {name} is not set"))
            }
            (Err(env::VarError::NotUnicode(_)), _) => {
                Err(format!("the environment variable {name} is not UTF-8"))
            }
        }
    }
}
