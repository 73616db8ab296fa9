//! `support-desk tools`

use anyhow::Result;
use contract_runtime::{Approvals, Provider};

use crate::{desk::Storage, terminal::say_json};

/// The command's options.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The wire format
    #[arg(long, value_name = "NAME", value_parser = super::provider_parser())]
    provider: Provider,
}

/// Prints what goes under a request's `tools` key.
pub fn run(args: &Args, storage: &Storage) -> Result<()> {
    say_json(&storage.toolbox(Approvals::in_memory().0)?.export(args.provider)?)
}
