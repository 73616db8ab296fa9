//! Random secrets, and the files that keep them.

use std::{fs, io::Write, path::Path};

use anyhow::Result;
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use subtle::ConstantTimeEq;
use tempfile::NamedTempFile;

/// 256 random bits, as text that fits a header, a cookie or a form.
pub(crate) fn random() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes))
}

/// Compares in constant time.
pub(crate) fn same(secret: &str, given: &str) -> bool {
    secret.as_bytes().ct_eq(given.as_bytes()).into()
}

/// Reads `file`. If it is missing, it is first created with `contents`, readable only by its owner.
pub(crate) fn read_or_create(file: &Path, contents: impl FnOnce() -> Result<String>) -> Result<String> {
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
