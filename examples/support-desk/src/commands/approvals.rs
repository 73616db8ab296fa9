//! `support-desk approvals`: the inbox of the people who decide.

use anyhow::Result;
use approvals_cli::{Action, Amend, Inbox, Program};

use crate::desk::{Desk, Storage, staff};

/// The command's options.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// The member of staff who acts. Whoever can run this command is trusted to say
    #[arg(long = "as", global = true, value_name = "NAME", default_value = "manager")]
    actor: String,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    #[command(flatten)]
    OnLedger(Action),
    /// Change an open proposal's arguments. The new proposal needs its own approval
    Amend(Amend),
}

/// Carries out one action, and prints what it leaves.
pub async fn run(Args { command, actor, json }: Args, storage: &Storage) -> Result<()> {
    let desk = Desk::open(&storage.with_every_tool()).await?;
    let program = Program {
        approvals: "support-desk approvals".into(),
        how_to_run: |id| format!("support-desk resume {id}"),
        asks_first: false,
    };
    let inbox = Inbox { approver: desk.approver.clone(), actor: staff(&actor), json, program };
    match command {
        Command::OnLedger(action) => inbox.run(action).await,
        Command::Amend(amend) => inbox.amend(amend, &desk.toolbox, |asker| desk.session(asker.id())).await,
    }
}
