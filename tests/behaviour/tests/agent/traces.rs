//! The spans of a run.

use behaviour_tests::{SpanRecord, Trace};
use contract_runtime::{
    agent::Budget,
    provider::{ModelError, ModelErrorKind, Usage},
    testing::ScriptedModel,
};

use crate::{
    desk::{Desk, refund_of, status_of},
    matrix::{wish, wish_for},
};

fn column<'a>(spans: &'a [SpanRecord], field: &str) -> Vec<&'a str> {
    spans.iter().map(|span| span.field(field).unwrap_or("-")).collect()
}

#[tokio::test]
async fn a_task_is_one_trace_with_a_span_for_each_attempt_and_call() {
    let (trace, desk) = (Trace::capture(), Desk::new());
    let model = ScriptedModel::new().calls([status_of("order-1")]).text("no").text(wish_for("order-1"));
    let agent = desk.builder(&model.with_usage(Usage::new(100, 7))).name("triage").prompt_version("p3");
    let agent = agent.answer(wish().version("s2").validator_version("v5")).build().unwrap();
    assert_eq!(agent.run(&desk.session, "Go.").await.end().code(), "accepted");

    let (runs, attempts) = (trace.spans("invoke_agent"), trace.spans("chat"));
    assert_eq!(column(&runs, "otel.name"), ["invoke_agent triage"]);
    assert_eq!(column(&runs, "contract.outcome"), ["accepted"]);
    assert_eq!(column(&runs, "gen_ai.usage.input_tokens"), ["300"]);
    assert!(
        attempts.iter().chain(&trace.spans("execute_tool")).all(|span| span.parent() == Some("invoke_agent"))
    );
    for (field, expected) in [
        ("contract.outcome", ["calls", "schema_failure", "accepted"]),
        ("contract.gate", ["-", "schema", "-"]),
        ("error.type", ["-", "schema_failure", "-"]),
        ("contract.round", ["1", "2", "3"]),
        ("contract.repair", ["-", "-", "true"]),
        ("gen_ai.provider.name", ["openai"; 3]),
        ("gen_ai.request.model", ["scripted"; 3]),
        ("gen_ai.usage.output_tokens", ["7"; 3]),
        ("contract.prompt.version", ["p3"; 3]),
        ("contract.schema.version", ["s2"; 3]),
        ("contract.validator.version", ["v5"; 3]),
    ] {
        assert_eq!(column(&attempts, field), expected, "{field}");
    }
    assert!(column(&attempts, "contract.latency_ms").iter().all(|latency| latency.parse::<f64>().is_ok()));
}

#[tokio::test]
async fn content_is_left_out_unless_it_is_asked_for() {
    for asked in [false, true] {
        let (trace, desk) = (Trace::capture(), Desk::new());
        let model =
            ScriptedModel::new().calls([status_of("order-private-argument")]).refusal("private-reason");
        let agent = desk.builder(&model).system("private-prompt").trace_content(asked).build().unwrap();
        assert_eq!(agent.run(&desk.session, "private-input").await.end().code(), "refused");

        let recorded =
            format!("{:?}", ["invoke_agent", "chat", "execute_tool"].map(|name| trace.spans(name)));
        for content in ["private-argument", "private-prompt", "private-input"] {
            assert_eq!(recorded.contains(content), asked, "{content}");
        }
        assert_eq!(recorded.contains("private"), asked);
    }
}

#[tokio::test]
async fn a_resumed_run_carries_its_id_and_shows_the_write() {
    let (trace, desk) = (Trace::capture(), Desk::new());
    let agent = desk.agent(&ScriptedModel::new().calls([refund_of("order-1", 5)]).text("Done."));
    assert_eq!(agent.resume(&desk.session, &desk.approved(&agent).await).await.text(), "Done.");

    let runs = trace.spans("invoke_agent");
    assert_eq!(column(&runs, "contract.outcome"), ["paused", "accepted"]);
    assert_eq!(column(&runs, "contract.resumed"), ["-", "true"]);
    assert_eq!(column(&runs, "contract.run.id"), [runs[0].field("contract.run.id").unwrap(); 2]);
    assert_eq!(column(&trace.spans("execute_tool"), "contract.outcome"), ["approval_required", "ok"]);
}

#[tokio::test]
async fn a_failed_run_names_its_error_or_its_limit() {
    let (trace, desk) = (Trace::capture(), Desk::new());
    let model = ScriptedModel::new().error(ModelError::new(ModelErrorKind::RateLimited, "slow down"));
    for rounds in [1, 0] {
        let agent = desk.builder(&model).budget(Budget::default().with_rounds(rounds)).build().unwrap();
        assert!(agent.run(&desk.session, "Go.").await.value().is_none());
    }
    let runs = trace.spans("invoke_agent");
    assert_eq!(column(&runs, "error.type"), ["rate_limited", "limit"]);
    assert_eq!(column(&runs, "contract.gate"), ["transport", "-"]);
    assert_eq!(column(&runs, "contract.limit"), ["-", "rounds"]);
}
