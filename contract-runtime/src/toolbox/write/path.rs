//! From a toolbox, which knows nothing of its context, to the code that needs a [`Caller`].

use std::{convert::identity, sync::Arc};

use super::{
    failures::{principal_of, row_unreadable},
    finish, propose, recall,
};
use crate::{
    approval::{Approvals, Record},
    tool::{Call, Caller, ProposalId, Verdict, handler::BoxFuture},
    toolbox::{
        entry::Entry,
        request::{Latitude, Request},
    },
};

/// A ledger with the gates of a write. It hides `C: Caller`, so that a toolbox of reads does not need it.
pub(in crate::toolbox) trait WritePath<C>: Send + Sync {
    fn approvals(&self) -> &Approvals;

    fn propose<'a>(
        &'a self,
        tool: &'a Arc<Entry<C>>,
        request: &'a Request<'a, C>,
        call: &'a Call,
        latitude: Latitude,
    ) -> BoxFuture<'a, Verdict>;

    /// The caller's own proposal with this id.
    fn load<'a>(&'a self, context: &'a C, id: ProposalId) -> BoxFuture<'a, Result<Option<Record>, Verdict>>;

    fn finish<'a>(
        &'a self,
        record: Record,
        tool: Result<&'a Arc<Entry<C>>, Verdict>,
        request: &'a Request<'a, C>,
    ) -> BoxFuture<'a, Verdict>;

    /// What became of this call, if it was started when the toolbox still had its tool.
    fn recall<'a>(&'a self, context: &'a C, call: &'a Call) -> BoxFuture<'a, Option<Verdict>>;
}

impl<C: Caller> WritePath<C> for Approvals {
    fn approvals(&self) -> &Approvals {
        self
    }

    fn propose<'a>(
        &'a self,
        tool: &'a Arc<Entry<C>>,
        request: &'a Request<'a, C>,
        call: &'a Call,
        latitude: Latitude,
    ) -> BoxFuture<'a, Verdict> {
        Box::pin(async move {
            propose::propose(self, tool, request, call, latitude).await.unwrap_or_else(identity)
        })
    }

    fn load<'a>(&'a self, context: &'a C, id: ProposalId) -> BoxFuture<'a, Result<Option<Record>, Verdict>> {
        Box::pin(async move {
            let caller = principal_of("", context)?;
            let record = Approvals::load(self, id).await.map_err(|error| row_unreadable("", &error))?;
            Ok(record.filter(|record| record.terms().principal == caller))
        })
    }

    fn finish<'a>(
        &'a self,
        record: Record,
        tool: Result<&'a Arc<Entry<C>>, Verdict>,
        request: &'a Request<'a, C>,
    ) -> BoxFuture<'a, Verdict> {
        Box::pin(async { finish::finish(self, record, tool, request).await.unwrap_or_else(identity) })
    }

    fn recall<'a>(&'a self, context: &'a C, call: &'a Call) -> BoxFuture<'a, Option<Verdict>> {
        Box::pin(recall::under_another_contract(self, context, call, None))
    }
}
