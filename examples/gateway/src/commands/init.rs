//! `gateway init`

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use approvals_cli::terminal::say;
use contract_runtime::approval::visible;
use futures_util::future::join_all;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use tempfile::NamedTempFile;

use super::ask::listing_of;
use crate::{
    config::{self, Config, SYNTAX, ServerEntry, ToolList},
    files::Files,
};

#[derive(clap::Args)]
pub struct Args {
    /// Start FILE as a copy of this host's configuration, which is left as it is
    #[arg(long, value_name = "HOST_FILE")]
    from: Option<PathBuf>,
}

/// Gives each server that has no list of tools one. The rest of the file stays as it is, comments included.
pub async fn run(Args { from }: Args, files: &Files) -> Result<()> {
    let file = &files.config;
    ensure!(from.is_none() || !file.exists(), "{} exists already; leave out --from", file.display());
    let text = config::read_text(from.as_ref().unwrap_or(file))?;
    let Config { top_key, servers } = Config::parse(file, &text)?;
    let root = CstRootNode::parse(&text, &SYNTAX)?;
    let entries =
        root.object_value().and_then(|root| root.object_value(top_key)).context("there are no servers")?;

    let mut failures = 0;
    for (name, drafted) in join_all(servers.into_iter().map(draft)).await {
        match (drafted, entries.object_value(&name)) {
            (Ok(Some(tools)), Some(entry)) => {
                say(format_args!("{}: {} tools, each a write", visible(&name), tools.len()))?;
                set_tools(&entry, tools);
            }
            (Ok(_), _) => say(format_args!("{}: it has its list already", visible(&name)))?,
            (Err(error), _) => {
                eprintln!("error: {error:#}");
                failures += 1;
            }
        }
    }
    if from.is_some() || root.to_string() != text {
        replace(file, &root.to_string()).with_context(|| format!("cannot write {}", file.display()))?;
    }
    ensure!(
        failures == 0,
        "{failures} of the servers got no list; mend them in {}, and run `init` again",
        file.display()
    );
    config::upstreams(file)?;
    let (file, pin) = (file.display(), files.command("pin"));
    Ok(say(format_args!(
        "In {file}, change \"write\" to \"read\" for each tool that changes nothing and sends nothing out, and \
         delete those that you do not want. Then run: {pin}"
    ))?)
}

/// The server's name, and the names of its tools unless it has a list.
async fn draft(
    ServerEntry { name, endpoint, tools, .. }: ServerEntry,
) -> (String, Result<Option<Vec<String>>>) {
    let ToolList::Missing { only } = tools else { return (name, Ok(None)) };
    let names = async {
        let (_, listing) = listing_of(&name, endpoint?).await?;
        for (tool, fault) in listing.faults() {
            eprintln!("warning: the tool `{}` of `{}` is left out: {fault}", visible(tool), visible(&name));
        }
        let names = listing.definitions().map(|tool| tool.name().to_owned());
        Ok(Some(names.filter(|tool| only.as_ref().is_none_or(|only| only.contains(tool))).collect()))
    };
    let names = names.await;
    (name, names)
}

fn set_tools(entry: &CstObject, names: Vec<String>) {
    let list = CstInputValue::Object(names.into_iter().map(|name| (name, "write".into())).collect());
    match entry.get("tools") {
        Some(hosts_own) => hosts_own.set_value(list),
        None => drop(entry.append("tools", list)),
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
