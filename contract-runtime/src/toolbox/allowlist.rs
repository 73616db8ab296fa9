use std::{collections::HashMap, sync::Arc};

use super::entry::Entry;
use crate::tool::{Verdict, explain};

/// No tool has a name that is nearly this long, so a longer one is not compared with any.
const LONGEST_MISSPELLING: usize = 80;

/// The tools that can be called. Their names differ.
pub(super) struct Allowlist<C> {
    in_order: Vec<Arc<Entry<C>>>,
    // A model can look names up but never add one, so a fast hash is safe.
    by_name: HashMap<Box<str>, Arc<Entry<C>>, foldhash::fast::RandomState>,
}

impl<C> Allowlist<C> {
    pub(super) fn new(in_order: Vec<Arc<Entry<C>>>) -> Self {
        let by_name = in_order.iter().map(|tool| (tool.contract.name().into(), Arc::clone(tool))).collect();
        Self { in_order, by_name }
    }

    pub(super) fn in_order(&self) -> &[Arc<Entry<C>>] {
        &self.in_order
    }

    #[inline]
    pub(super) fn get(&self, name: &str) -> Option<&Arc<Entry<C>>> {
        self.by_name.get(name)
    }

    /// Suggests only a near miss: `delete_order` is not a misspelling of `refund_order`.
    pub(super) fn unsupported(&self, name: &str) -> Verdict {
        let is_near = |known: &&str| {
            name.len() <= LONGEST_MISSPELLING
                && name.len().abs_diff(known.len()) <= 2
                && strsim::osa_distance(&name.to_lowercase(), &known.to_lowercase()) <= 2.min(known.len() / 4)
        };
        explain::unsupported_tool(self.in_order.iter().map(|tool| tool.contract.name()).find(is_near))
    }
}
