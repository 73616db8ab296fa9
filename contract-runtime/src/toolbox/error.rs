use std::fmt;

use crate::tool::Defect;

/// A tool's name, and what is wrong with it.
pub(super) type NamedDefect = (String, Defect);

/// Why a toolbox could not be built, merged or narrowed. It names each tool at fault, with the fix.
///
/// ```
/// use contract_runtime::{DynamicTool, Toolbox};
/// use serde_json::json;
///
/// let schema = json!({"properties": {"rows": {"type": "array", "items": {"type": "text"}}}});
/// let tool = DynamicTool::read("import", "Import rows.", schema, |_| Box::pin(async { Ok(()) }));
///
/// let error = Toolbox::<()>::builder().tools(tool).build().unwrap_err();
/// let fault = &error.faults()[0];
/// assert_eq!((fault.tool(), fault.path()), ("import", Some("rows[]")));
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct BuildError {
    faults: Vec<BuildFault>,
}

/// What is wrong with one tool of a [`BuildError`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BuildFault {
    tool: String,
    defect: Defect,
}

impl BuildError {
    pub(super) fn unless_empty(faults: Vec<NamedDefect>) -> Result<(), Self> {
        if faults.is_empty() {
            return Ok(());
        }
        Err(Self { faults: faults.into_iter().map(|(tool, defect)| BuildFault { tool, defect }).collect() })
    }

    /// The names of the tools at fault.
    pub fn tools(&self) -> impl Iterator<Item = &str> {
        self.faults.iter().map(BuildFault::tool)
    }

    /// Each fault as data, in the order of registration.
    #[must_use]
    pub fn faults(&self) -> &[BuildFault] {
        &self.faults
    }
}

impl BuildFault {
    /// The name of the tool.
    #[must_use]
    pub fn tool(&self) -> &str {
        &self.tool
    }

    /// The field at fault, such as `rows[].labels`. It is empty for a schema's root, and `None` outside a schema.
    #[must_use]
    pub fn path(&self) -> Option<&str> {
        match &self.defect {
            Defect::Declaration(_) => None,
            Defect::Arguments(error) | Defect::Result(error) => Some(error.path()),
        }
    }

    /// Whether the path is in the schema of the result, and not of the arguments.
    #[must_use]
    pub fn is_in_result(&self) -> bool {
        matches!(self.defect, Defect::Result(_))
    }

    /// What is wrong and how to fix it, without the tool's name or the path.
    #[must_use]
    pub fn reason(&self) -> &str {
        match &self.defect {
            Defect::Declaration(reason) => reason,
            Defect::Arguments(error) | Defect::Result(error) => error.reason(),
        }
    }
}

impl fmt::Display for BuildFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tool `{}`: ", self.tool.escape_debug())?;
        match &self.defect {
            Defect::Declaration(reason) => f.write_str(reason),
            Defect::Arguments(error) => write!(f, "in its arguments, {error}"),
            Defect::Result(error) => write!(f, "in its result, {error}"),
        }
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.faults.iter().map(BuildFault::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

/// The same as `Display`, since `unwrap` and `main` print this form.
impl fmt::Debug for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for BuildError {}
