use std::time::Duration;

use contract_runtime::{
    http::Retries,
    provider::{ModelErrorKind, ReplyLimits, StopReason},
};

use crate::server::{ANSWER, CALL_EVENT, STOP_EVENT, Script, Server, TEXT_EVENT, Then, ask};

/// For waits that are meant to run out. Client and server share one thread, so load delays both alike.
const SHORT: Duration = Duration::from_secs(2);

#[tokio::test]
async fn a_rate_limit_is_retried_no_sooner_than_the_server_asks() {
    let server =
        Server::start([Script::json(429, "").header("retry-after-ms", "300"), Script::json(200, ANSWER)])
            .await;
    assert_eq!(ask(server.chat(), false).await.1, "Hi");
    let seen = server.seen();
    assert!(seen[1].at - seen[0].at >= Duration::from_millis(300));
    assert_eq!(seen[0].body, seen[1].body);
}

#[tokio::test]
async fn a_delay_too_long_to_wait_is_handed_to_the_caller() {
    let dated = |retry_after| {
        Script::json(429, "")
            .header("date", "Mon, 01 Jan 2024 00:00:00 GMT")
            .header("retry-after", retry_after)
    };
    for (retry_after, seconds) in [("61", 61), ("Mon, 01 Jan 2024 01:00:00 GMT", 3600), ("45", 45)] {
        let server = Server::start([dated(retry_after)]).await;
        let error = ask(server.chat().timeout(Duration::from_secs(40)), false).await.0.unwrap_err();
        assert_eq!(
            (error.kind(), error.retry_after()),
            (ModelErrorKind::RateLimited, Some(Duration::from_secs(seconds)))
        );
        assert_eq!(server.seen().len(), 1);
    }
}

#[tokio::test]
async fn retries_are_bounded_and_back_off() {
    let server = Server::start([Script::json(503, "<h1>Down</h1>")]).await;
    let retries = Retries::new(3).with_first_delay(Duration::from_millis(40));
    let error = ask(server.chat().retries(retries), true).await.0.unwrap_err();
    assert_eq!(
        (error.kind(), error.status(), error.message()),
        (ModelErrorKind::Server, Some(503), "<h1>Down</h1>")
    );
    let seen = server.seen();
    assert!(seen.len() == 4 && seen[3].at - seen[2].at >= Duration::from_millis(80));
}

#[tokio::test]
async fn what_waiting_cannot_mend_is_not_retried() {
    for (script, kind) in [
        (Script::json(429, r#"{"error":{"type":"insufficient_quota"}}"#), ModelErrorKind::QuotaExhausted),
        (Script::json(400, ""), ModelErrorKind::InvalidRequest),
        (Script::json(401, ""), ModelErrorKind::Authentication),
        (Script::json(500, "").header("x-should-retry", "false"), ModelErrorKind::Server),
        (Script::json(200, "<html>"), ModelErrorKind::Malformed),
    ] {
        let server = Server::start([script]).await;
        assert_eq!(ask(server.chat(), false).await.0.unwrap_err().kind(), kind);
        assert_eq!(server.seen().len(), 1);
    }
}

#[tokio::test]
async fn silence_before_a_response_is_a_timeout() {
    let server = Server::start([Script::json(200, "").then(Then::NeverBegin)]).await;
    let once = server.chat().retries(Retries::new(0));
    let (whole, streamed) = tokio::join!(
        ask(once.clone().timeout(SHORT).stall_timeout(Duration::ZERO), false),
        ask(once.stall_timeout(SHORT), true)
    );
    for (result, cause) in [(whole.0, "the limit is 2s"), (streamed.0, "the server was silent for 2s")] {
        let error = result.unwrap_err();
        assert_eq!(
            (error.kind(), error.is_retryable(), error.message()),
            (ModelErrorKind::Timeout, true, cause)
        );
    }
}

#[tokio::test]
async fn a_stall_after_text_is_a_timeout_and_is_not_retried() {
    let server = Server::start([Script::events(&[TEXT_EVENT, CALL_EVENT]).then(Then::Stall)]).await;
    let (result, heard) = ask(server.chat().stall_timeout(SHORT), true).await;
    assert_eq!((result.unwrap_err().kind(), &*heard), (ModelErrorKind::Timeout, "Hi"));
}

#[tokio::test]
async fn a_stall_or_a_cut_after_the_stop_reason_loses_nothing() {
    for then in [Then::Stall, Then::Cut] {
        let server = Server::start([Script::events(&[CALL_EVENT, STOP_EVENT]).then(then)]).await;
        assert_eq!(ask(server.chat().stall_timeout(SHORT), true).await.0.unwrap().calls().len(), 1);
    }
}

#[tokio::test]
async fn a_stream_that_is_cut_off_has_no_calls_and_is_retried_only_while_nothing_was_heard() {
    for then in [Then::Cut, Then::End] {
        for (events, text, attempts) in
            [([TEXT_EVENT, CALL_EVENT], "Hi", 1), ([CALL_EVENT, "data: {"], "", 3)]
        {
            let server = Server::start([Script::events(&events).then(then)]).await;
            let (reply, heard) = ask(server.chat(), true).await;
            let reply = reply.unwrap();
            assert_eq!((reply.stop_reason(), reply.calls().len()), (StopReason::EndedEarly, 0));
            assert_eq!((&*heard, server.seen().len()), (text, attempts));
        }
    }
}

#[tokio::test]
async fn an_error_event_is_retried_only_while_nothing_was_heard() {
    let failure = "data: {\"error\":{\"type\":\"server_error\"}}\n\n";
    let server = Server::start([Script::events(&[failure]), Script::events(&[TEXT_EVENT, failure])]).await;
    let (result, heard) = ask(server.chat(), true).await;
    assert_eq!((result.unwrap_err().kind(), &*heard, server.seen().len()), (ModelErrorKind::Server, "Hi", 2));
}

#[tokio::test]
async fn a_body_that_is_cut_off_is_a_connection_error() {
    let server = Server::start([Script::json(200, &ANSWER[..30]).then(Then::Cut)]).await;
    assert_eq!(ask(server.chat(), false).await.0.unwrap_err().kind(), ModelErrorKind::Connection);
    assert_eq!(server.seen().len(), 3);
}

#[tokio::test]
async fn a_refused_connection_is_named() {
    // Bound and never listening, so the port stays ours.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    let server = Server::start([Script::json(200, ANSWER)]).await;
    let error = ask(server.chat().base_url(format!("{url}?key=hidden")), false).await.0.unwrap_err();
    assert_eq!(error.kind(), ModelErrorKind::Connection);
    assert!(
        error.message().starts_with(&url)
            && error.message().contains("refused")
            && !error.message().contains("hidden"),
        "{error}"
    );
}

#[tokio::test]
async fn reading_stops_at_the_size_limit() {
    let limits = ReplyLimits::default().with_bytes(10_000).with_stream_bytes(100_000);
    let padding = " ".repeat(1000);
    for (script, kind) in [
        (Script::json(200, &padding.repeat(11)), ModelErrorKind::TooLarge),
        (Script::json(200, &padding).then(Then::Repeat), ModelErrorKind::TooLarge),
        (Script::events(&[": ", &padding, "\n\n"]).then(Then::Repeat), ModelErrorKind::TooLarge),
        (Script::json(400, &padding).then(Then::Repeat), ModelErrorKind::InvalidRequest),
    ] {
        let server = Server::start([script]).await;
        assert_eq!(ask(server.chat().limits(limits), false).await.0.unwrap_err().kind(), kind);
        assert_eq!(server.seen().len(), 1);
    }
}
