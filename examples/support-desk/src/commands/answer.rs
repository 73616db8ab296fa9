//! `support-desk answer`

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use contract_runtime::{
    Controls, Provider,
    approval::visible,
    provider::{Reply, ReplyLimits, StopReason},
};

use crate::{
    desk::{Desk, Storage},
    terminal::say_json,
};

/// The command's options.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The wire format of the reply
    #[arg(long, value_name = "NAME", value_parser = super::provider_parser())]
    provider: Provider,
    /// The customer who is signed in, such as user-a
    #[arg(long)]
    user: String,
    /// The input is a stream of events, not one JSON reply
    #[arg(long)]
    stream: bool,
    /// With --rules: the model has read nothing that an outsider wrote, so allowances and grants apply
    #[arg(long)]
    trusted_history: bool,
    /// The reply, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
}

/// Runs the reply's reads, holds its writes, and prints one result for each call.
///
/// With `--rules`, a write runs if it is approved, or an allowance or a grant covers it.
pub async fn run(args: Args, storage: &Storage) -> Result<()> {
    ensure!(storage.rules || !args.trusted_history, "--trusted-history has no effect without --rules");
    let source =
        if args.file == Path::new("-") { "standard input".into() } else { args.file.to_string_lossy() };
    let reply =
        read_reply(&args).with_context(|| format!("cannot read a reply from {}", visible(&source)))?;
    if !matches!(reply.stop_reason(), StopReason::Calls | StopReason::Done) {
        eprintln!("No call was run: the reply did not finish normally ({}).", reply.stop_reason());
    }

    let desk = Desk::open(storage).await?;
    let (session, mut outcomes) = (desk.session(&args.user), Vec::new());
    for call in reply.calls() {
        let outcome = if storage.rules {
            let controls =
                if args.trusted_history { Controls::new().trusted_history() } else { Controls::new() };
            desk.toolbox.dispatch_or_resume(&session, call, controls).await
        } else {
            desk.toolbox.dispatch(&session, call).await
        };
        if let Some(proposal) = outcome.proposal() {
            eprintln!("A write is held; see `support-desk approvals show {}`.", proposal.id());
        }
        outcomes.push(outcome);
    }
    // A write that outlives its deadline may still record how it ended.
    desk.approvals.shut_down().await;
    say_json(&reply.result_messages(&outcomes)?)
}

fn read_reply(Args { provider, stream, file, .. }: &Args) -> Result<Reply> {
    let input: Box<dyn Read> =
        if file == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(file)?) };
    let limits = ReplyLimits::default();
    let limit = if *stream { limits.stream_bytes() } else { limits.bytes() };
    let mut bytes = Vec::new();
    input.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= limit, "it is over the limit of {limit} bytes");
    let text = String::from_utf8(bytes).context("it is not UTF-8")?;
    Ok(if *stream { provider.parse_stream(&text)? } else { provider.parse_reply(&text)? })
}
