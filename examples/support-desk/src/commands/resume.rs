//! `support-desk resume`

use anyhow::{Result, ensure};
use contract_runtime::{Controls, ProposalId, approval::visible};
use serde_json::json;

use crate::{
    desk::{Desk, Storage, staff},
    stop,
    terminal::{say, say_json},
};

/// The command's options.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The proposal's id
    id: ProposalId,
    /// The customer to run it for [default: the one who asked]
    #[arg(long)]
    user: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Runs an approved proposal, or reports what became of it. It fails unless the outcome is `ok`.
pub async fn run(args: Args, storage: &Storage) -> Result<()> {
    let desk = Desk::open(&storage.with_every_tool()).await?;
    let user = match args.user {
        Some(user) => user,
        None => desk.approver.get(args.id, &staff("manager")).await?.principal().id().to_owned(),
    };
    let controls = Controls::new().cancel_on(stop::on_signal()?);
    let outcome = desk.toolbox.resume_with(&desk.session(&user), args.id, controls).await;
    // A write that outlives its deadline may still record how it ended.
    desk.approvals.shut_down().await;

    if args.json {
        say_json(
            &json!({"code": outcome.code(), "replayed": outcome.is_replay(), "text": outcome.model_text()}),
        )?;
    } else {
        let replayed = if outcome.is_replay() { " (from the record; nothing ran now)" } else { "" };
        say(format_args!("{}{replayed}: {}", outcome.code(), visible(outcome.model_text())))?;
    }
    ensure!(outcome.is_ok(), "the write ended as `{}`", outcome.code());
    Ok(())
}
