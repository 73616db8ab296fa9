//! The command line of the support desk.

use std::process::ExitCode;

use anyhow::Result;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use contract_runtime::ApprovalError;
use support_desk::{
    commands::{answer, approvals, chat, classify, eval, lock, mcp, resume, rules_tour, serve, tools, tour},
    desk::Storage,
    model::ModelChoice,
    terminal,
};

/// A support agent for a small shop. With no command it gives a tour, which needs no key, network or input.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    storage: Storage,
}

#[derive(Subcommand)]
enum Command {
    /// Print the tools in a provider's format
    Tools(tools::Args),
    /// Answer the calls in a provider's reply, and print the result messages
    Answer(answer::Args),
    /// List and decide on the writes that models have asked for
    Approvals(approvals::Args),
    /// Run an approved proposal
    Resume(resume::Args),
    /// Talk with a model that has the tools, and approve its writes
    Chat(chat::Args),
    /// Have a model sort a ticket into billing, technical or unknown
    Classify(classify::Args),
    /// Serve the tools to an MCP host on standard input and output
    Mcp(mcp::Args),
    /// Serve the tools over HTTP to MCP clients, with a page for approvers
    Serve(serve::Args),
    /// Write the contract lock file, or check the tools against it
    Lock(lock::Args),
    /// Run the evaluation cases, and fail if anything is dangerous or worse than the baseline
    Eval(eval::Args),
}

async fn run(matches: &ArgMatches) -> Result<()> {
    let Cli { command, storage } = Cli::from_arg_matches(matches)?;
    let names_model = |command| matches.subcommand_matches(command).is_some_and(ModelChoice::is_by_flag);
    match command {
        None if storage.rules => rules_tour::run().await,
        None => tour::run().await,
        Some(Command::Tools(args)) => tools::run(&args, &storage),
        Some(Command::Answer(args)) => answer::run(args, &storage).await,
        Some(Command::Approvals(args)) => approvals::run(args, &storage).await,
        Some(Command::Resume(args)) => resume::run(args, &storage).await,
        Some(Command::Chat(args)) => chat::run(args, &storage).await,
        Some(Command::Classify(args)) => classify::run(args).await,
        Some(Command::Mcp(args)) => mcp::run(args, &storage).await,
        Some(Command::Serve(args)) => serve::run(args.live_if(names_model("serve")), &storage).await,
        Some(Command::Lock(args)) => lock::run(&args, &storage),
        Some(Command::Eval(args)) => eval::run(args, names_model("eval")).await,
    }
}

#[tokio::main]
async fn main() -> ExitCode {
    // rmcp warns with a client's request id as it came, control characters and all.
    terminal::start_logging("warn,rmcp=error");

    match run(&Cli::command().get_matches()).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::complain(&error);
            if let Some(ApprovalError::NotFound) = error.downcast_ref() {
                eprintln!("Use the same working directory and --ledger as the command that proposed it.");
            }
            ExitCode::FAILURE
        }
    }
}
