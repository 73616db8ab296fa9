//! The key that signs approvals.

use std::{env, path::Path};

use anyhow::{Context, Result};
use contract_runtime::Keys;

use crate::secrets;

const VARIABLE: &str = "SUPPORT_DESK_KEY";
const FILE: &str = "support-desk.key";
const KEY_ID: &str = "desk-1";

/// The key from the environment, or else from a file that is generated on first use.
pub(crate) fn load() -> Result<Keys> {
    let (source, secret) = match env::var(VARIABLE) {
        Err(env::VarError::NotPresent) => (FILE, secrets::read_or_create(Path::new(FILE), secrets::random)),
        // The error would quote the value.
        set => (VARIABLE, set.ok().context("it is not UTF-8")),
    };
    let keys = secret.and_then(|secret| Ok(Keys::new(KEY_ID, secret.trim())?));
    keys.with_context(|| format!("cannot use the key in {source}"))
}
