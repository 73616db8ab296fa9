//! The way from a model's text to an answer's type.

use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};

use crate::schema::{InputSchema, Limits, Problems, SchemaError};

pub(super) enum AnswerReader<T> {
    Text(fn(&str) -> T),
    Json(Box<InputSchema>, fn(&InputSchema, &str, &Limits) -> Result<T, Problems>),
}

// Providers take only an object as the root. A doc comment here would reach the model.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "WrappedAnswer")]
struct Wrapped<T> {
    value: T,
}

impl<T: DeserializeOwned + JsonSchema> AnswerReader<T> {
    pub(super) fn json(adapts: bool) -> Result<Self, SchemaError> {
        let bare = match InputSchema::of_tool::<T>(None, adapts) {
            // In a field, an enum keeps its variants apart.
            Ok(schema) if schema.strict().is_merged() => SchemaError::new("", "it is an enum"),
            Ok(schema) => return Ok(Self::Json(Box::new(schema), InputSchema::parse)),
            Err(error) => error,
        };
        match InputSchema::of_tool::<Wrapped<T>>(None, adapts) {
            Ok(schema) => Ok(Self::Json(Box::new(schema), |schema, text, limits| {
                Ok(schema.parse::<Wrapped<T>>(text, limits)?.value)
            })),
            // A fault in a struct's field is named by the path that its author knows.
            Err(wrapped) => Err(if bare.path().is_empty() { wrapped } else { bare }),
        }
    }
}

impl<T> AnswerReader<T> {
    pub(super) fn schema(&self) -> Option<&InputSchema> {
        match self {
            Self::Text(_) => None,
            Self::Json(schema, _) => Some(schema),
        }
    }

    pub(super) fn read(&self, text: &str, limits: &Limits) -> Result<T, Problems> {
        match self {
            Self::Text(copy) => Ok(copy(text)),
            // Blank arguments mean `{}`, but a model that says nothing has not answered.
            Self::Json(..) if text.trim().is_empty() => {
                Err(Problems::one("", "the answer is empty; expected a JSON object"))
            }
            Self::Json(schema, parse) => parse(schema, text, limits),
        }
    }
}
