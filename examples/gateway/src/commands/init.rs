//! `gateway init`

use std::{
    fs,
    io::Write,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use approvals_cli::terminal::{complain, say, warn};
use contract_runtime::approval::visible;
use futures_util::future::join_all;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use tempfile::NamedTempFile;

use super::ask::listing_of;
use crate::{
    config::{self, Config, SYNTAX, ServerEntry, ToolList, Upstreams, WORKSPACE_KEY},
    files::Files,
};

#[derive(clap::Args)]
pub struct Args {
    /// Start FILE as a copy of this host's configuration, which is left as it is. Relative paths keep their meaning
    #[arg(long, value_name = "HOST_FILE")]
    from: Option<PathBuf>,
}

/// Gives each server that has no list of tools one. The rest of the file stays as it is, comments included.
pub async fn run(Args { from }: Args, files: &Files) -> Result<()> {
    let file = &files.config;
    ensure!(from.is_none() || !file.exists(), "{} exists already; leave out --from", file.display());
    let source = path::absolute(from.as_ref().unwrap_or(file))?;
    let text = config::read_text(&source)?;
    // Mistakes in entries are named at the end, with their places in the file that is to be mended.
    let Config { servers_path, workspace, servers, .. } = Config::parse(&source, &text)?;
    let draft = CstRootNode::parse(&text, &SYNTAX)?;
    let root = draft.object_value().context("there are no servers")?;
    let entries = servers_path.iter().try_fold(root.clone(), |object, key| object.object_value(key));
    let entries = entries.context("there are no servers")?;

    let mut are_all_listed = true;
    for (server, names) in servers.iter().zip(join_all(servers.iter().map(tool_names)).await) {
        match (names, entries.object_value(&server.name)) {
            (Ok(Some(names)), Some(entry)) => {
                say(format_args!("{}: {} tools, each a write", visible(&server.name), names.len()))?;
                let list = names.into_iter().map(|name| (name, "write".into())).collect();
                set(&entry, "tools", CstInputValue::Object(list));
            }
            (Ok(_), _) => say(format_args!("{}: it has its list already", visible(&server.name)))?,
            (Err(error), _) => {
                complain(&error);
                are_all_listed = false;
            }
        }
    }
    if from.is_some() {
        // In the copy, `.` would otherwise stand for another folder, and a server of files would get another root.
        let folder = workspace.to_str().with_context(|| format!("{} is not UTF-8", workspace.display()))?;
        set(&root, WORKSPACE_KEY, folder.into());
        say(format_args!(
            "Programs start in {}, which `.` and `${{workspaceFolder}}` stand for. If your host used another folder, \
             change `{WORKSPACE_KEY}` in the new file.",
            workspace.display()
        ))?;
    }
    if from.is_some() || draft.to_string() != text {
        replace(file, &draft.to_string()).with_context(|| format!("cannot write {}", file.display()))?;
    }

    let has_mistakes = Upstreams::load(file)?.has_mistakes;
    let (file, pin) = (file.display(), files.command("pin"));
    say(format_args!(
        "In {file}, change \"write\" to \"read\" for each tool that changes nothing and sends nothing out, and \
         delete those that you do not want. Then run: {pin}"
    ))?;
    ensure!(
        are_all_listed && !has_mistakes,
        "some servers or tools are left out; to have them, mend {file} and run: {}",
        files.command("init")
    );
    Ok(())
}

/// `None` if it has a list already.
async fn tool_names(ServerEntry { name, endpoint, tools, .. }: &ServerEntry) -> Result<Option<Vec<String>>> {
    let ToolList::Missing { only } = tools else { return Ok(None) };
    let (_, listing) = listing_of(name, endpoint.clone()).await?;
    for (tool, fault) in listing.malformed() {
        warn(format_args!("the tool `{}` of `{}` is left out: {fault}", visible(tool), visible(name)));
    }
    let names = listing.definitions().map(|tool| tool.name().to_owned());
    Ok(Some(names.filter(|tool| only.as_ref().is_none_or(|only| only.contains(tool))).collect()))
}

fn set(object: &CstObject, key: &str, value: CstInputValue) {
    match object.get(key) {
        Some(member) => member.set_value(value),
        None => drop(object.append(key, value)),
    }
}

/// A new file is private, since it may hold keys. One that is there keeps its permissions, and is never half written.
fn replace(file: &Path, text: &str) -> Result<()> {
    let file = fs::canonicalize(file).unwrap_or_else(|_| file.to_owned());
    let mut draft = NamedTempFile::new_in(file.with_file_name("."))?;
    draft.write_all(text.as_bytes())?;
    if let Ok(old) = file.metadata() {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(file)?;
    Ok(())
}
