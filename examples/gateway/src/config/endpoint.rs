//! How a server's entry says to reach it. Keys that only a host knows are passed over.

use std::{collections::BTreeMap, env, fs, path::Path, process::Command};

use anyhow::Result;
use contract_runtime::mcp_client::Endpoint;
use serde_json::json;

use super::{
    node::{Members, Node},
    variables::Variables,
};

/// What a program gets of the gateway's own environment, as from the official clients. None holds a secret.
#[cfg(not(windows))]
const INHERITED: &[&str] = &["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"];
#[cfg(windows)]
const INHERITED: &[&str] =
    &["APPDATA", "LOCALAPPDATA", "PATH", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERPROFILE"];

/// Passing these over would start a server without its credentials.
const UNSUPPORTED: [(&str, &str); 2] = [("envFile", "env"), ("headersHelper", "headers")];

/// `file` is the configuration file.
pub fn endpoint(entry: &Node<'_>, keys: &Members<'_>, file: &Path, workspace: &Path) -> Result<Endpoint> {
    for (key, instead) in UNSUPPORTED {
        if let Some(node) = keys.get(key) {
            return Err(node.mistake(format!("this is not supported; use `{instead}` with ${{VARIABLES}}")));
        }
    }
    let Some((key, node)) = keys.one_of(&["command", "url", "serverUrl", "httpUrl"])? else {
        return Err(entry.mistake("a server needs a `command` or a `url`"));
    };
    let is_program = key == "command";
    if let Some((_, kind)) = keys.one_of(&["type"])?.or(keys.one_of(&["transport", "transportType"])?) {
        check_type(kind, is_program)?;
    }
    let variables = Variables::of(keys, workspace)?;
    if is_program { program(node, keys, &variables, file) } else { web(node, keys, &variables) }
}

fn check_type(kind: &Node<'_>, is_program: bool) -> Result<()> {
    match (kind.text()?.to_lowercase().replace(['-', '_'], "").as_str(), is_program) {
        ("stdio" | "local", true) | ("http" | "streamablehttp" | "remote", false) => Ok(()),
        ("stdio" | "local", false) => Err(kind.mistake("this type needs a `command`, not a URL")),
        ("http" | "streamablehttp" | "remote", true) => {
            Err(kind.mistake("this type needs a `url`, not a command"))
        }
        _ => Err(kind.mistake(r#"this type is not supported; the types are "stdio" and "http""#)),
    }
}

fn program(path: &Node<'_>, keys: &Members<'_>, variables: &Variables<'_>, file: &Path) -> Result<Endpoint> {
    let name = path.text().and_then(|_| variables.expand(path))?;
    if name.trim().is_empty() {
        return Err(path.mistake("the command is empty"));
    }
    let mut start_in = variables.workspace.to_owned();
    if let Some(cwd) = keys.get("cwd") {
        start_in.push(variables.expand(cwd)?);
    }
    if !start_in.is_dir() {
        return Err(keys
            .get("cwd")
            .unwrap_or(path)
            .mistake("the folder in which it would start does not exist"));
    }

    let mut arguments: Vec<String> = Vec::new();
    for node in keys.get("args").map(Node::items).transpose()?.unwrap_or_default() {
        let argument = variables.expand(&node)?;
        let follows_flag = arguments.last().is_some_and(|flag| flag == "--config");
        let named = argument.strip_prefix("--config=").or(follows_flag.then_some(argument.as_str()));
        if named.is_some_and(|named| is_same_file(&start_in.join(named), file)) {
            return Err(node.mistake("the gateway would start itself; keep its entry in the host's own file"));
        }
        arguments.push(argument);
    }
    // A variable can choose the database or the account. Those that are inherited differ from host to host.
    let identity = json!([name, arguments, start_in.to_string_lossy(), variables.own]);

    let mut command = Command::new(if name.contains('/') { start_in.join(name) } else { name.into() });
    command.current_dir(&start_in).args(arguments);
    command.envs(INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?)))).envs(&variables.own);
    Ok(Endpoint::command(&command).with_identity(&identity.to_string()))
}

fn web(url: &Node<'_>, keys: &Members<'_>, variables: &Variables<'_>) -> Result<Endpoint> {
    let (address, mut headers) = (variables.expand(url)?, BTreeMap::new());
    let mut endpoint = Endpoint::url(address.trim()).map_err(|error| url.mistake(error))?;
    for (name, node) in keys.members_of("headers")? {
        let value = variables.expand(&node)?.trim().to_owned();
        endpoint = endpoint.with_header(name, &value).map_err(|error| node.mistake(error))?;
        headers.insert(name.to_lowercase(), value);
    }
    Ok(endpoint.with_identity(&json!([address.trim(), headers]).to_string()))
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    matches!((fs::canonicalize(one), fs::canonicalize(other)), (Ok(one), Ok(other)) if one == other)
}
