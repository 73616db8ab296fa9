//! What the application has said about its inbox.

use std::{
    sync::Arc,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use http::request::Parts;

use super::{clock::Clock, tools::AnyToolbox};
use crate::{
    approval::{Approvals, Approver},
    tool::{Principal, Proposal, handler::BoxFuture},
    web::Site,
};

const FORM_LIFETIME: Duration = Duration::from_hours(24);

type Authenticate = dyn Fn(Parts) -> BoxFuture<'static, Option<Principal>> + Send + Sync;
type AboutProposal<T> = dyn Fn(&Proposal) -> T + Send + Sync;

#[derive(Clone)]
pub(super) struct Settings {
    pub(super) approver: Approver,
    pub(super) authenticate: Arc<Authenticate>,
    pub(super) site: Site,
    /// The path under which browsers see it, without a slash at its end.
    pub(super) base: String,
    pub(super) name: String,
    pub(super) style: String,
    pub(super) clock: Clock,
    pub(super) sign_in: Option<String>,
    pub(super) sign_out: Option<String>,
    pub(super) links: Vec<(String, String)>,
    pub(super) target_link: Arc<AboutProposal<Option<String>>>,
    pub(super) tools: Option<Arc<dyn AnyToolbox>>,
    pub(super) runs: Arc<AboutProposal<bool>>,
}

impl Settings {
    pub(super) fn approvals(&self) -> &Approvals {
        self.approver.approvals()
    }

    pub(super) fn tools_for(&self, proposal: &Proposal) -> Option<&dyn AnyToolbox> {
        self.tools.as_deref().filter(|tools| tools.has(proposal.tool()))
    }

    /// The tools, if the inbox itself runs this write once it is approved.
    pub(super) fn runner_of(&self, proposal: &Proposal) -> Option<&dyn AnyToolbox> {
        self.tools_for(proposal).filter(|_| (self.runs)(proposal))
    }

    /// Goes into every form, where another site cannot read it. Any replica can check it.
    pub(super) fn form_token(&self, person: &Principal) -> String {
        let issued = since_epoch().as_micros().to_string();
        format!("{issued}.{}", self.approvals().stamp(&["form", &issued, &identity(person)]))
    }

    pub(super) fn accepts_form_token(&self, person: &Principal, token: &str) -> bool {
        self.age_of_form(person, token).is_some_and(|age| age < FORM_LIFETIME)
    }

    /// `None` unless the token is this person's.
    pub(super) fn age_of_form(&self, person: &Principal, token: &str) -> Option<Duration> {
        let (issued, stamp) = token.split_once('.')?;
        let age = since_epoch().saturating_sub(Duration::from_micros(issued.parse().ok()?));
        self.approvals().is_stamp(stamp, &["form", issued, &identity(person)]).then_some(age)
    }
}

fn identity(person: &Principal) -> String {
    serde_json::json!([person.tenant(), person.id()]).to_string()
}

fn since_epoch() -> Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}
