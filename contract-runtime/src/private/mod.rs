//! What the macros expand to. It is not public API, and changes without notice.

#![expect(
    missing_debug_implementations,
    clippy::must_use_candidate,
    clippy::return_self_not_must_use,
    reason = "only generated code uses these items"
)]

mod arguments;
mod description;
mod fields;
mod handler;
mod hook;
mod inputs;
mod likeness;
mod returns;
mod spec;

pub use std::{marker::Sync, result::Result, sync::Arc, vec::Vec};

pub use arguments::{Argument, Decoder};
pub use contract_macros::{tool, tools};
pub use fields::deserialize_fields;
pub use hook::{Answer, advised, authorized, capped, displayed, hook, needed, validated};
pub use likeness::pair;
pub use returns::probe;
pub use schemars::{self, JsonSchema};
pub use serde::{self, Deserialize, Deserializer};
pub use spec::{Receiver, Spec};

pub use crate::tool::{Definition, Provides, Reads, Tool, Tools, Writes};
