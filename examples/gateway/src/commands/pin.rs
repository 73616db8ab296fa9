//! `gateway pin`

use anyhow::{Result, anyhow, ensure};
use approvals_cli::terminal::{complain, confirm, say};
use contract_runtime::{
    Approvals, Caller,
    approval::visible,
    mcp_client::{Listing, Pins, Remote},
};
use futures_util::future::join_all;

use super::ask::listing_of;
use crate::{
    config::{ToolEntry, Upstreams},
    files::{Agent, Files},
    running::CHANGED,
    tools,
};

#[derive(clap::Args)]
pub struct Args {
    /// Accept them without asking
    #[arg(long, short)]
    yes: bool,
}

/// What a person is asked to accept.
struct Review {
    pins: Pins,
    new: usize,
    /// The names under which the tools that have changed are offered.
    changed: Vec<String>,
    mistakes: Vec<anyhow::Error>,
}

/// A server that is down or a tool that cannot be offered makes it fail, but only after the others are pinned.
pub async fn run(Args { yes }: Args, files: &Files) -> Result<()> {
    let Upstreams { usable: upstreams, has_mistakes } = Upstreams::load(&files.config)?;
    let pins = Pins::read(files.pins())?;
    let listings = join_all(upstreams.iter().map(|it| listing_of(&it.name, it.endpoint.clone()))).await;

    let mut review = Review { pins, new: 0, changed: Vec::new(), mistakes: Vec::new() };
    for (upstream, listed) in upstreams.iter().zip(listings) {
        match listed {
            Ok((remote, listing)) => {
                upstream.tools.iter().try_for_each(|tool| review.show(&remote, &listing, tool))?;
            }
            Err(error) => review.mistakes.push(error),
        }
    }
    let Review { pins, new, changed, mistakes } = review;
    mistakes.iter().for_each(complain);
    if new + changed.len() == 0 {
        say("No definition is new or has changed.")?;
    } else {
        let counts = format!("{new} new and {} changed definitions", changed.len());
        if !yes {
            confirm(&format!("A model will read every word of these. Accept {counts}?"))?;
        }
        if !changed.is_empty() {
            let (approvals, _) = files.open_ledger().await?;
            for tool in &changed {
                approvals.make_proposals_stale(tool, &Agent.principal(), CHANGED).await?;
            }
        }
        pins.write(files.pins())?;
        say(format_args!("Pinned {counts} in {}.", files.pins().display()))?;
    }
    ensure!(mistakes.is_empty() && !has_mistakes, "some tools cannot be offered; the others can");
    Ok(())
}

impl Review {
    fn show(&mut self, remote: &Remote, listing: &Listing, entry: &ToolEntry) -> Result<()> {
        let (server, effect) = (remote.name(), entry.effect);
        let Some(listed) = listing.get(&entry.name) else {
            let fault = listing.malformed().find(|(name, _)| *name == entry.name).map(|(_, fault)| fault);
            self.mistakes.push(anyhow!(
                "{}: {}",
                entry.place,
                fault.unwrap_or("the server has no such tool")
            ));
            return Ok(());
        };
        match self.pins.get(server, &entry.name).map(|pin| listing.difference(pin)) {
            None => {
                say(format_args!("New {effect} of {}: {listed}\n", visible(server)))?;
                self.new += 1;
            }
            Some(Some(difference)) => {
                say(format_args!(
                    "Changed {effect} of {}: {}\n{difference}\n",
                    visible(server),
                    visible(&entry.name)
                ))?;
                self.changed.push(entry.offered_as.clone());
            }
            Some(None) => {}
        }
        self.pins.accept(server, listed.clone());
        self.mistakes.extend(tools::build(remote, entry, &self.pins, &Approvals::in_memory().1).err());
        Ok(())
    }
}
