//! Output in which text from a model or a customer stays text.

use std::{
    env,
    fmt::{Display, Write as _},
    io::{self, IsTerminal, Write},
};

use anyhow::ensure;
use comfy_table::{ContentArrangement, Table, presets};
use contract_runtime::approval::visible;
use serde::Serialize;
use tracing_subscriber::EnvFilter;

/// Prints a line. Unlike `println!`, it does not panic on a closed pipe.
pub fn say(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}

/// Prints a warning on standard error. If nobody reads that, the work goes on.
pub fn warn(line: impl Display) {
    let _ = writeln!(io::stderr(), "warning: {line}");
}

/// Asks on standard error, and fails unless the answer is yes.
pub fn confirm(question: &str) -> anyhow::Result<()> {
    write!(io::stderr(), "{question} [y/N] ")?;
    let mut answer = String::new();
    let is_answered = io::stdin().read_line(&mut answer)? > 0;
    ensure!(is_answered, "no answer was given, so nothing has changed; to answer yes, add --yes");
    ensure!(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"), "nothing has changed");
    Ok(())
}

/// Prints indented JSON, with the control and invisible characters that JSON allows escaped too.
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

/// Logs to standard error what `RUST_LOG` asks for, or else what `default_filter` does.
pub fn start_logging(default_filter: &str) {
    let filter = EnvFilter::new(env::var("RUST_LOG").as_deref().unwrap_or(default_filter));
    let in_colour = io::stderr().is_terminal();
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_ansi(in_colour).with_writer(io::stderr);
    // It would report a closed pipe with `eprintln!`, which panics.
    log.log_internal_errors(false).init();
}

/// Prints why a command, or a part of it, failed.
pub fn complain(error: &anyhow::Error) {
    // A reader such as `head` that has seen enough needs no message.
    if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
        let _ = writeln!(io::stderr(), "error: {error:#}");
    }
}
