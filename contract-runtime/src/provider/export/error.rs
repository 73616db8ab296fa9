use std::{collections::HashSet, fmt};

use crate::provider::name::Provider;

/// One reason for a refusal, with its fix, and the tools that it is about.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Fault {
    pub(super) tools: Vec<String>,
    pub(super) message: String,
}

impl Fault {
    pub(super) fn of_tool(name: &str, reason: &str) -> Self {
        Self { tools: vec![name.into()], message: format!("tool `{}`: {reason}", name.escape_debug()) }
    }

    pub(super) fn of_output(name: &str, reason: &str) -> Self {
        Self { tools: Vec::new(), message: format!("output format `{}`: {reason}", name.escape_debug()) }
    }
}

/// Why a provider would refuse a set of tools or an output format. It lists every fault, each with its fix.
#[derive(Clone, PartialEq, Eq)]
pub struct ExportError {
    provider: Provider,
    faults: Vec<Fault>,
}

impl ExportError {
    pub(super) fn unless_empty(provider: Provider, faults: Vec<Fault>) -> Result<(), Self> {
        if faults.is_empty() { Ok(()) } else { Err(Self { provider, faults }) }
    }

    /// The provider whose rules were broken.
    #[must_use]
    pub fn provider(&self) -> Provider {
        self.provider
    }

    /// The names of the tools to change, each once.
    ///
    /// For a limit that tools share, these are the fewest that bring the request within it.
    pub fn tools(&self) -> impl Iterator<Item = &str> {
        let mut seen = HashSet::new();
        let names = self.faults.iter().flat_map(|fault| &fault.tools);
        names.map(String::as_str).filter(move |name| seen.insert(*name))
    }
}

impl fmt::Display for ExportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot export for {}:", self.provider)?;
        let separator = if self.faults.len() == 1 { " " } else { "\n- " };
        self.faults.iter().try_for_each(|fault| write!(f, "{separator}{}", fault.message))
    }
}

/// The same as `Display`, since `unwrap` and `main` print this form.
impl fmt::Debug for ExportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for ExportError {}
