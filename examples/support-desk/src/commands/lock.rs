//! `support-desk lock`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use contract_runtime::{Approvals, lock};

use crate::{terminal::say, tools::toolbox};

/// The command's options.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Compare with the file, and fail on a change that is not safe to ship
    #[arg(long)]
    check: bool,
    /// The lock file [default: contracts.lock.json beside this example's Cargo.toml]
    #[arg(long, hide_default_value = true, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/contracts.lock.json"))]
    file: PathBuf,
}

/// Writes or checks the lock file.
pub fn run(Args { check, file }: &Args) -> Result<()> {
    let toolbox = toolbox(Approvals::in_memory().0)?;
    if !check {
        lock::write(&toolbox, file)?;
        return Ok(say(format_args!("Wrote {}", file.display()))?);
    }
    let report = lock::check(&toolbox, file)?;
    say(&report)?;
    ensure!(report.passes(), "the tools do not keep the contracts in {}", file.display());
    Ok(())
}
