//! The servers at work, and the toolbox that follows their definitions and the pins.

use std::{collections::HashSet, fs, time::Duration};

use anyhow::Result;
use approvals_cli::terminal::warn;
use contract_runtime::{
    Approvals, Approver, Caller, ProposalState, Toolbox,
    mcp::{Replacer, Server},
    mcp_client::{Listing, Pins, Remote},
};
use futures_util::future::{join_all, select_all};
use tokio::time;

use crate::{
    config::{Upstream, Upstreams},
    files::{Agent, Files},
    tools,
};

/// A server that takes longer is offered from its pins meanwhile, since some hosts ask for the tools only once. No call
/// reaches it before they are compared, and the host is told to list the tools again then.
const STARTING_PATIENCE: Duration = Duration::from_secs(2);
const READ_PINS_EVERY: Duration = Duration::from_secs(1);

pub const CHANGED: &str = "its server has changed the tool";

/// The options of both ways to serve.
#[derive(clap::Args)]
pub struct Options {
    /// Keep a write's call open this long for its approval, such as 50s. Many hosts give up after a minute
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    wait: Option<Duration>,
}

pub struct Gateway {
    pub approver: Approver,
    approvals: Approvals,
    files: Files,
    servers: Vec<Served>,
    pins: Pins,
    /// What has been said of the tools that are withheld now.
    complaints: HashSet<String>,
}

struct Served {
    upstream: Upstream,
    remote: Remote,
    /// What the toolbox was built against.
    listing: Option<Listing>,
}

impl Served {
    fn start(upstream: Upstream) -> Self {
        Self { remote: Remote::start(&upstream.name, upstream.endpoint.clone()), upstream, listing: None }
    }

    /// Whether it is known to list something else than the pin of this tool.
    fn has_changed(&self, tool: &str, pins: &Pins) -> bool {
        let both = self.listing.as_ref().zip(pins.get(&self.upstream.name, tool));
        both.is_some_and(|(listing, pin)| listing.difference(pin).is_some())
    }
}

impl Gateway {
    /// Starts the servers, and gives their tools as one MCP server.
    pub async fn start(files: Files, options: &Options) -> Result<(Self, Server<Agent>, Replacer<Agent>)> {
        let (upstreams, pins) = (Upstreams::load(&files.config)?.usable, Pins::read(files.pins())?);
        let (approvals, approver) = files.open_ledger().await?;
        // Its fence does not follow every change of the file, such as another `target`.
        if let count @ 1.. = approver.count(ProposalState::Uncertain, &Agent.principal()).await? {
            let list = files.command("approvals list --state uncertain");
            warn(format_args!(
                "uncertain writes: {count}. Reconcile them before you change their tools. To see them, run: {list}"
            ));
        }
        let servers: Vec<_> = upstreams.into_iter().map(Served::start).collect();
        // One that fails says so in the log, and is tried again.
        let _ = time::timeout(STARTING_PATIENCE, join_all(servers.iter().map(|it| it.remote.list()))).await;

        let mut gateway = Self { approver, approvals, files, servers, pins, complaints: HashSet::new() };
        let server = Server::new("gateway", env!("CARGO_PKG_VERSION"), gateway.toolbox().await?);
        let (server, replacer) = server.with_wait(options.wait.unwrap_or_default()).replaceable();
        Ok((gateway, server, replacer))
    }

    /// Replaces the toolbox whenever a server lists other tools or the pin file changes. It ends only on an error.
    pub async fn follow_changes(&mut self, replacer: &Replacer<Agent>) -> Result<()> {
        let (mut ticks, mut pin_file) = (time::interval(READ_PINS_EVERY), None);
        loop {
            let listings =
                self.servers.iter().map(|it| Box::pin(it.remote.next_listing(it.listing.as_ref())));
            let has_listed = tokio::select! {
                _ = select_all(listings) => true,
                _ = ticks.tick() => false,
            };
            let now =
                Some(fs::metadata(self.files.pins()).ok().map(|file| (file.modified().ok(), file.len())));
            let has_new_pins = pin_file != now && self.read_pins();
            pin_file = now;
            if has_listed || has_new_pins {
                replacer.replace(self.toolbox().await?);
            }
        }
    }

    /// Whether they have changed.
    fn read_pins(&mut self) -> bool {
        let pins = match Pins::read(self.files.pins()) {
            Ok(pins) if pins != self.pins => pins,
            Ok(_) => return false,
            Err(error) => {
                warn(format_args!("{error}; the earlier pins stay in force"));
                return false;
            }
        };
        for served in &mut self.servers {
            // `pin` started its own process of the server, which may be newer than the one here.
            let Upstream { name, tools, .. } = &served.upstream;
            let mut repinned =
                tools.iter().filter(|it| pins.get(name, &it.name) != self.pins.get(name, &it.name));
            if repinned.any(|tool| served.has_changed(&tool.name, &pins)) {
                *served = Served::start(served.upstream.clone());
            }
        }
        self.pins = pins;
        true
    }

    /// The tools that can be offered now. The open proposals of one that has changed go stale.
    async fn toolbox(&mut self) -> Result<Toolbox<Agent>> {
        let mut toolbox = Toolbox::builder().approvals(self.approvals.clone()).build()?;
        let mut complaints = HashSet::new();
        for served in &mut self.servers {
            served.listing = served.remote.last_listing();
            for entry in &served.upstream.tools {
                let complaint = match tools::build(&served.remote, entry, &self.pins, &self.approver) {
                    Ok(tool) => {
                        toolbox = toolbox.merge(&tool)?;
                        continue;
                    }
                    Err(error) => error.to_string(),
                };
                if !self.complaints.contains(&complaint) {
                    warn(&complaint);
                }
                complaints.insert(complaint);
                if served.has_changed(&entry.name, &self.pins)
                    && let Err(error) = self
                        .approvals
                        .make_proposals_stale(&entry.offered_as, &Agent.principal(), CHANGED)
                        .await
                {
                    tracing::error!(%error, "the proposals of a changed tool stay open, though none of them can run");
                }
            }
        }
        if !complaints.is_subset(&self.complaints) {
            warn(format_args!("to review the tools that are withheld, run: {}", self.files.command("pin")));
        }
        self.complaints = complaints;
        Ok(toolbox)
    }

    /// Lets the writes that have started finish, and then ends the servers.
    pub async fn shut_down(&self) {
        self.approvals.shut_down().await;
        join_all(self.servers.iter().map(|served| served.remote.shut_down())).await;
    }
}
