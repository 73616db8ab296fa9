//! `gateway approvals`

use anyhow::{Result, ensure};
use approvals_cli::{Action, Inbox, Program};
use contract_runtime::Principal;

use crate::{accounts::FIRST_APPROVER, files::Files};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// The person who acts. Whoever can run this command is trusted to say
    #[arg(long = "as", global = true, value_name = "NAME", default_value = FIRST_APPROVER)]
    actor: String,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

/// It does not read the configuration, so that an approver needs none of the servers' credentials.
pub async fn run(Args { action, actor, json }: Args, files: &Files) -> Result<()> {
    ensure!(files.config.is_file(), "there is no file {}", files.config.display());
    let program = Program {
        approvals: files.command("approvals"),
        how_to_run: |_| "have the model make the same call again, unless it is still waiting".into(),
        asks_first: true,
    };
    let (_, approver) = files.open_ledger().await?;
    Inbox { approver, actor: Principal::new(actor), json, program }.run(action).await
}
