//! The schema that an adapted tree was read from.

use serde_json::Value;

use crate::schema::problems::Problem;

/// A schema in draft 2020-12, in which every `$ref` is `#/$defs/Name`.
#[derive(Debug)]
pub(crate) struct Original {
    pub(crate) schema: Value,
    pub(crate) unchecked: Vec<Problem>,
}
