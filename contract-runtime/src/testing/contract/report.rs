use std::fmt;

use crate::schema::Problems;

/// How much of an example is shown.
const SHOWN_BYTES: usize = 400;

/// One place where a tool's parser and its schema disagree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mismatch {
    tool: String,
    path: String,
    arguments: String,
    reason: String,
}

impl Mismatch {
    /// The name of the tool.
    #[must_use]
    pub fn tool(&self) -> &str {
        &self.tool
    }

    /// The field, such as `rows[].sku`. It is empty when the parser does not say.
    #[must_use]
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The shortest arguments found that show it, as JSON text.
    #[must_use]
    pub fn arguments(&self) -> &str {
        &self.arguments
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tool, path, arguments, reason } = self;
        let (shown, rest) = arguments.split_at(arguments.floor_char_boundary(SHOWN_BYTES));
        let place = if path.is_empty() { String::new() } else { format!(", at `{path}`") };
        write!(f, "{tool}{place}: {reason}\n  arguments: {shown}{}", if rest.is_empty() { "" } else { "…" })
    }
}

/// What [`check_contracts`](super::check_contracts) found. `Display` lists it, with what to do.
#[derive(Debug, Clone)]
pub struct ContractReport {
    mismatches: Vec<Mismatch>,
    /// Tools for which no valid arguments could be made.
    untested: Vec<String>,
    /// Fields for which no valid value could be made, by tool.
    uncovered: Vec<(String, String)>,
    valid: usize,
    invalid: usize,
}

impl ContractReport {
    pub(super) fn new() -> Self {
        Self { mismatches: Vec::new(), untested: Vec::new(), uncovered: Vec::new(), valid: 0, invalid: 0 }
    }

    /// Whether every tool could be tested, and no parser disagreed with its schema.
    #[must_use]
    pub fn passes(&self) -> bool {
        self.mismatches.is_empty() && self.untested.is_empty()
    }

    /// One for each field at fault, in the order of the tools.
    #[must_use]
    pub fn mismatches(&self) -> &[Mismatch] {
        &self.mismatches
    }

    pub(super) fn count(&mut self, valid: bool) {
        *(if valid { &mut self.valid } else { &mut self.invalid }) += 1;
    }

    pub(super) fn accepted(&mut self, tool: &str, arguments: &str) {
        self.keep_shortest(
            tool,
            String::new(),
            arguments,
            "the schema forbids this, but the parser takes it".into(),
        );
    }

    pub(super) fn refused(&mut self, tool: &str, arguments: &str, problems: &Problems) {
        let (path, message) =
            problems.listed().first().map_or(("", ""), |first| (first.path(), first.message()));
        let reason = format!("the schema allows this, but the parser says: {message}");
        self.keep_shortest(tool, without_indexes(path), arguments, reason);
    }

    pub(super) fn finish_tool(&mut self, tool: &str, tested: bool, uncovered: Vec<String>) {
        self.untested.extend((!tested).then(|| tool.to_owned()));
        self.uncovered.extend(uncovered.into_iter().map(|path| (tool.to_owned(), path)));
    }

    fn keep_shortest(&mut self, tool: &str, path: String, arguments: &str, reason: String) {
        let found = Mismatch { tool: tool.to_owned(), path, arguments: arguments.to_owned(), reason };
        match self.mismatches.iter_mut().find(|known| known.tool == tool && known.path == found.path) {
            Some(known) if known.arguments.len() > arguments.len() => *known = found,
            Some(_) => {}
            None => self.mismatches.push(found),
        }
    }
}

/// `rows[].sku` for `rows[3].sku`.
fn without_indexes(path: &str) -> String {
    let pieces = path.split('[').map(|piece| match piece.trim_start_matches(|c: char| c.is_ascii_digit()) {
        rest if rest.starts_with(']') => rest,
        _ => piece,
    });
    pieces.collect::<Vec<_>>().join("[")
}

impl fmt::Display for ContractReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.mismatches.iter().try_for_each(|mismatch| writeln!(f, "{mismatch}"))?;
        if !self.mismatches.is_empty() {
            writeln!(
                f,
                "State each such rule in the schema with `#[schemars(..)]`, or move it to `validate`."
            )?;
        }
        for (tool, path) in &self.uncovered {
            writeln!(f, "{tool}, at `{}`: no valid value could be made", path.escape_debug())?;
        }
        for tool in &self.untested {
            writeln!(
                f,
                "{tool}: not tested, for want of valid arguments; leave it out with `Toolbox::filter`"
            )?;
        }
        write!(f, "Tried {} valid and {} invalid arguments.", self.valid, self.invalid)
    }
}
