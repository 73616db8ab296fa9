use std::{sync::Arc, time::Duration};

use super::policy::Policy;

#[derive(Debug, Clone)]
pub(super) struct Settings {
    pub(super) proposal_lifetime: Duration,
    pub(super) approval_lifetime: Duration,
    pub(super) denial_hold: Duration,
    pub(super) open_proposals: u32,
    pub(super) grace: Duration,
    pub(super) retention: Duration,
    pub(super) ledger_timeout: Duration,
    pub(super) policies: Vec<Arc<dyn Policy>>,
    pub(super) view_policies: Vec<Arc<dyn Policy>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            proposal_lifetime: Duration::from_hours(24),
            approval_lifetime: Duration::from_mins(10),
            denial_hold: Duration::from_mins(10),
            open_proposals: 100,
            grace: Duration::from_mins(1),
            retention: Duration::from_hours(30 * 24),
            ledger_timeout: Duration::from_secs(30),
            policies: Vec::new(),
            view_policies: Vec::new(),
        }
    }
}
