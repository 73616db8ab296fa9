use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;

use crate::schema::{Arguments, InputSchema, Limits, Problems, SchemaError, strict::Compare};

/// A type that the model can supply. One bound in place of several, so that a missing derive is one error.
#[diagnostic::on_unimplemented(
    message = "the model cannot supply a `{Self}`",
    label = "a parameter needs `Deserialize` and `JsonSchema`",
    note = "add `#[derive(serde::Deserialize, schemars::JsonSchema)]` to your own types in `{Self}`",
    note = "if the server supplies it, write `#[context] name: &{Self}`"
)]
pub trait Argument: DeserializeOwned + JsonSchema {}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned + JsonSchema> Argument for T {}

/// The schema and the parser of a tool's arguments. Holding one spares later calls the bounds.
pub struct Decoder<A> {
    pub(super) schema: fn(Option<Compare<A>>, bool) -> Result<InputSchema, SchemaError>,
    pub(super) generate: fn(SchemaGenerator) -> Schema,
    pub(super) parse: fn(&InputSchema, Arguments<'_>, &Limits) -> Result<A, Problems>,
}

impl<A: Argument> Decoder<A> {
    pub const NEW: Self = Self {
        schema: InputSchema::of_tool::<A>,
        generate: SchemaGenerator::into_root_schema_for::<A>,
        parse: InputSchema::read::<A>,
    };
}
