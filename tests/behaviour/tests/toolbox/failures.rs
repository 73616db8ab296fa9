use std::{future::pending, io, time::Duration};

use anyhow::Context;
use behaviour_tests::Trace;
use contract_runtime::{Gate, Outcome, ToolError, Toolbox, tool};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use crate::call;

const SECRET: &str = "password=hunter2";

#[derive(Clone, Copy, Deserialize, JsonSchema)]
enum Fault {
    None,
    Hidden,
    Shown,
    Long,
    Panic,
    LatePanic,
    Hang,
    PanicOnDrop,
}

struct Bomb;

impl Drop for Bomb {
    fn drop(&mut self) {
        panic!("{SECRET}");
    }
}

async fn commit(fault: Fault) -> Result<(), ToolError> {
    match fault {
        Fault::None => Ok(()),
        Fault::Hidden => Err(io::Error::other(SECRET))?,
        Fault::Shown => Err(ToolError::new("the shop is closed.")),
        Fault::Long => Err(ToolError::new("é".repeat(10_000))),
        Fault::Panic => panic!("{SECRET}"),
        Fault::LatePanic => {
            tokio::task::yield_now().await;
            panic!("{SECRET}")
        }
        Fault::Hang => pending().await,
        Fault::PanicOnDrop => {
            let _bomb = Bomb;
            pending().await
        }
    }
}

/// Fail on request.
#[tool(
    read,
    timeout = Duration::from_secs(5),
    authorize = commit(*in_authorize).await.map(|()| true)?,
    validate = commit(*in_validate).await,
)]
async fn fail(in_authorize: Fault, in_validate: Fault, in_body: Fault) -> Result<(), ToolError> {
    let _ = (in_authorize, in_validate);
    commit(in_body).await
}

async fn fail_with([authorize, validate, body]: [&str; 3]) -> Outcome {
    let toolbox = Toolbox::builder().tool::<fail>().build().unwrap();
    let arguments =
        format!(r#"{{"in_authorize":"{authorize}","in_validate":"{validate}","in_body":"{body}"}}"#);
    call(&toolbox, &(), "fail", &arguments).await
}

#[tokio::test(start_paused = true)]
async fn a_hidden_failure_is_logged_and_never_shown() {
    for fault in ["Hidden", "Panic", "LatePanic", "PanicOnDrop"] {
        for (faults, code, gate) in [
            ([fault, "None", "None"], "unavailable", Gate::Policy),
            (["None", fault, "None"], "unavailable", Gate::Semantic),
            (["None", "None", fault], "tool_failed", Gate::Execution),
        ] {
            let trace = Trace::capture();
            let outcome = fail_with(faults).await;
            assert_eq!((outcome.code(), outcome.gate()), (code, Some(gate)), "{faults:?}");
            assert!(!format!("{outcome:?}").contains(SECRET));
            assert!(trace.errors().iter().any(|line| line.contains(SECRET)), "{faults:?}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_hang_ends_at_the_tools_timeout() {
    for (faults, code) in [
        (["Hang", "None", "None"], "unavailable"),
        (["None", "Hang", "None"], "unavailable"),
        (["None", "None", "Hang"], "tool_failed"),
    ] {
        let start = tokio::time::Instant::now();
        assert_eq!(fail_with(faults).await.code(), code);
        assert_eq!(start.elapsed(), Duration::from_secs(5));
    }
}

#[tokio::test]
async fn a_shown_error_reaches_the_model_except_from_authorize() {
    for (faults, code, shown) in [
        (["Shown", "None", "None"], "unavailable", false),
        (["None", "Shown", "None"], "rejected", true),
        (["None", "None", "Shown"], "tool_failed", true),
    ] {
        let outcome = fail_with(faults).await;
        assert_eq!((outcome.code(), outcome.model_text().contains("the shop is closed.")), (code, shown));
    }
}

#[tokio::test]
async fn a_long_error_is_cut_and_keeps_its_advice() {
    for faults in [["None", "Long", "None"], ["None", "None", "Long"]] {
        let outcome = fail_with(faults).await;
        let text = outcome.model_text();
        assert!(
            (2040..=2048).contains(&text.len()) && text.contains("é…\n") && text.ends_with('.'),
            "{text}"
        );
    }
}

fn explode<'de, D: Deserializer<'de>>(_: D) -> Result<u8, D::Error> {
    panic!("{SECRET}")
}

/// Panic while the arguments are read.
#[tool(read)]
async fn explosive(#[serde(deserialize_with = "explode")] n: u8) -> u8 {
    n
}

#[tokio::test]
async fn a_panic_in_deserialize_is_caught() {
    let toolbox = Toolbox::builder().tool::<explosive>().build().unwrap();
    let outcome = call(&toolbox, &(), "explosive", r#"{"n":1}"#).await;
    assert_eq!((outcome.code(), outcome.gate()), ("unavailable", Some(Gate::Schema)));
}

#[test]
fn a_runtime_without_a_timer_gives_an_outcome() {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    assert_eq!(runtime.block_on(fail_with(["None", "None", "Hang"])).code(), "tool_failed");
}

#[test]
fn what_an_error_says_survives_anyhow_and_the_std_wrapper() {
    type Trip = fn(ToolError) -> ToolError;
    let trips: [Trip; 3] = [
        |error| anyhow::Error::from(error).into(),
        |error| error.into_std().into(),
        |error| Err::<(), _>(anyhow::Error::from(error)).context(SECRET).unwrap_err().into(),
    ];
    for trip in trips {
        let shown = trip(ToolError::new("closed"));
        assert_eq!((shown.shown(), shown.is_not_applied()), (Some("closed"), false));
        let not_applied = trip(ToolError::not_applied("declined"));
        assert_eq!((not_applied.shown(), not_applied.is_not_applied()), (Some("declined"), true));
        let hidden = trip(io::Error::other("disk on fire").into());
        assert!(hidden.shown().is_none() && hidden.to_string().contains("disk on fire"));
    }
}
