//! `${NAME}`, in the spellings of the common hosts.

use std::{
    env,
    path::{MAIN_SEPARATOR_STR, Path},
};

use anyhow::Result;
use contract_runtime::approval::visible;

use super::node::Node;

/// The node's text with each variable replaced. `folder` holds the file.
pub fn expand(node: &Node<'_>, folder: &Path) -> Result<String> {
    let (mut rest, mut expanded) = (node.scalar()?, String::new());
    while let Some((before, after)) = rest.split_once("${") {
        let (variable, after) = after.split_once('}').ok_or_else(|| node.mistake("a `${` has no `}`"))?;
        expanded += before;
        expanded += &value_of(variable, folder).map_err(|mistake| node.mistake(mistake))?;
        rest = after;
    }
    Ok(expanded + rest)
}

fn value_of(variable: &str, folder: &Path) -> Result<String, String> {
    let (name, default) = variable.split_once(":-").map_or((variable, None), |(name, it)| (name, Some(it)));
    let name = match name {
        "workspaceFolder" => return Ok(workspace(folder).to_string_lossy().into()),
        "userHome" => return Ok(env::home_dir().ok_or("there is no home folder")?.to_string_lossy().into()),
        "pathSeparator" | "/" => return Ok(MAIN_SEPARATOR_STR.into()),
        _ => name.strip_prefix("env:").unwrap_or(name),
    };
    if name.is_empty() || !name.chars().all(|character| character.is_alphanumeric() || character == '_') {
        return Err(format!(
            "only the host can fill in `${{{}}}`; use an environment variable",
            visible(name)
        ));
    }
    match (env::var(name), default) {
        (Ok(value), Some(default)) if value.is_empty() => Ok(default.into()),
        (Ok(value), _) => Ok(value),
        (Err(env::VarError::NotPresent), Some(default)) => Ok(default.into()),
        (Err(env::VarError::NotPresent), None) => Err(format!("the environment variable {name} is not set")),
        (Err(env::VarError::NotUnicode(_)), _) => {
            Err(format!("the environment variable {name} is not UTF-8"))
        }
    }
}

/// An editor keeps its file in a hidden folder of the workspace.
fn workspace(folder: &Path) -> &Path {
    let is_editors = [".vscode", ".cursor"].iter().any(|name| folder.ends_with(name));
    folder.parent().filter(|_| is_editors).unwrap_or(folder)
}
