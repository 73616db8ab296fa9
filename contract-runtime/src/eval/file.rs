//! Case files.

use std::{
    collections::{HashMap, HashSet},
    fs::OpenOptions,
    io::Write,
    path::Path,
    sync::Arc,
};

use super::{
    Case, EvalError,
    stored::{read, text, versioned},
};

/// Reads a case file: one JSON object on each line. CRLF, a byte order mark and blank lines change nothing.
///
/// # Errors
/// When the file cannot be read, is over 64 MiB or has no case; or a line is no valid case or repeats an id.
pub fn read_cases(path: impl AsRef<Path>) -> Result<Vec<Case>, EvalError> {
    let path = path.as_ref();
    parse_cases(&path.display().to_string(), read(path)?)
}

/// [`read_cases`] for content at hand, such as that of `include_str!`. Errors call it `name`.
///
/// # Errors
/// As for [`read_cases`].
pub fn parse_cases(name: &str, content: impl AsRef<[u8]>) -> Result<Vec<Case>, EvalError> {
    let cases = cases_in(name, content.as_ref())?;
    if cases.is_empty() {
        return Err(EvalError::new(name, None, "there are no cases in it"));
    }
    Ok(cases)
}

fn cases_in(name: &str, content: &[u8]) -> Result<Vec<Case>, EvalError> {
    let (file, mut lines_by_id, mut cases) = (Arc::<str>::from(name), HashMap::new(), Vec::new());
    for (number, line) in (1..).zip(text(name, content)?.lines()) {
        // Files that were joined have a mark at the start of each part.
        let line = line.trim_start_matches('\u{feff}').trim();
        if line.is_empty() {
            continue;
        }
        let fields = versioned(line).map_err(|(_, message)| {
            let hint =
                if line.contains('\r') { "; lines must end in LF or CRLF, not in CR alone" } else { "" };
            EvalError::new(name, Some(number), message + hint)
        })?;
        let case = Case::new(fields, Arc::clone(&file), number)?;
        if let Some(first) = lines_by_id.insert(case.id().to_owned(), number) {
            return Err(case.error(format_args!("line {first} has the id `{}` too", case.id())));
        }
        cases.push(case);
    }
    Ok(cases)
}

/// Adds the cases whose ids the file lacks, and counts them.
pub(super) fn append(path: &Path, cases: impl Iterator<Item = Case>) -> Result<usize, EvalError> {
    let content = if path.exists() { read(path)? } else { Vec::new() };
    let present = cases_in(&path.display().to_string(), &content)?;
    let mut ids: HashSet<_> = present.iter().map(|case| case.id().to_owned()).collect();
    let lines: Vec<_> =
        cases.filter(|case| ids.insert(case.id().to_owned())).map(|case| case.to_line() + "\n").collect();
    if !lines.is_empty() {
        let gap = if content.last().is_none_or(|&last| last == b'\n') { "" } else { "\n" };
        let file = OpenOptions::new().append(true).create(true).open(path);
        file.and_then(|mut file| file.write_all(format!("{gap}{}", lines.concat()).as_bytes())).map_err(
            |error| EvalError::new(path.display(), None, format_args!("cannot write it: {error}")),
        )?;
    }
    Ok(lines.len())
}
