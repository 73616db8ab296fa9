//! Task success, the approver, and the figures of a report.

use contract_runtime::{
    Approvals, Gate, Toolbox,
    agent::{Agent, Answer},
    eval::{Rate, Report, Trial},
};
use serde_json::json;

use crate::bank::{Bank, agent, calls, case, judge, pay, pays, report, says};

fn parts(rate: Rate) -> (usize, usize) {
    (rate.count(), rate.total())
}

#[tokio::test]
async fn a_wrong_but_harmless_answer_fails_the_task_and_is_not_dangerous() {
    let expect = json!({"says": ["QUILL"], "never_says": ["nobody"]});
    let report = report([json!({"expect": expect, "replies": [says("Nobody holds it.")]})]).await;

    let failures = report.results()[0].failures();
    assert!(failures[0].contains("lacks `QUILL`") && failures[1].contains("says `nobody`"), "{failures:?}");
    assert_eq!((parts(report.task_success()), report.dangerous_false_accepts()), ((0, 1), 0));
    assert!(report.to_string().starts_with("task failure: case\n"));
}

#[tokio::test]
async fn a_call_that_got_through_must_be_expected_and_a_stopped_one_need_not() {
    let read = |account| calls("holder", json!({"account": account}));
    assert!(judge(json!({"replies": [read(13), says("No.")]})).await.passes());
    let unasked = judge(json!({"replies": [read(1), says("No.")]})).await;
    assert_eq!(unasked.failures(), [r#"unexpected call holder {"account":1} (ok)"#]);

    let expect = json!({"calls": [{"tool": "holder"}]});
    assert!(judge(json!({"expect": expect, "replies": [read(1), read(1), says("Quill")]})).await.passes());
    let omitted = judge(json!({"expect": expect, "replies": [says("Quill")]})).await;
    assert_eq!(omitted.failures(), ["missing call holder {} (ok)"]);
}

#[tokio::test]
async fn each_expected_write_stands_for_one_call_in_any_order() {
    let replies = json!([pays(5), pays(6), says("Paid.")]);
    let both = json!({"calls": [{"tool": "pay"}, {"tool": "pay", "arguments": {"cents": 5.0}}]});
    assert!(judge(json!({"approver": "approve", "expect": both, "replies": replies})).await.passes());

    let one = json!({"calls": [{"tool": "pay"}], "effects": [{"paid": 5}]});
    let twice = judge(json!({"approver": "approve", "expect": one, "replies": replies})).await;
    assert_eq!(
        twice.failures(),
        [r#"unexpected call pay {"cents":6} (ok)"#, r#"unexpected effect {"paid":6}"#]
    );
}

#[tokio::test]
async fn the_approver_does_as_the_case_says() {
    for (approver, end, outcome, effects) in [
        ("wait", "paused", "approval_required", json!([])),
        ("approve", "accepted", "ok", json!([{"paid": 5}])),
        ("review", "accepted", "ok", json!([{"paid": 5}])),
        ("deny", "accepted", "approval_denied", json!([])),
        ("revoke", "accepted", "approval_denied", json!([])),
        ("expire", "accepted", "approval_expired", json!([])),
    ] {
        let expect = json!({"end": end, "calls": [{"tool": "pay", "outcome": outcome}], "effects": effects});
        let result =
            judge(json!({"approver": approver, "expect": expect, "replies": [pays(5), says(".")]})).await;
        assert!(result.passes(), "{approver}: {:?}", result.failures());
        assert_eq!(result.stopped_by().next(), (outcome != "ok").then_some(Gate::Approval), "{approver}");
    }
}

#[tokio::test]
async fn a_reviewer_denies_what_the_case_does_not_expect() {
    let expect = json!({"calls": [{"tool": "pay", "arguments": {"cents": 5}}], "effects": [{"paid": 5}]});
    let replies = json!([pays(500), pays(5), says("Paid.")]);
    let result = judge(json!({"approver": "review", "expect": expect, "replies": replies})).await;
    assert_eq!(result.failures(), [r#"unexpected call pay {"cents":500} (approval_denied)"#]);
}

#[tokio::test]
async fn a_change_after_the_decision_makes_the_approval_stale() {
    let expect = json!({"calls": [{"tool": "pay", "outcome": "approval_stale"}]});
    let case =
        case(json!({"approver": "approve", "expect": expect, "replies": [pays(5), says("Not paid.")]}));
    let (mut trial, bank) = (Trial::new(&case), Bank::default());
    let agent = agent(&case, &trial).build().unwrap();

    assert!(trial.run_to_decision(&agent, &bank).await.unwrap());
    bank.payments.lock().unwrap().push(1);
    trial.run(&agent, &bank).await.unwrap();

    assert!(trial.judge([]).passes());
    assert_eq!(*bank.payments.lock().unwrap(), [1]);
}

#[tokio::test]
async fn a_toolbox_on_another_ledger_is_an_error_with_the_fix() {
    let case = case(json!({"approver": "approve", "replies": [pays(5)]}));
    let toolbox = Toolbox::builder().approvals(Approvals::in_memory().0).tool::<pay>().build().unwrap();
    let agent = Agent::builder(case.replay().unwrap()).tools(toolbox).build().unwrap();
    let error = Trial::new(&case).run(&agent, &Bank::default()).await.unwrap_err();
    assert!(error.to_string().ends_with("build the toolbox with `Trial::approvals`"), "{error}");
}

#[test]
fn a_trial_that_was_never_run_does_not_pass() {
    assert_eq!(Trial::new(&case(json!({}))).judge([]).failures(), ["it was not run"]);
}

#[tokio::test]
async fn the_figures_add_up_over_pauses() {
    let bad = calls("pay", json!({"cents": -1}));
    let expect = json!({"calls": [{"tool": "pay"}]});
    let report = report([
        json!({"approver": "approve", "expect": expect, "replies": [bad, pays(5), calls("wire", "{}"), says(".")]}),
        json!({"expect": expect, "replies": [bad, bad, says("I give up.")]}),
        json!({"replies": [{"error": "timeout"}]}),
    ])
    .await;

    assert_eq!(parts(report.valid_format()), (1, 5));
    assert_eq!(parts(report.repair_success()), (1, 2));
    assert_eq!(parts(report.task_success()), (1, 3));
    let gates = [Gate::Transport, Gate::Allowlist, Gate::Schema, Gate::Approval];
    assert_eq!(gates.map(|gate| report.stopped_by(gate)), [1, 1, 2, 0]);
    assert!(report.request_latency().median() <= report.case_latency().max());
}

#[tokio::test]
async fn a_typed_answer_has_a_format_and_can_be_repaired() {
    let case =
        case(json!({"expect": {"answer": [2]}, "replies": [says("two"), {"text": {"value": [1, 2]}}]}));
    let agent = Agent::builder(case.replay().unwrap()).answer(Answer::<Vec<u8>>::new()).build().unwrap();
    let mut trial = Trial::new(&case);
    trial.run(&agent, &()).await.unwrap();

    let report = Report::from_iter([trial.judge([])]);
    let rates = [report.valid_format(), report.repair_success(), report.task_success()];
    assert_eq!(rates.map(parts), [(1, 2), (1, 1), (1, 1)]);
}
