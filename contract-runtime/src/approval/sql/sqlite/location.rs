//! From a URL to a file.

use std::{fs, path};

use sqlx::sqlite::SqliteConnectOptions;

use crate::approval::backend::LedgerError;

/// The options that name the file, and say whether it may be created.
pub(super) fn parse(url: &str) -> Result<SqliteConnectOptions, LedgerError> {
    let refused = |reason: &str| LedgerError::new(format!("the SQLite ledger cannot be opened: {reason}"));
    let (address, create) = match url.split_once('?') {
        None => (url, true),
        Some((address, "mode=rwc")) => (address, true),
        Some((address, "mode=rw")) => (address, false),
        Some(_) => return Err(refused("its URL takes no parameter but `mode=rw` or `mode=rwc`")),
    };
    let options: SqliteConnectOptions = address.parse().map_err(|_| refused("its path is not UTF-8"))?;
    let name = options.get_filename();
    if name.as_os_str().is_empty() || name.to_string_lossy().starts_with("file:") {
        return Err(refused(
            "its URL must name a file, as `sqlite://ledger.db` does; for no file, use `Approvals::in_memory`",
        ));
    }
    // Later connections must find the same file, even if the process has changed its directory.
    let file = path::absolute(name).map_err(|error| refused(&error.to_string()))?;
    match fs::metadata(&file) {
        Ok(found) if !found.is_file() => Err(refused("its path names something other than a file")),
        // SQLite takes any file of one byte for an empty database, and overwrites it.
        Ok(found) if found.len() == 1 => Err(refused("file is not a database")),
        Err(error) if !create => Err(refused(&error.to_string())),
        Err(_) if !file.parent().is_some_and(path::Path::is_dir) => Err(refused("its folder does not exist")),
        _ => Ok(options.filename(file).create_if_missing(create)),
    }
}
