use serde_json::Value;

use super::{
    compile::{self, Purpose},
    error::SchemaError,
    explain::{self, Author},
    limits::Limits,
    node::{Float, Graph},
    problems::Problems,
    text::{
        canonical::{self, Numbers},
        path::Locator,
    },
    walk::{self, Note},
};

/// Checks JSON text against a JSON Schema (2020-12) as it stands, with no strict rewrite.
///
/// Formats are enforced, and a key that appears twice is refused.
///
/// ```
/// use contract_runtime::{Limits, schema::Checker};
/// use serde_json::json;
///
/// let checker = Checker::new(&json!({"properties": {"cents": {"type": "integer", "minimum": 1}}}))?;
/// assert!(checker.check(r#"{"cents": 250.0}"#, &Limits::default()).is_ok());
/// assert!(checker.check(r#"{"cents": 1, "cents": 2}"#, &Limits::default()).is_err());
/// # Ok::<(), contract_runtime::schema::SchemaError>(())
/// ```
///
#[doc = include_str!("checker.md")]
#[derive(Debug)]
pub struct Checker {
    graph: Graph,
}

impl Checker {
    /// Compiles a schema.
    ///
    /// # Errors
    /// When it is malformed, or has a keyword, format or pattern that is not enforced.
    pub fn new(schema: &Value) -> Result<Self, SchemaError> {
        compile::compile(schema, Purpose::Verdict).map(|graph| Self { graph })
    }

    /// Checks one JSON text, within the limits on input size and depth.
    ///
    /// # Errors
    /// When the text is malformed, over a limit or outside the schema.
    pub fn check(&self, text: &str, limits: &Limits) -> Result<(), Problems> {
        within_size(text, limits)?;
        check(&self.graph, text, limits.depth(), Author::Model).map(drop)
    }
}

/// The canonical form of a JSON text by RFC 8785, in which every number is a double.
///
/// Arguments are hashed in [another form](super::InputSchema::canonical), which keeps large integers exact.
///
/// ```
/// let canonical = contract_runtime::schema::canonical_json(r#"{"b": 1.50, "a": "\u0041"}"#)?;
/// assert_eq!(canonical, r#"{"a":"A","b":1.5}"#);
/// # Ok::<(), contract_runtime::schema::Problems>(())
/// ```
///
/// # Errors
/// When the text is malformed, repeats a key, nests deeper than [`Limits::MAX_DEPTH`] or has a number that
/// overflows a double.
pub fn canonical_json(text: &str) -> Result<String, Problems> {
    check(&compile::anything(), text, Limits::MAX_DEPTH, Author::Model)?;
    canonical_form(text, Numbers::Doubles)
}

pub(super) fn canonical_form(checked: &str, numbers: Numbers) -> Result<String, Problems> {
    canonical::form(checked, 0, numbers)
        .map_err(|at| Problems::one(Locator::new(checked).path(at), explain::overflow(Float::Double)))
}

#[inline]
pub(super) fn within_size(text: &str, limits: &Limits) -> Result<(), Problems> {
    if text.len() > limits.input_bytes() {
        Err(explain::too_long(text.len(), limits.input_bytes()))
    } else {
        Ok(())
    }
}

#[inline]
pub(super) fn check(graph: &Graph, text: &str, depth: usize, author: Author) -> Result<Vec<Note>, Problems> {
    walk::check(graph, graph.root, text, depth).ok_or_else(|| explain::problems(graph, text, depth, author))
}
