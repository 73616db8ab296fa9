//! A server, its ledger and its bank.

use std::{future::ready, io, net::Ipv4Addr, sync::Arc, time::Duration};

use contract_runtime::{
    Approvals, Approver, Principal, Proposal, Token,
    approval::Query,
    mcp::{HttpService, Refusal, Server},
};
use mcp_tests::{Bank, User};
use serde_json::{Value, json};
use tokio::{io::duplex, net::TcpListener, task::JoinHandle};

use crate::client::{Client, Endpoint, OLDEST, SESSIONS, STATELESS};

#[derive(Debug, Clone, Copy)]
pub enum Way {
    Pipe(&'static str),
    Http(&'static str),
}

pub const EVERY_WAY: [Way; 6] = [
    Way::Pipe(OLDEST),
    Way::Pipe(SESSIONS),
    Way::Pipe(STATELESS),
    Way::Http(OLDEST),
    Way::Http(SESSIONS),
    Way::Http(STATELESS),
];

pub struct Rig {
    pub server: Server<User>,
    pub approvals: Approvals,
    pub approver: Approver,
    pub bank: Arc<Bank>,
}

impl Rig {
    pub fn new() -> Self {
        Self::on(Approvals::builder().grace(Duration::from_hours(1)).in_memory())
    }

    pub fn on((approvals, approver): (Approvals, Approver)) -> Self {
        let server = Server::new("bank", "1.2.3", mcp_tests::tools(approvals.clone()).build().unwrap());
        Self { server, approvals, approver, bank: Arc::default() }
    }

    pub fn with(self, change: impl FnOnce(Server<User>) -> Server<User>) -> Self {
        Self { server: change(self.server), ..self }
    }

    pub fn with_forms(self) -> Self {
        let approver = self.approver.clone();
        self.with(|server| server.with_form_approval(approver))
    }

    pub fn user(&self, name: &str) -> User {
        User { name: name.into(), bank: Arc::clone(&self.bank) }
    }

    /// An open client that has forms.
    pub async fn connect(&self, way: Way, user: &str) -> Client {
        let mut client = self.reach(way, user).await;
        client.open(json!({"elicitation": {}})).await;
        client
    }

    pub async fn reach(&self, way: Way, user: &str) -> Client {
        match way {
            Way::Pipe(revision) => self.pipe(revision, user).0,
            Way::Http(revision) => Client::on_http(revision, listen(self.service(), user).await),
        }
    }

    pub fn pipe(&self, revision: &'static str, user: &str) -> (Client, JoinHandle<io::Result<()>>) {
        let ((to_server, input), (output, from_server)) = (duplex(4096), duplex(4096));
        let serving = tokio::spawn(self.server.clone().serve_streams(self.user(user), input, output));
        (Client::on_pipe(revision, from_server, to_server), serving)
    }

    pub fn service(&self) -> HttpService<User> {
        let bank = Arc::clone(&self.bank);
        let authenticate =
            move |request| ready(User::of_request(&request, &bank).ok_or_else(Refusal::unauthorized));
        self.server.clone().into_http_service(authenticate)
    }

    pub async fn only_proposal(&self) -> Proposal {
        let page = self.approver.list(Query::all(), &manager()).await.unwrap();
        let [proposal] = page.proposals() else { panic!("not one proposal: {page:?}") };
        proposal.clone()
    }

    pub async fn approve(&self) -> Token {
        let proposal = self.only_proposal().await;
        self.approver.approve(proposal.id(), proposal.digest(), &manager()).await.unwrap()
    }

    /// Has a slow payment of 5 cents approved, and returns when it is running.
    pub async fn start_slow_payment(&self, client: &mut Client) {
        client.call("pay_slowly", json!({"cents": 5})).await;
        self.approve().await;
        client.start("pay_slowly", json!({"cents": 5})).await;
        crate::client::soon(self.bank.started.notified()).await;
    }
}

pub async fn listen(service: HttpService<User>, user: &str) -> Endpoint {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    tokio::spawn(service.serve(listener));
    Endpoint { url, user: Some(user.into()), session: None }
}

pub fn manager() -> Principal {
    Principal::new("manager")
}

pub fn payment(cents: u64) -> Value {
    json!({"to": "bob", "cents": cents})
}
