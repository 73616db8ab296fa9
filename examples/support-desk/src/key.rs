//! The key that signs approvals.

use std::{env, fs, io::Write, path::Path};

use anyhow::{Context, Result};
use base64::{Engine, prelude::BASE64_STANDARD};
use contract_runtime::Keys;
use tempfile::NamedTempFile;

const VARIABLE: &str = "SUPPORT_DESK_KEY";
const FILE: &str = "support-desk.key";
const KEY_ID: &str = "desk-1";

/// The key from the environment, or else from a file that is generated on first use.
pub(crate) fn load() -> Result<Keys> {
    let (source, secret) = match env::var(VARIABLE) {
        Err(env::VarError::NotPresent) => (FILE, from_file(Path::new(FILE))),
        // The error would quote the value.
        set => (VARIABLE, set.ok().context("it is not UTF-8")),
    };
    let keys = secret.and_then(|secret| Ok(Keys::new(KEY_ID, secret.trim_start_matches('\u{feff}').trim())?));
    keys.with_context(|| format!("cannot use the key in {source}"))
}

fn from_file(file: &Path) -> Result<String> {
    if !file.exists() {
        let mut secret = [0; 32];
        getrandom::fill(&mut secret)?;
        // Only its owner can read a temporary file, and no other process sees it half written.
        let mut draft = NamedTempFile::new_in(".")?;
        writeln!(draft, "{}", BASE64_STANDARD.encode(secret))?;
        draft.as_file().sync_all()?;
        match draft.persist_noclobber(file) {
            Err(failure) if !file.exists() => return Err(failure.error.into()),
            _ours_or_a_faster_process => {}
        }
    }
    Ok(fs::read_to_string(file)?)
}
