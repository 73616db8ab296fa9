//! A paused run in a file.

use std::{
    fs::File,
    io::{Read, Write},
    path::Path,
};

use anyhow::{Context, Result, anyhow, ensure};
use contract_runtime::{Provider, agent::Paused, approval::visible};
use tempfile::NamedTempFile;

use super::shown;

/// Far more than the history that any model can read.
const MAX_BYTES: usize = 64 << 20;

/// Finds out before the model is asked that a run could be saved, and over no other.
pub(super) fn check_free(file: &Path) -> Result<()> {
    ensure!(!file.exists(), "{} exists; pass it to --resume, or choose another name", shown(file));
    draft_beside(file).map(drop).with_context(|| format!("cannot write {}", shown(file)))
}

/// Replaces the file in one step, so that a crash leaves the old state or the new.
pub(super) fn save(file: &Path, paused: &Paused) -> Result<()> {
    let write = || {
        let mut draft = draft_beside(file)?;
        writeln!(draft, "{}", serde_json::to_string_pretty(paused)?)?;
        draft.as_file().sync_all()?;
        anyhow::Ok(draft.persist(file)?)
    };
    write().map(drop).with_context(|| format!("cannot save the paused run to {}", shown(file)))
}

pub(super) fn load(file: &Path, provider: Provider) -> Result<Paused> {
    let paused = read(file).with_context(|| format!("cannot read a paused run from {}", shown(file)))?;
    let saved = paused.conversation().provider().unwrap_or(provider);
    ensure!(saved == provider, "this run was paused in another format; pass --provider {saved}");
    Ok(paused)
}

fn read(file: &Path) -> Result<Paused> {
    let mut text = String::new();
    File::open(file)?.take(MAX_BYTES as u64 + 1).read_to_string(&mut text)?;
    ensure!(text.len() <= MAX_BYTES, "it is over the limit of {MAX_BYTES} bytes");
    // The error can quote the file.
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| anyhow!(visible(&error.to_string())))
}

fn draft_beside(file: &Path) -> Result<NamedTempFile> {
    Ok(NamedTempFile::new_in(file.parent().context("it is not a file's name")?)?)
}
