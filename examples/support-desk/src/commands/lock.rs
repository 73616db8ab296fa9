//! `support-desk lock`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use contract_runtime::{Approvals, lock};

use crate::{desk::Storage, terminal::say};

/// The command's options.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Compare with the file, and fail on a change that is not safe to ship
    #[arg(long)]
    check: bool,
    /// The lock file [default: contracts.lock.json, or with --rules rules.lock.json, in this example's folder]
    #[arg(long)]
    file: Option<PathBuf>,
}

/// Writes or checks the lock file.
pub fn run(Args { check, file }: &Args, storage: &Storage) -> Result<()> {
    let name = if storage.rules { "rules.lock.json" } else { "contracts.lock.json" };
    let file = &file.clone().unwrap_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join(name));
    let toolbox = storage.toolbox(Approvals::in_memory().0)?;
    if !check {
        lock::write(&toolbox, file)?;
        return Ok(say(format_args!("Wrote {}", file.display()))?);
    }
    let report = lock::check(&toolbox, file)?;
    say(&report)?;
    ensure!(report.passes(), "the tools do not keep the contracts in {}", file.display());
    Ok(())
}
