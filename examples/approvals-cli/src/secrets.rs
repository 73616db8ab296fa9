//! Random secrets, and the files that keep them.

use std::{env, fs, io::Write, path::Path};

use anyhow::{Context, Result};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use contract_runtime::Keys;
use subtle::ConstantTimeEq;
use tempfile::NamedTempFile;

/// 256 random bits, as text that fits a header, a cookie or a form.
pub fn random() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes))
}

/// Compares in constant time.
#[must_use]
pub fn same(secret: &str, given: &str) -> bool {
    secret.as_bytes().ct_eq(given.as_bytes()).into()
}

/// Reads `file`. If it is missing, it is first created with `contents`, readable only by its owner.
pub fn read_or_create(file: &Path, contents: impl FnOnce() -> Result<String>) -> Result<String> {
    if !file.exists() {
        // A temporary file is private, and no other process sees it half written.
        let mut draft = NamedTempFile::new_in(file.with_file_name("."))?;
        writeln!(draft, "{}", contents()?)?;
        draft.as_file().sync_all()?;
        match draft.persist_noclobber(file) {
            Err(failure) if !file.exists() => return Err(failure.error.into()),
            _ours_or_a_faster_process => {}
        }
    }
    Ok(fs::read_to_string(file)?.trim_start_matches('\u{feff}').to_owned())
}

/// The key that signs approvals: from the environment, or else from a file that is generated on first use.
pub fn signing_key(key_id: &str, variable: &str, file: &Path) -> Result<Keys> {
    let (source, secret) = match env::var(variable) {
        Err(env::VarError::NotPresent) => (file.to_string_lossy(), read_or_create(file, random)),
        // The error would quote the value.
        set => (variable.into(), set.ok().context("it is not UTF-8")),
    };
    let keys = secret.and_then(|secret| Ok(Keys::new(key_id, secret.trim())?));
    keys.with_context(|| format!("cannot use the key in {source}"))
}
