//! Callers, sessions and the guards of the HTTP service.

use std::{future::ready, net::Ipv4Addr};

use contract_runtime::{ProposalState, mcp::Refusal};
use reqwest::{Method, RequestBuilder, header::HeaderValue};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::{
    client::{Client, Endpoint, SESSIONS, STATELESS, code, opening, soon},
    forms::{Asked, yes},
    rig::{Rig, Way, listen},
};

fn initialize() -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": opening(SESSIONS, &json!({}))})
}

async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn each_request_has_its_own_caller() {
    let endpoint = listen(Rig::new().service(), "").await;
    for revision in [SESSIONS, STATELESS] {
        for name in ["ada", "eve"] {
            let mut client =
                Client::on_http(revision, Endpoint { user: Some(name.into()), ..endpoint.clone() });
            client.open(json!({})).await;
            assert_eq!(client.call("whoami", json!({})).await["structuredContent"]["name"], name);
        }
    }
}

#[tokio::test]
async fn a_refusal_becomes_the_response() {
    let metadata = r#"Bearer resource_metadata="/about""#;
    let cases = [
        (Refusal::unauthorized(), 401, Some("Bearer")),
        (Refusal::unauthorized().with_challenge(HeaderValue::from_static(metadata)), 401, Some(metadata)),
        (Refusal::forbidden(), 403, None),
        (Refusal::unavailable(), 503, None),
    ];
    for (refusal, expected, challenge) in cases {
        let service = Rig::new().server.into_http_service(move |_| ready(Err(refusal.clone())));
        let response = listen(service, "ada").await.post(SESSIONS, &initialize()).send().await.unwrap();
        assert_eq!(response.status(), expected);
        assert_eq!(
            response.headers().get("www-authenticate").map(|value| value.to_str().unwrap()),
            challenge
        );
    }
}

#[tokio::test]
async fn a_session_serves_only_the_principal_that_opened_it() {
    let rig = Rig::new().with_forms();
    let mut ada = rig.connect(Way::Http(SESSIONS), "ada").await;
    let form = Asked::by(&mut ada).await;
    let own = ada.endpoint();
    let as_user = |user: Option<&str>| Endpoint { user: user.map(str::to_owned), ..own.clone() };
    let untagged = own.session.as_ref().map(|session| session.split('.').next().unwrap().to_owned());
    let others = [
        (as_user(Some("eve")), 404),
        (as_user(Some("ada@elsewhere")), 404),
        (as_user(Some("ada@")), 404),
        (Endpoint { session: untagged, ..as_user(Some("eve")) }, 404),
        (as_user(None), 401),
    ];
    for (other, expected) in others {
        assert_eq!(status(other.post(SESSIONS, &form.response(&yes()))).await, expected);
        assert_eq!(status(other.post(SESSIONS, &ada.message("tools/list", json!({})))).await, expected);
        assert_eq!(status(other.request(Method::GET)).await, expected);
        assert_eq!(status(other.request(Method::DELETE)).await, expected);
    }
    assert!(rig.bank.payments().is_empty());
    assert_eq!(code(&form.answer(&mut ada, yes()).await), "ok");
    assert_eq!(status(own.request(Method::DELETE)).await, 204);
    assert_eq!(status(own.post(SESSIONS, &ada.message("tools/list", json!({})))).await, 404);
}

#[tokio::test]
async fn only_loopback_and_allowed_hosts_and_origins_are_served() {
    let rig = Rig::new();
    let by_default = listen(rig.service(), "ada").await;
    let wider = rig.service().with_allowed_host("shop.example").with_allowed_origin("https://app.example");
    let wider = listen(wider, "ada").await;
    let cases = [
        ("host", "localhost:8000", 200, 200),
        ("host", "shop.example", 403, 200),
        ("host", "other.example", 403, 403),
        ("origin", "http://localhost:3000", 200, 200),
        ("origin", "https://app.example", 403, 200),
        ("origin", "https://app.example:8443", 403, 403),
        ("origin", "http://app.example", 403, 403),
        ("origin", "null", 403, 403),
    ];
    for (header, value, with_defaults, with_additions) in cases {
        for (endpoint, expected) in [(&by_default, with_defaults), (&wider, with_additions)] {
            assert_eq!(
                status(endpoint.post(SESSIONS, &initialize()).header(header, value)).await,
                expected,
                "{value}"
            );
        }
    }
}

#[tokio::test]
async fn an_oversized_or_malformed_body_is_refused_and_the_session_goes_on() {
    let rig = Rig::new().with(|server| server.with_message_bytes(1000));
    let mut client = rig.connect(Way::Http(SESSIONS), "ada").await;
    let large =
        client.message("tools/call", json!({"name": "anything", "arguments": {"json": " ".repeat(1000)}}));
    assert_eq!(status(client.endpoint().post(SESSIONS, &large)).await, 413);
    assert_eq!(status(client.endpoint().request(Method::POST).body("{")).await, 400);
    assert_eq!(code(&client.call("whoami", json!({})).await), "ok");
}

#[tokio::test]
async fn shutting_down_ends_the_streams_and_waits_for_writes() {
    for revision in [SESSIONS, STATELESS] {
        let rig = Rig::new();
        let (service, listener) = (rig.service(), TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap());
        let url = format!("http://{}/mcp", listener.local_addr().unwrap());
        let serving = tokio::spawn(service.clone().serve(listener));
        let mut client = Client::on_http(revision, Endpoint { url, user: Some("ada".into()), session: None });
        client.open(json!({})).await;
        rig.start_slow_payment(&mut client).await;

        let stopping = tokio::spawn(async move { service.shut_down().await });
        soon(rig.bank.stopped.notified()).await;
        assert!(!stopping.is_finished() && !serving.is_finished());
        rig.bank.release.notify_one();
        soon(stopping).await.unwrap();
        assert_eq!(rig.only_proposal().await.state(), ProposalState::Succeeded);
        soon(serving).await.unwrap().unwrap();
    }
}

#[tokio::test]
async fn a_mounted_service_refuses_requests_once_it_is_shut_down() {
    let (service, listener) =
        (Rig::new().service(), TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap());
    let url = format!("http://{}/api/tools", listener.local_addr().unwrap());
    tokio::spawn(
        axum::serve(listener, axum::Router::new().nest_service("/api/tools", service.clone())).into_future(),
    );
    let endpoint = Endpoint { url, user: Some("ada".into()), session: None };
    assert_eq!(status(endpoint.post(SESSIONS, &initialize())).await, 200);
    service.shut_down().await;
    assert_eq!(status(endpoint.post(SESSIONS, &initialize())).await, 503);
}

#[tokio::test]
async fn serve_http_binds_the_loopback_port_that_it_is_given() {
    let taken = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
    let port = taken.local_addr().unwrap().port();
    let served = Rig::new().server.serve_http(port, |_| ready(Err(Refusal::forbidden())));
    assert_eq!(soon(served).await.unwrap_err().kind(), std::io::ErrorKind::AddrInUse);
}

#[tokio::test]
async fn sessions_are_capped_until_one_ends() {
    let endpoint = listen(Rig::new().service().with_max_sessions(1), "ada").await;
    let [mut first, mut stateless] = [SESSIONS, STATELESS].map(|era| Client::on_http(era, endpoint.clone()));
    first.open(json!({})).await;
    assert_eq!(status(endpoint.post(SESSIONS, &initialize())).await, 503);

    stateless.open(json!({})).await;
    for client in [&mut first, &mut stateless] {
        assert_eq!(code(&client.call("whoami", json!({})).await), "ok");
    }
    assert_eq!(status(first.endpoint().request(Method::DELETE)).await, 204);
    assert_eq!(status(endpoint.post(SESSIONS, &initialize())).await, 200);
}

#[tokio::test]
async fn one_caller_cannot_use_up_the_sessions() {
    let ada = listen(Rig::new().service().with_max_sessions_per_caller(1), "ada").await;
    let mut first = Client::on_http(SESSIONS, ada.clone());
    first.open(json!({})).await;
    assert_eq!(status(ada.post(SESSIONS, &initialize())).await, 429);
    let eve = Endpoint { user: Some("eve".into()), ..ada.clone() };
    assert_eq!(status(eve.post(SESSIONS, &initialize())).await, 200);

    assert_eq!(status(first.endpoint().request(Method::DELETE)).await, 204);
    assert_eq!(status(ada.post(SESSIONS, &initialize())).await, 200);
}
