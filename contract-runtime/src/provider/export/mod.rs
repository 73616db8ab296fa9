//! Tool definitions and output formats, within each provider's rules.

/// A set of tools that a provider would refuse.
#[derive(Debug)]
pub struct ExportError;
