//! `support-desk mcp`

use std::process;

use anyhow::Result;
use contract_runtime::mcp::Server;

use crate::{
    desk::{Desk, Storage},
    stop,
    tools::Session,
};

/// The command's options.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The customer who is signed in, such as user-a
    #[arg(long)]
    user: String,
    /// Who approves a write
    #[arg(long, value_name = "HOW", value_enum, default_value_t = Approve::Staff)]
    approve: Approve,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Approve {
    /// A member of staff, outside the MCP host
    Staff,
    /// The customer, in the host's confirmation form. Only for a host that you trust to ask
    Form,
}

/// The desk's tools as an MCP server, on no transport yet.
pub fn server(desk: &Desk) -> Server<Session> {
    Server::new("support-desk", env!("CARGO_PKG_VERSION"), desk.toolbox.clone())
        .with_title("Support desk")
        .with_instructions("Look up the customer's orders. Refunds, cancellations and tickets need approval.")
}

/// Serves standard input and output until the input ends, or a signal asks it to stop.
pub async fn run(args: Args, storage: &Storage) -> Result<()> {
    let desk = Desk::open(storage).await?;
    let server = server(&desk).with_approval_hint(|proposal| {
        format!("A member of staff can approve it with `support-desk approvals approve {}`.", proposal.id())
    });
    let server = match args.approve {
        Approve::Staff => server,
        Approve::Form => server.with_form_approval(desk.approver.clone()),
    };
    let stop = stop::on_signal()?;
    tokio::select! {
        ended = server.serve_stdio(desk.session(&args.user)) => Ok(ended?),
        () = stop.cancelled() => {
            desk.approvals.shut_down().await;
            // A blocking read of standard input would keep the runtime from ending.
            process::exit(0)
        }
    }
}
