//! A run's events on standard output.

use std::io::{self, Write};

use contract_runtime::{
    agent::{CallRecord, Event},
    approval::visible,
};

/// Starts each line of the model's, so that none can pass for a preview, an outcome or a question.
const MARGIN: &str = "agent| ";

/// The most characters of a call that are shown. A write's preview shows all of them.
const CALL_CHARS: usize = 200;

#[derive(Default)]
pub(super) struct Screen {
    within_line: bool,
    failure: Option<io::Error>,
}

impl Screen {
    pub(super) fn show(&mut self, event: Event<'_>) {
        let out = &mut io::stdout().lock();
        let written = match event {
            Event::Text(text) => self.text(out, text),
            Event::Attempt(_) if self.within_line => self.text(out, "\n"),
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
        for piece in text.split_inclusive('\n') {
            let margin = if self.within_line { "" } else { MARGIN };
            self.within_line = !piece.ends_with('\n');
            let ending = if self.within_line { "" } else { "\n" };
            write!(out, "{margin}{}{ending}", visible(piece.trim_end_matches('\n')))?;
        }
        Ok(())
    }
}

/// What really happened comes first, and from the toolbox.
fn outcome(out: &mut impl Write, record: &CallRecord) -> io::Result<()> {
    let (call, outcome) = (record.call(), record.outcome());
    let whole =
        format!("{} {}", call.name(), call.arguments().split_whitespace().collect::<Vec<_>>().join(" "));
    let shown: String = whole.chars().take(CALL_CHARS).collect();
    let cut = if shown.len() < whole.len() { "…" } else { "" };
    let replayed = if outcome.is_replay() { ", from the record" } else { "" };
    writeln!(out, "[{}{replayed}] {}{cut}", outcome.code(), visible(&shown))
}
