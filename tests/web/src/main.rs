//! One replica of an application that mounts the inbox and the chat: `web-fixture LEDGER_URL ORIGIN WORLD_FOLDER`.
//!
//! It prints its address. Its sign-in believes anyone, and `/call` stands for a model, so it is for tests only.

use std::{env, future::ready, path::PathBuf};

use anyhow::{Context, Result};
use axum::{
    Form, Json, Router,
    extract::Query,
    http::{HeaderMap, header},
    response::{Html, Redirect},
    routing::{get, post},
};
use contract_runtime::{
    Approvals, Call, Controls, Keys, Principal, agent::Agent, ai_sdk::Chat, approval::FourEyes, inbox::Inbox,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use web_tests::{
    folder::Folder,
    puppet::Puppet,
    shop::{self, Session},
};

const SIGN_IN: &str = r#"<!doctype html><title>Sign in</title>
<form method="post"><label>Name <input name="name"></label><label>Tenant <input name="tenant"></label><button>Sign in</button></form>"#;

#[derive(Deserialize)]
struct Person {
    name: String,
    tenant: String,
}

#[derive(Deserialize)]
struct Back {
    next: String,
}

#[derive(Deserialize)]
struct Ask {
    tenant: String,
    customer: String,
    tool: String,
    arguments: Value,
    /// The tool whose result the model had read, if any.
    after: Option<String>,
}

/// `role` is the start of a cookie, such as `person=`.
fn signed_in(headers: &HeaderMap, role: &str) -> Option<Principal> {
    let cookies = headers.get(header::COOKIE)?.to_str().ok()?;
    let (name, tenant) = cookies.split("; ").find_map(|cookie| cookie.strip_prefix(role))?.split_once('@')?;
    Some(Principal::new(name).in_tenant(tenant))
}

#[tokio::main]
async fn main() -> Result<()> {
    let [_, ledger, origin, world] =
        env::args().collect::<Vec<_>>().try_into().ok().context("give three arguments")?;
    let keys = Keys::new("test", [7; 32])?;
    let (approvals, approver) = Approvals::builder().policy(FourEyes).open(ledger, keys).await?;
    let toolbox = shop::toolbox(approvals)?;
    let chats = Folder(PathBuf::from(&world));
    let session = move |customer| Session { customer, world: PathBuf::from(&world) };

    let (as_asker, as_customer) = (session.clone(), session.clone());
    let agent = Agent::builder(Puppet).tools(toolbox.clone()).build()?;
    let chat =
        Chat::new(agent, move |request| ready(signed_in(&request.headers, "customer=").map(&as_customer)))
            .with_approver(approver.clone(), async |request| signed_in(&request.headers, "person="))
            .with_store(chats);
    let inbox =
        Inbox::new("/staff/approvals", approver, async |request| signed_in(&request.headers, "person="))
            .with_allowed_origin(&origin)?
            .with_sign_in("/login?next=")
            .with_name("Acme approvals")
            .with_time_zone("CET-1CEST,M3.5.0,M10.5.0/3")?
            .with_target_link(|proposal| (proposal.tool() == "refund").then(|| "/orders".to_owned()))
            .with_toolbox(toolbox.clone(), move |proposal| {
                ready(Some(as_asker(proposal.principal().clone())))
            })
            .run_on_approval()?;

    let sign_in = async |Query(Back { next }), Form(Person { name, tenant })| {
        ([(header::SET_COOKIE, format!("person={name}@{tenant}; Path=/; Secure"))], Redirect::to(&next))
    };
    let call = async move |Json(ask): Json<Ask>| {
        let controls = match ask.after {
            Some(tool) => Controls::new().untrusted_from(tool),
            None => Controls::new().trusted_history(),
        };
        let context = session(Principal::new(ask.customer).in_tenant(ask.tenant));
        let outcome = toolbox
            .dispatch_or_resume(&context, &Call::new("1", ask.tool, ask.arguments.to_string()), controls)
            .await;
        let (id, digest) = outcome.proposal().map(|proposal| (proposal.id(), proposal.digest())).unzip();
        Json(json!({"code": outcome.code(), "id": id, "digest": digest}))
    };
    let app = Router::new()
        .nest_service("/staff/approvals", inbox)
        .nest_service("/api/chat", chat)
        .route("/login", get(Html(SIGN_IN)).post(sign_in))
        .route("/call", post(call));

    let listener = TcpListener::bind("127.0.0.1:0").await?;
    println!("{}", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
