//! From the arguments that rmcp has parsed back to the text that a toolbox checks.

use std::io;

use rmcp::model::JsonObject;
use serde::Serialize;
use serde_json::{
    Serializer,
    ser::{CompactFormatter, Formatter},
};

use super::schemas::EXACT_INTEGERS_END;
use crate::{
    schema::{InputSchema, Limits},
    tool::{Contract, Proposal},
};

/// No Rust integer is as large as this.
const INTEGERS_END: f64 = 1e39;

/// A number that was rounded on its way here stands where the schema wants an exact integer.
pub(super) struct RoundedInteger;

/// rmcp keeps 64-bit integers exact, and reads every other number as a double.
pub(super) fn text(arguments: &JsonObject, schema: &InputSchema) -> Result<String, RoundedInteger> {
    let (text, has_large_doubles) = write(arguments, false);
    if has_large_doubles {
        // Half more is the same double, but no integer. So it fails only where an integer belongs.
        let fits = |text: &str| canonical(schema, text).is_some();
        if fits(&text) && !fits(&write(arguments, true).0) {
            return Err(RoundedInteger);
        }
    }
    Ok(text)
}

/// The most generous limits that a toolbox can have.
fn widest_limits() -> Limits {
    Limits::default().with_input_bytes(usize::MAX).with_depth(Limits::MAX_DEPTH)
}

/// The canonical form under the most generous settings.
fn canonical(schema: &InputSchema, text: &str) -> Option<String> {
    let repaired = schema.coerce(text, &widest_limits());
    schema.canonical(repaired.as_ref().map_or(text, |(strict, _)| strict), &widest_limits()).ok()
}

/// Whether `text` is the call that the proposal came from.
pub(super) fn are_those_of(proposal: &Proposal, tool: &Contract, text: &str) -> bool {
    let repaired = tool.input_schema().coerce(text, &widest_limits());
    let text = repaired.as_ref().map_or(text, |(strict, _)| strict);
    proposal.was_sent_as(text)
        || tool.proposed_arguments(text, &widest_limits()).is_ok_and(|sent| sent == proposal.arguments())
}

fn write(arguments: &JsonObject, add_half: bool) -> (String, bool) {
    let (mut bytes, mut seen) = (Vec::with_capacity(128), false);
    let formatter = LargeDoubles { seen: &mut seen, add_half };
    let written = arguments.serialize(&mut Serializer::with_formatter(&mut bytes, formatter));
    // Parsed JSON always has a text. If it had none, this one would be refused as cut off.
    let text = written.ok().and_then(|()| String::from_utf8(bytes).ok()).unwrap_or_else(|| "{".into());
    (text, seen)
}

struct LargeDoubles<'a> {
    seen: &'a mut bool,
    add_half: bool,
}

impl Formatter for LargeDoubles<'_> {
    fn write_f64<W: io::Write + ?Sized>(&mut self, writer: &mut W, value: f64) -> io::Result<()> {
        let is_large = (EXACT_INTEGERS_END..INTEGERS_END).contains(&value.abs());
        *self.seen |= is_large;
        if is_large && self.add_half {
            return write!(writer, "{value:.0}.5");
        }
        CompactFormatter.write_f64(writer, value)
    }
}
