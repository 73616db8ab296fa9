//! A shop, its ledger and its inbox, with a browser that keeps one cookie.

use std::{
    fs,
    future::ready,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, UNIX_EPOCH},
};

use contract_runtime::{
    Approvals, Approver, Call, Controls, Digest, Keys, Outcome, Proposal, ProposalId, ProposalState, Toolbox,
    approval::{
        ApprovalsBuilder, LedgerError, ManualClock,
        ledger::{
            Insertion, Ledger, LedgerFuture, Listing, Lookup, MemoryLedger, Quotas, Row, Snapshot, Timestamp,
        },
    },
    inbox::{Inbox, SettingError},
};
use serde_json::{Value, json};
use tempfile::TempDir;
use web_tests::shop::{self, Session};

use crate::rig::{Answer, person, request, send};

/// 2026-07-01 10:00 UTC.
const START: Duration = Duration::from_hours(495_250);

pub struct Office {
    pub inbox: Inbox,
    pub approver: Approver,
    pub toolbox: Toolbox<Session>,
    pub clock: ManualClock,
    pub ledger: Arc<Unsteady>,
    world: TempDir,
    cookie: Mutex<String>,
}

impl Office {
    pub fn new() -> Self {
        Self::with(Approvals::builder(), Ok)
    }

    pub fn running() -> Self {
        Self::with(Approvals::builder(), Inbox::run_on_approval)
    }

    pub fn with(
        settings: ApprovalsBuilder,
        adjust: impl FnOnce(Inbox) -> Result<Inbox, SettingError>,
    ) -> Self {
        let (clock, world) = (ManualClock::starting_at(UNIX_EPOCH + START), TempDir::new().unwrap());
        let ledger = Arc::new(Unsteady {
            inner: MemoryLedger::new().with_clock(clock.clone()),
            is_down: false.into(),
        });
        let (approvals, approver) =
            settings.max_open_proposals(5000).build(ledger.clone(), Keys::new("k", [1; 32]).unwrap());
        let (toolbox, folder) = (shop::toolbox(approvals).unwrap(), world.path().to_owned());
        let inbox = bare_inbox(approver.clone()).with_toolbox(toolbox.clone(), move |proposal: Proposal| {
            let customer = proposal.principal().clone();
            ready((customer.id() != "gone").then(|| Session { customer, world: folder.clone() }))
        });
        Self {
            inbox: adjust(inbox).unwrap(),
            approver,
            toolbox,
            clock,
            ledger,
            world,
            cookie: Mutex::default(),
        }
    }

    pub fn session(&self, customer: &str) -> Session {
        Session { customer: person(customer), world: self.world.path().to_owned() }
    }

    pub fn paid(&self) -> Vec<String> {
        self.session("").paid()
    }

    /// Makes a condition such as `order-1.frozen` hold, or not.
    pub fn set(&self, condition: &str, holds: bool) {
        let file = self.world.path().join(condition);
        if holds { fs::write(file, "") } else { fs::remove_file(file) }.unwrap();
    }

    pub async fn call(&self, customer: &str, tool: &str, arguments: Value, controls: Controls) -> Outcome {
        let call = Call::new("1", tool, arguments.to_string());
        self.toolbox.dispatch_or_resume(&self.session(customer), &call, controls).await
    }

    pub async fn ask(&self, customer: &str, tool: &str, arguments: Value) -> Proposal {
        let outcome = self.call(customer, tool, arguments, Controls::new()).await;
        outcome.proposal().unwrap_or_else(|| panic!("{outcome:?}")).clone()
    }

    pub async fn refund(&self, order_id: &str, cents: u32) -> Proposal {
        self.ask("ada", "refund", json!({"order_id": order_id, "cents": cents})).await
    }

    pub async fn state(&self, proposal: &Proposal) -> ProposalState {
        self.approver.get(proposal.id(), &person("maria")).await.unwrap().state()
    }

    /// As a browser, which follows the inbox's own redirects.
    pub async fn browse(&self, name: &str, path: &str, form: Option<&str>) -> Answer {
        let mut answer = self.browse_once(name, path, form).await;
        while answer.header("location").starts_with("/inbox") {
            answer = self.browse_once(name, answer.header("location"), None).await;
        }
        answer
    }

    pub async fn browse_once(&self, name: &str, path: &str, form: Option<&str>) -> Answer {
        let cookie = self.cookie.lock().unwrap().clone();
        let head = request(if form.is_some() { "POST" } else { "GET" }, path, name);
        let head = head.header("accept", "text/html").header("cookie", cookie);
        let answer = send(&self.inbox, head, form.unwrap_or_default().to_owned()).await;
        if let Some((cookie, _)) = answer.header("set-cookie").split_once(';') {
            cookie.clone_into(&mut self.cookie.lock().unwrap());
        }
        answer
    }

    pub async fn list(&self, query: &str) -> Answer {
        self.browse("maria", &format!("/inbox/?{query}"), None).await
    }

    pub async fn page(&self, name: &str, proposal: &Proposal) -> Answer {
        self.browse(name, &path(proposal), None).await
    }

    /// Opens the proposal's page, and submits its form with these fields.
    pub async fn press(&self, name: &str, proposal: &Proposal, fields: &[(&str, &str)]) -> Answer {
        let form = filled(&self.page(name, proposal).await, fields);
        self.browse(name, &path(proposal), Some(&form)).await
    }

    pub async fn get(&self, name: &str, path: &str) -> Answer {
        send(&self.inbox, request("GET", path, name).header("accept", "application/json"), "").await
    }

    pub async fn post(&self, name: &str, path: &str, body: Value) -> Answer {
        let head = request("POST", path, name).header("content-type", "application/json; charset=utf-8");
        send(&self.inbox, head, body.to_string()).await
    }

    pub async fn act(&self, name: &str, proposal: &Proposal, action: &str) -> Answer {
        self.post(name, &path(proposal), json!({"action": action, "digest": proposal.digest()})).await
    }

    pub async fn actions(&self, name: &str, proposal: &Proposal) -> Value {
        self.get(name, &path(proposal)).await.json()["actions"].take()
    }
}

pub fn bare_inbox(approver: Approver) -> Inbox {
    Inbox::new("inbox/", approver, async |request| request.extensions.get().cloned())
        .with_sign_in("/login?next=")
}

pub fn path(proposal: &Proposal) -> String {
    format!("/inbox/proposals/{}", proposal.id())
}

/// The page's hidden fields, and these.
pub fn filled(page: &Answer, fields: &[(&str, &str)]) -> String {
    let mut form = form_urlencoded::Serializer::new(String::new());
    for name in ["form_token", "digest"] {
        if let Some((_, rest)) = page.text.split_once(&format!(r#"name="{name}" value=""#)) {
            form.append_pair(name, rest.split_once('"').unwrap().0);
        }
    }
    form.extend_pairs(fields).finish()
}

/// A ledger without searches, which can be switched off.
pub struct Unsteady {
    inner: MemoryLedger,
    is_down: AtomicBool,
}

impl Unsteady {
    pub fn set_down(&self, is_down: bool) {
        self.is_down.store(is_down, Ordering::SeqCst);
    }
}

impl Ledger for Unsteady {
    fn id(&self) -> [u8; 16] {
        self.inner.id()
    }

    fn find(&self, lookup: Lookup) -> LedgerFuture<'_, Snapshot> {
        if self.is_down.load(Ordering::SeqCst) {
            return Box::pin(ready(Err(LedgerError::new("password hunter2 was refused"))));
        }
        self.inner.find(lookup)
    }

    fn insert<'a>(&'a self, row: &'a Row, event: &'a str, cap: u32) -> LedgerFuture<'a, Insertion> {
        self.inner.insert(row, event, cap)
    }

    fn update<'a>(
        &'a self,
        row: &'a Row,
        event: &'a str,
        before: Option<Timestamp>,
    ) -> LedgerFuture<'a, bool> {
        self.inner.update(row, event, before)
    }

    fn list(&self, listing: Listing) -> LedgerFuture<'_, Vec<Row>> {
        self.inner.list(listing)
    }

    fn due(&self, tenant: Option<Digest>, by: Timestamp, limit: u32) -> LedgerFuture<'_, Vec<Row>> {
        self.inner.due(tenant, by, limit)
    }

    fn events(&self, id: ProposalId) -> LedgerFuture<'_, Vec<String>> {
        self.inner.events(id)
    }

    fn prune(&self, by: Timestamp, limit: u32) -> LedgerFuture<'_, u32> {
        self.inner.prune(by, limit)
    }

    fn quotas(&self) -> Option<&dyn Quotas> {
        self.inner.quotas()
    }
}
