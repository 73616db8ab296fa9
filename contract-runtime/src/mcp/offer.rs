//! The tools that a server has at one moment.

use std::{fmt, sync::Arc};

use rmcp::model::Tool;
use tokio::sync::watch;

use super::listing::{Era, Listing};
use crate::{tool::Contract, toolbox::Toolbox};

pub(super) struct Offer<C> {
    pub(super) toolbox: Toolbox<C>,
    listing: Listing,
}

impl<C> Offer<C> {
    pub(super) fn new(toolbox: Toolbox<C>) -> Arc<Self> {
        Arc::new(Self { listing: Listing::new(toolbox.contracts()), toolbox })
    }

    pub(super) fn tools(&self, era: Era) -> impl Iterator<Item = (&Contract, &Tool)> {
        self.toolbox.contracts().zip(self.listing.tools(era))
    }
}

/// Gives a running server other tools. [`Server::replaceable`](super::Server::replaceable) makes one.
pub struct Replacer<C = ()>(pub(super) watch::Sender<Arc<Offer<C>>>);

impl<C> Replacer<C> {
    /// Serves `toolbox` from now on, and tells the clients to list the tools again. Calls under way go on as they began.
    ///
    /// Build it with the same approvals, so that earlier writes are still found.
    pub fn replace(&self, toolbox: Toolbox<C>) {
        self.0.send_replace(Offer::new(toolbox));
    }
}

impl<C> Clone for Replacer<C> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<C> fmt::Debug for Replacer<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replacer").finish_non_exhaustive()
    }
}
