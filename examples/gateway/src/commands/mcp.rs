//! `gateway mcp`

use anyhow::Result;
use approvals_cli::stop;

use crate::{
    files::{Agent, Files},
    running::{Gateway, Options},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: Options,
    /// Send people to this inbox, as `serve` prints it for the same FILE
    #[arg(long, value_name = "URL")]
    inbox: Option<String>,
}

/// Serves standard input and output until the input ends, or a signal asks it to stop.
pub async fn run(Args { options, inbox }: Args, files: Files) -> Result<()> {
    let approvals = files.command("approvals");
    let (mut gateway, server, replacer) = Gateway::start(files, &options).await?;
    let server = match inbox {
        Some(inbox) => server
            .with_approval_url(move |it| format!("{}/proposals/{}", inbox.trim_end_matches('/'), it.id())),
        None => server.with_approval_hint(move |it| {
            format!(
                "Only the user may approve it, in a terminal of their own: {approvals} approve {}",
                it.id()
            )
        }),
    };
    let stop = stop::on_signal()?;
    let ended = tokio::select! {
        ended = server.serve_stdio(Agent) => ended.map_err(Into::into),
        ended = gateway.follow_changes(&replacer) => ended,
        () = stop.cancelled() => Ok(()),
    };
    gateway.shut_down().await;
    ended
}
