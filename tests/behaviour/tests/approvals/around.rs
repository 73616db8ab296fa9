//! Guards, observers and error mappings, for all of a toolbox's tools at once.

use std::{
    fmt, io,
    sync::{Arc, Mutex},
};

use anyhow::Context;
use behaviour_tests::Trace;
use contract_runtime::{Approved, Call, Controls, Gate, ProposalState, ToolError, Toolbox, tool};

use crate::office::{self, Clerk, Office, call, held};

type Log = Arc<Mutex<Vec<String>>>;

fn drain(log: &Log) -> Vec<String> {
    std::mem::take(&mut log.lock().unwrap())
}

/// Say hello.
#[tool(read)]
async fn hello(times: u8) -> u8 {
    times
}

/// Say goodbye.
#[tool(read)]
async fn goodbye() {}

/// A toolbox whose guard and observer write to the log, and whose guard refuses customers by their name.
fn watched(office: &Office, log: &Log) -> Toolbox<Clerk> {
    let (asked, seen) = (Arc::clone(log), Arc::clone(log));
    let builder = office.builder().tool::<hello>().tool::<office::refund>();
    let builder = builder.guard(move |call| {
        let finishing = if call.proposal_id().is_some() { " again" } else { "" };
        asked.lock().unwrap().push(format!(
            "guard {}{finishing} {}",
            call.contract().name(),
            call.arguments()
        ));
        Box::pin(async move {
            match call.context().customer {
                "greedy" => Err(ToolError::new("too many calls. Try again in a minute.")),
                "broken" => Err(io::Error::other("secret").into()),
                "cursed" => panic!("secret"),
                _ => Ok(()),
            }
        })
    });
    let builder = builder.observe(move |observed| {
        let (outcome, name) = (observed.outcome(), observed.call().map(Call::name));
        seen.lock().unwrap().push(format!("saw {name:?} {:?} {}", outcome.tool(), outcome.code()));
    });
    builder.build().unwrap()
}

#[tokio::test]
async fn a_guard_runs_once_for_each_call_after_the_schema_and_before_authorize() {
    let (office, log) = (Office::new(), Log::default());
    let office = office.with_toolbox(watched(&office, &log));
    let guarded =
        |log: &Log| drain(log).into_iter().filter(|line| line.starts_with("guard")).collect::<Vec<_>>();

    assert_eq!(office.send(&Call::new("1", "hello", r#"{"times":-1}"#)).await.code(), "invalid_arguments");
    assert!(office.send(&Call::new("1", "hello", r#"{"times":1}"#)).await.is_ok());
    assert_eq!(guarded(&log), [r#"guard hello {"times":1}"#]);

    office.books().is_locked = true;
    assert_eq!((office.refund("order-1", 5000).await.code(), guarded(&log).len()), ("not_authorized", 1));
    office.books().is_locked = false;

    assert_eq!((office.refund("order-2", 5).await.code(), guarded(&log).len()), ("ok", 1));
    office.approve(&held(&office.refund("order-1", 5000).await), "max").await.unwrap();
    assert!(office.refund("order-1", 5000).await.is_ok());
    assert_eq!(guarded(&log).iter().map(|line| line.contains("again")).collect::<Vec<_>>(), [false, true]);

    let proposal = office.approved("order-3", 5000).await;
    drain(&log);
    assert!(office.resume(&proposal).await.is_ok() && office.resume(&proposal).await.is_replay());
    assert_eq!(guarded(&log), [r#"guard refund again {"cents":5000,"order":"order-3"}"#]);
}

#[tokio::test]
async fn a_guard_refuses_in_its_own_words_or_fails_closed_and_spends_nothing() {
    let (office, log) = (Office::new(), Log::default());
    let office = office.with_toolbox(watched(&office, &log));
    let proposal = office.approved("order-1", 5000).await;
    for (customer, code) in [("greedy", "rejected"), ("broken", "unavailable"), ("cursed", "unavailable")] {
        let refused = Office { clerk: Clerk { customer, ..office.clerk.clone() }, ..office.clone() };
        let read = refused.send(&Call::new("1", "hello", r#"{"times":1}"#)).await;
        for outcome in [read, refused.refund("order-2", 5).await, refused.resume(&proposal).await] {
            assert_eq!((outcome.code(), outcome.gate()), (code, Some(Gate::Policy)));
            assert_eq!(
                outcome.model_text() == "Not run: too many calls. Try again in a minute.",
                code == "rejected"
            );
            assert!(!outcome.model_text().contains("secret"));
        }
    }
    assert_eq!((office.state(&proposal).await, office.paid()), (ProposalState::Approved, vec![]));
}

#[tokio::test]
async fn an_observer_sees_each_outcome_once() {
    let (office, log) = (Office::new(), Log::default());
    let office = office.with_toolbox(watched(&office, &log));
    let _ = office.send(&Call::new("1", "nope", "{}")).await;
    let _ = office.send(&Call::new("1", "hello", "{")).await;
    let _ = office.resume(&office.approved("order-1", 5000).await).await;
    assert_eq!(
        drain(&log).iter().filter(|line| line.starts_with("saw")).collect::<Vec<_>>(),
        [
            r#"saw Some("nope") None unsupported_tool"#,
            r#"saw Some("hello") Some("hello") invalid_arguments"#,
            r#"saw Some("refund") Some("refund") approval_required"#,
            r#"saw None Some("refund") ok"#,
        ]
    );
}

#[tokio::test]
async fn an_observer_that_panics_changes_nothing() {
    let (trace, toolbox) =
        (Trace::capture(), Toolbox::builder().tool::<goodbye>().observe(|_| panic!("a bug")));
    assert!(toolbox.build().unwrap().dispatch(&(), &Call::new("1", "goodbye", "{}")).await.is_ok());
    assert_eq!(trace.errors().len(), 1);
}

#[tokio::test]
async fn they_stay_with_their_tools_through_merge_filter_and_only() {
    let (office, log) = (Office::new(), Log::default());
    let (own, bare) = (watched(&office, &log), Toolbox::builder().tool::<goodbye>().build().unwrap());
    let halves = own.only(["hello"]).unwrap().merge(&own.filter(|tool| tool.name() != "hello")).unwrap();
    for toolbox in [bare.merge(&halves).unwrap(), halves.merge(&bare).unwrap().filter(|_| true)] {
        for (name, arguments, lines) in
            [("hello", r#"{"times":1}"#, 2), ("nope", "{}", 1), ("goodbye", "{}", 0)]
        {
            let _ = toolbox.dispatch(&office.clerk, &Call::new("1", name, arguments)).await;
            assert_eq!(drain(&log).len(), lines, "{name}");
        }
        let _ = toolbox.dispatch(&office.clerk, &call("order-1", 5000)).await;
        assert_eq!(drain(&log).len(), 2);
    }
}

#[derive(Debug)]
enum ShopError {
    AlreadyRefunded,
    Offline,
    Cursed,
}

impl fmt::Display for ShopError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "secret {self:?}")
    }
}

impl std::error::Error for ShopError {}

#[derive(Debug)]
struct Outer(ShopError);

impl fmt::Display for Outer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("secret outer")
    }
}

impl std::error::Error for Outer {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&self.0)
    }
}

fn refunded() -> Result<(), ShopError> {
    Err(ShopError::AlreadyRefunded)
}

fn fail(how: &str) -> Result<(), ToolError> {
    match how {
        "bare" => Ok(refunded()?),
        "source" => Ok(refunded().map_err(Outer)?),
        "io" => Ok(refunded().map_err(io::Error::other)?),
        "context" => Ok(refunded().context("refunding").context("serving")?),
        "anyhow" => refunded().map_err(anyhow::Error::new).map_err(ToolError::from_anyhow),
        "round trip" => Ok(fail("bare").map_err(ToolError::into_std)?),
        "offline" => Err(ShopError::Offline.into()),
        _ => Err(ShopError::Cursed.into()),
    }
}

/// Fail.
#[tool(write, target = how)]
async fn failing(_: &Approved, how: String) -> Result<(), ToolError> {
    fail(&how)
}

/// Fail through anyhow.
#[tool(write)]
async fn failing_with_anyhow(_: &Approved, how: String) -> anyhow::Result<String> {
    refunded()?;
    Ok(how)
}

/// Fail before or in a read.
#[tool(read, validate = if *early { refunded() } else { Ok(()) })]
async fn failing_read(early: bool) -> Result<bool, ShopError> {
    refunded().map(|()| early)
}

#[tokio::test]
async fn an_error_is_mapped_wherever_it_stands_in_its_chain() {
    let office = Office::new();
    let builder = office.builder().tool::<failing>().tool::<failing_with_anyhow>().tool::<failing_read>();
    let toolbox = builder.map_error(|error: &ShopError| match error {
        ShopError::AlreadyRefunded => Some(ToolError::not_applied("it was already refunded.")),
        ShopError::Offline => None,
        ShopError::Cursed => panic!("a bug"),
    });
    let toolbox =
        Toolbox::builder().build().unwrap().merge(&toolbox.build().unwrap()).unwrap().filter(|_| true);
    let office = office.with_toolbox(toolbox);

    let mapped = ["bare", "source", "io", "context", "anyhow", "round trip"]
        .map(|how| ("failing", how, "tool_failed"));
    let others = [
        ("failing_with_anyhow", "", "tool_failed"),
        ("failing", "offline", "uncertain"),
        ("failing", "cursed", "uncertain"),
    ];
    for (tool, how, code) in mapped.into_iter().chain(others) {
        let call = Call::new("1", tool, format!(r#"{{"how":"{how}"}}"#));
        office.approve(&held(&office.send(&call).await), "max").await.unwrap();
        let outcome = office.send(&call).await;
        assert_eq!(outcome.code(), code, "{how}");
        assert_eq!(outcome.model_text().contains("it was already refunded."), code == "tool_failed");
        assert!(!outcome.model_text().contains("secret"));
    }
    for (early, code) in [(true, "rejected"), (false, "tool_failed")] {
        let call = Call::new("1", "failing_read", format!(r#"{{"early":{early}}}"#));
        let outcome = office.toolbox.dispatch_with(&office.clerk, &call, Controls::new()).await;
        assert!(outcome.code() == code && outcome.model_text().contains("it was already refunded."));
    }
}
