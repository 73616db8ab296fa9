//! `gateway mcp`

use anyhow::{Result, ensure};
use approvals_cli::stop;
use axum::http::Uri;

use crate::{
    files::{Agent, Files},
    running::{Gateway, Options},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: Options,
    /// Send people to this inbox, as `serve` prints it for the same FILE
    #[arg(long, value_name = "URL", value_parser = inbox_url)]
    inbox: Option<String>,
}

/// A proposal's path is added to it, and the model is given the result.
fn inbox_url(text: &str) -> Result<String> {
    let is_web = |url: Uri| {
        matches!(url.scheme_str(), Some("http" | "https")) && url.host().is_some_and(|host| !host.is_empty())
    };
    ensure!(
        text.parse().is_ok_and(is_web) && !text.contains(['?', '#', '@']),
        "it must be like http://127.0.0.1:8788/inbox, with no password, query or fragment"
    );
    Ok(text.trim_end_matches('/').to_owned())
}

/// Serves standard input and output until the input ends, or a signal asks it to stop.
pub async fn run(Args { options, inbox }: Args, files: Files) -> Result<()> {
    let approvals = files.command("approvals");
    let (mut gateway, server, replacer) = Gateway::start(files, &options).await?;
    let server = match inbox {
        Some(inbox) => server.with_approval_url(move |it| format!("{inbox}/proposals/{}", it.id())),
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
