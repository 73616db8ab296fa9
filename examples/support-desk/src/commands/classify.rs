//! `support-desk classify`

use std::io::{self, Read};

use anyhow::{Context, Result, ensure};
use contract_runtime::approval::visible;

use crate::{
    model::ModelChoice,
    tasks,
    terminal::{say, say_json},
};

const MAX_TICKET_BYTES: usize = 64 << 10;

/// The command's options.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The ticket's text, or - for standard input
    #[arg(default_value = "-")]
    ticket: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelChoice,
}

/// Prints the ticket's category and the model's explanation. It fails unless an answer is accepted.
pub async fn run(args: Args) -> Result<()> {
    let agent = tasks::classify(args.model.connect()?).build()?;
    let ticket = read_ticket(args.ticket).context("cannot read the ticket")?;
    let classification = agent.run(&(), ticket).await.into_value()?;
    if args.json {
        return say_json(&classification);
    }
    Ok(say(format_args!("{}: {}", classification.category, visible(&classification.explanation)))?)
}

fn read_ticket(argument: String) -> Result<String> {
    let mut bytes = argument.into_bytes();
    if bytes == b"-" {
        bytes.clear();
        io::stdin().take(MAX_TICKET_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    }
    ensure!(bytes.len() <= MAX_TICKET_BYTES, "it is over the limit of {MAX_TICKET_BYTES} bytes");
    let text = String::from_utf8(bytes).context("it is not UTF-8")?;
    let text = text.trim_start_matches('\u{feff}').trim();
    ensure!(!text.is_empty(), "it is empty");
    Ok(text.replace("\r\n", "\n"))
}
