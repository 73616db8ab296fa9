use std::fmt::{self, Write};

/// What a change means to those who rely on the tool.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Impact {
    /// Only words changed. A model may still behave differently.
    ProseOnly,
    /// Every old call still means the same, and every new result could have been an old one, added fields aside.
    Compatible,
    /// An old call may be refused or mean something else, or a result may surprise its reader.
    Breaking,
}

impl fmt::Display for Impact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::ProseOnly => "prose only",
            Self::Compatible => "compatible",
            Self::Breaking => "breaking",
        })
    }
}

/// One difference between a lock file and a toolbox.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    pub(super) tool: String,
    pub(super) path: String,
    pub(super) impact: Impact,
    pub(super) what: String,
    /// What to do, if it fails.
    pub(super) remedy: Option<&'static str>,
}

impl Change {
    /// The name of the tool.
    #[must_use]
    pub fn tool(&self) -> &str {
        &self.tool
    }

    /// What changed, such as `effect`, `arguments.rows[].qty` or `result.total`. It is empty for a whole tool.
    ///
    /// `[]` is any item, `[1]` a tuple's position, `.*` any value of a map, and `<Tag>` the variant with that tag.
    #[must_use]
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What it means to those who rely on the tool.
    #[must_use]
    pub fn impact(&self) -> Impact {
        self.impact
    }

    /// Whether it fails the check: it breaks without a new version, removes a tool, or makes a write a read.
    #[must_use]
    pub fn fails(&self) -> bool {
        self.remedy.is_some()
    }

    fn detail(&self) -> String {
        let separator = if self.path.is_empty() { "" } else { ": " };
        Visible(&[&self.path, separator, &self.what].concat()).to_string()
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}): {}", Visible(&self.tool), self.impact, self.detail())
    }
}

/// Every difference between a lock file and a toolbox. `Display` lists them by tool, with what to do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Report {
    pub(super) changes: Vec<Change>,
}

impl Report {
    /// The changes, by tool name.
    #[must_use]
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// Whether no change [fails](Change::fails).
    #[must_use]
    pub fn passes(&self) -> bool {
        !self.changes.iter().any(Change::fails)
    }

    /// Whether the file is up to date.
    #[must_use]
    pub fn is_unchanged(&self) -> bool {
        self.changes.is_empty()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for changes in self.changes.chunk_by(|left, right| left.tool == right.tool) {
            let Some(first) = changes.first() else { continue };
            writeln!(f, "{}", Visible(&first.tool))?;
            changes
                .iter()
                .try_for_each(|change| writeln!(f, "  {:10}  {}", change.impact, change.detail()))?;
            let mut remedies: Vec<_> = changes.iter().filter_map(|change| change.remedy).collect();
            remedies.dedup();
            remedies.iter().try_for_each(|remedy| writeln!(f, "  FAILS: {remedy}"))?;
        }
        f.write_str(match (self.is_unchanged(), self.passes()) {
            (true, _) => "No contract has changed.",
            (false, true) => "No change fails. Write the lock file again to record them.",
            (false, false) => "The check fails.",
        })
    }
}

/// Text from a file or a schema, which must not steer a terminal.
pub(super) struct Visible<'a>(pub(super) &'a str);

impl fmt::Display for Visible<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '"' | '\'' | '\\' => f.write_char(c),
            _ => c.escape_debug().fmt(f),
        })
    }
}
