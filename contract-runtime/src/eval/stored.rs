//! What case files and baselines have in common: a size limit, UTF-8 and a version.

use std::{fs::File, io::Read, path::Path};

use serde::{Deserialize, de::DeserializeOwned};

use super::{EvalError, error::unplaced};

/// The version of both formats.
pub(super) const VERSION: u32 = 1;

const MAX_BYTES: usize = 64 << 20;

/// Reads one byte past the limit at most, so that [`text`] can refuse it.
pub(super) fn read(path: &Path) -> Result<Vec<u8>, EvalError> {
    let mut content = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut content))
        .map_err(|error| EvalError::new(path.display(), None, format_args!("cannot read it: {error}")))?;
    Ok(content)
}

pub(super) fn text<'a>(name: &str, content: &'a [u8]) -> Result<&'a str, EvalError> {
    if content.len() > MAX_BYTES {
        return Err(EvalError::new(name, None, format_args!("it is over the limit of {MAX_BYTES} bytes")));
    }
    let text = str::from_utf8(content).map_err(|error| {
        let valid = content.get(..error.valid_up_to()).unwrap_or_default();
        let line = memchr::memchr_iter(b'\n', valid).count() + 1;
        EvalError::new(name, Some(line), "this is not UTF-8; save the file as UTF-8")
    })?;
    Ok(text.trim_start_matches('\u{feff}'))
}

pub(super) fn first_version() -> u32 {
    1
}

/// Reads the version first, since a later one may have any keys. An error comes with its line, if it has one.
pub(super) fn versioned<T: DeserializeOwned>(json: &str) -> Result<T, (Option<usize>, String)> {
    if !json.trim_start().starts_with('{') {
        return Err((None, "expected a JSON object".into()));
    }
    let placed = |error: serde_json::Error| {
        (Some(error.line()), format!("{} (column {})", unplaced(&error), error.column()))
    };
    match other_version(json).map_err(placed)? {
        None => serde_json::from_str(json).map_err(placed),
        Some(message) => Err((None, message)),
    }
}

/// Says so if the object has a version that this release does not read.
pub(super) fn other_version(json: &str) -> serde_json::Result<Option<String>> {
    #[derive(Deserialize)]
    struct Header {
        #[serde(default = "first_version")]
        version: u32,
    }

    let Header { version } = serde_json::from_str(json)?;
    Ok((version != VERSION)
        .then(|| format!("this has version {version}, and this release reads version {VERSION}")))
}
