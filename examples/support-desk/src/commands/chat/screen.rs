//! A run's events on standard output.

use std::io::{self, Write};

use console::{Term, measure_text_width, truncate_str};
use contract_runtime::{
    agent::{CallRecord, Event},
    approval::visible,
};

/// Starts each line of the model's, so that none can pass for a preview, an outcome or a question.
const MARGIN: &str = "agent| ";

/// The width of a call's line where there is no terminal. A write's preview shows all of the call.
const CALL_COLUMNS: usize = 240;

#[derive(Default)]
pub(super) struct Screen {
    /// How much of the current line is written.
    column: usize,
    failure: Option<io::Error>,
}

impl Screen {
    pub(super) fn show(&mut self, event: Event<'_>) {
        let out = &mut io::stdout().lock();
        let written = match event {
            Event::Text(text) => self.text(out, text),
            Event::Attempt(_) if self.column > 0 => self.text(out, "\n"),
            Event::Outcome(record) => outcome(out, record),
            _ => Ok(()),
        };
        self.failure = self.failure.take().or(written.and_then(|()| out.flush()).err());
    }

    /// The first error in writing, which a listener could not return.
    pub(super) fn finish(self) -> io::Result<()> {
        self.failure.map_or(Ok(()), Err)
    }

    fn text(&mut self, out: &mut impl Write, text: &str) -> io::Result<()> {
        let columns = columns().unwrap_or(usize::MAX);
        for piece in text.split_inclusive('\n') {
            if self.column == 0 {
                self.column = MARGIN.len();
                write!(out, "{MARGIN}")?;
            }
            for character in visible(piece.trim_end_matches('\n')).chars() {
                let width = measure_text_width(character.encode_utf8(&mut [0; 4]));
                // The terminal would wrap without the margin.
                if self.column + width > columns {
                    self.column = MARGIN.len();
                    write!(out, "\n{MARGIN}")?;
                }
                self.column += width;
                write!(out, "{character}")?;
            }
            if piece.ends_with('\n') {
                self.column = 0;
                writeln!(out)?;
            }
        }
        Ok(())
    }
}

fn columns() -> Option<usize> {
    Term::stdout().size_checked().map(|(_, columns)| columns.into())
}

/// What really happened comes first, and from the toolbox.
fn outcome(out: &mut impl Write, record: &CallRecord) -> io::Result<()> {
    let (call, outcome) = (record.call(), record.outcome());
    let whole =
        format!("{} {}", call.name(), call.arguments().split_whitespace().collect::<Vec<_>>().join(" "));
    let replayed = if outcome.is_replay() { ", from the record" } else { "" };
    let line = format!("[{}{replayed}] {}", outcome.code(), visible(&whole));
    writeln!(out, "{}", truncate_str(&line, columns().unwrap_or(CALL_COLUMNS), "…"))
}
