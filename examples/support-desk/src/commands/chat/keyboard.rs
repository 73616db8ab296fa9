//! Lines from standard input.

use std::{
    io::{self, IsTerminal, Write},
    thread,
};

use anyhow::{Context, Result};
use contract_runtime::{Cancellation, approval::visible};
use tokio::sync::oneshot;

use crate::terminal::say;

/// Asks for a line, and trims it. `None` means the end of input, or Ctrl-C.
pub(super) async fn line(prompt: &str, interrupt: &Cancellation) -> Result<Option<String>> {
    write!(io::stdout(), "{prompt}").and_then(|()| io::stdout().flush())?;
    // Tokio's own stdin would keep the program from exiting while it waits for a line.
    let (sender, receiver) = oneshot::channel();
    thread::spawn(|| sender.send(io::stdin().lines().next().transpose()));
    let line = tokio::select! {
        biased;
        () = interrupt.cancelled() => None,
        line = receiver => line?.context("cannot read standard input")?,
    };
    let line = line.map(|line| line.trim_start_matches('\u{feff}').trim().to_owned());
    // A terminal has shown what was typed. A pipe has not.
    if line.is_none() || !io::stdin().is_terminal() {
        say(visible(line.as_deref().unwrap_or_default()))?;
    }
    Ok(line)
}

/// A "yes" that was typed while the model wrote is no answer to a preview that comes later.
pub(super) fn discard_typed_ahead() -> io::Result<()> {
    #[cfg(unix)]
    if io::stdin().is_terminal() {
        rustix::termios::tcflush(io::stdin(), rustix::termios::QueueSelector::IFlush)?;
    }
    Ok(())
}
