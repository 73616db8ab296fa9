//! How a server's entry says to reach it. Keys that only a host knows are passed over.

use std::{env, fs, path::Path, process::Command};

use anyhow::Result;
use contract_runtime::mcp_client::Endpoint;

use super::{
    node::{Members, Node},
    variables::expand,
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
pub fn endpoint(entry: &Node<'_>, keys: &Members<'_>, file: &Path) -> Result<Endpoint> {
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
    if is_program { program(node, keys, file) } else { web(node, keys, folder_of(file)) }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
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

fn program(path: &Node<'_>, keys: &Members<'_>, file: &Path) -> Result<Endpoint> {
    // A host starts the gateway in any folder that it likes, so paths start at the file's.
    let folder = folder_of(file);
    let name = path.text().and_then(|_| expand(path, folder))?;
    if name.trim().is_empty() {
        return Err(path.mistake("the command is empty"));
    }
    let start_in = match keys.get("cwd") {
        Some(cwd) => folder.join(expand(cwd, folder)?),
        None => folder.to_owned(),
    };
    let mut command = Command::new(if name.contains('/') { start_in.join(name) } else { name.into() });
    command.current_dir(&start_in);

    for node in keys.get("args").map(Node::items).transpose()?.unwrap_or_default() {
        let argument = expand(&node, folder)?;
        let named = argument.strip_prefix("--config=").or_else(|| {
            command.get_args().last().is_some_and(|flag| flag == "--config").then_some(argument.as_str())
        });
        if named.is_some_and(|named| is_same_file(&start_in.join(named), file)) {
            return Err(node.mistake("the gateway would start itself; keep its entry in the host's own file"));
        }
        command.arg(argument);
    }
    command.envs(INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?))));
    for (name, node) in members_of(keys.get("env"))? {
        if name.is_empty() || name.contains(['=', '\0']) {
            return Err(node.mistake("no variable can have this name"));
        }
        command.env(name, expand(&node, folder)?);
    }
    Ok(Endpoint::command(&command))
}

fn web(url: &Node<'_>, keys: &Members<'_>, folder: &Path) -> Result<Endpoint> {
    let mut endpoint = Endpoint::url(expand(url, folder)?.trim()).map_err(|error| url.mistake(error))?;
    for (name, node) in members_of(keys.get("headers"))? {
        endpoint =
            endpoint.with_header(name, expand(&node, folder)?.trim()).map_err(|error| node.mistake(error))?;
    }
    Ok(endpoint)
}

fn members_of<'a>(object: Option<&Node<'a>>) -> Result<Vec<(&'a str, Node<'a>)>> {
    let mut members = object.map(Node::members).transpose()?.map(|members| members.0).unwrap_or_default();
    members.retain(|(_, node)| node.value.as_null_keyword().is_none());
    Ok(members)
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    matches!((fs::canonicalize(one), fs::canonicalize(other)), (Ok(one), Ok(other)) if one == other)
}
