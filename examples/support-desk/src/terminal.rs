//! Output in which text from a model or a customer stays text.

use std::{
    fmt::{Display, Write as _},
    io::{self, Write},
};

use comfy_table::{ContentArrangement, Table, presets};
use contract_runtime::approval::visible;
use serde::Serialize;

/// Prints a line. Unlike `println!`, it does not panic on a closed pipe.
///
/// # Errors
/// When standard output cannot be written.
pub fn say(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}

/// Prints indented JSON, with the control and invisible characters that JSON allows escaped too.
///
/// # Errors
/// When standard output cannot be written.
pub fn say_json(value: &impl Serialize) -> anyhow::Result<()> {
    let mut json = String::new();
    for character in serde_json::to_string_pretty(value)?.chars() {
        if character.is_ascii_graphic() || character == '\n' || is_plain(character) {
            json.push(character);
        } else {
            character.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(json, "\\u{unit:04x}"))?;
        }
    }
    Ok(say(json)?)
}

fn is_plain(character: char) -> bool {
    character == ' ' || visible(character.encode_utf8(&mut [0; 4])).chars().eq([character])
}

/// A table that wraps to the terminal's width. Its cells must already be [`visible`].
#[must_use]
pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> Table {
    let mut table = Table::new();
    table.load_style(presets::UTF8_HORIZONTAL_ONLY).set_content_arrangement(ContentArrangement::Dynamic);
    table.set_header(header).add_rows(rows);
    table
}
