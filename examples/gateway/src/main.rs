//! An MCP gateway: other people's servers behind pinned definitions, with their writes held for approval.

mod accounts;
mod commands;
mod config;
mod files;
mod renamed;
mod running;
mod tools;

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use approvals_cli::terminal;
use clap::{Parser, Subcommand};

use crate::{
    commands::{approvals, init, mcp, pin, serve},
    files::Files,
};

/// Puts MCP servers behind one endpoint. Reads run, and each write waits for a person and then runs once.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The `mcpServers` file. Its programs are started, and the gateway keeps its own files beside it
    #[arg(long, global = true, value_name = "FILE", env = "GATEWAY_CONFIG")]
    config: Option<PathBuf>,
    /// The ledger of approvals, as a sqlite:// or postgres:// URL [default: a SQLite file beside FILE]
    #[arg(long, global = true, value_name = "URL", env = "GATEWAY_LEDGER", hide_env_values = true)]
    ledger: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    /// Draft each server's list of tools in FILE, with every tool a write
    Init(init::Args),
    /// Show the definitions that are new or have changed, and accept them
    Pin(pin::Args),
    /// Serve an MCP host on standard input and output
    Mcp(mcp::Args),
    /// Serve MCP over HTTP, with the inbox for approvers
    Serve(serve::Args),
    /// List and decide on the writes that models have asked for
    Approvals(approvals::Args),
}

async fn run(Cli { command, config, ledger }: Cli) -> Result<()> {
    let files = Files::beside(config, ledger)?;
    match command {
        Command::Init(args) => init::run(args, &files).await,
        Command::Pin(args) => pin::run(args, &files).await,
        Command::Mcp(args) => Box::pin(mcp::run(args, files)).await,
        Command::Serve(args) => serve::run(args, files).await,
        Command::Approvals(args) => approvals::run(args, &files).await,
    }
}

fn main() -> Result<ExitCode> {
    // The client logs the servers' standard error. rmcp logs what a peer sent as it came, control characters and all.
    terminal::start_logging("warn,contract_runtime::mcp_client=info,rmcp=off");
    let cli = Cli::parse();
    let runtime = tokio::runtime::Runtime::new()?;
    let ended = runtime.block_on(run(cli));
    // A blocking read of standard input would keep the runtime from ending.
    runtime.shutdown_background();
    Ok(ended.inspect_err(terminal::complain).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
}
