//! The metrics of runs, attempts and tool calls, as a recorder gets them.

use std::{collections::BTreeMap, time::Duration};

use contract_runtime::{
    Toolbox,
    agent::{Agent, Answer, Budget, Rejection},
    provider::Usage,
    testing::ScriptedModel,
    tool,
};
use metrics_util::debugging::{DebugValue, DebuggingRecorder};

/// Double a small number.
#[tool(read, authorize = *number < 10)]
async fn double(number: u8) -> u8 {
    number * 2
}

/// Each series by its metric's name, then by its labels.
type Series = BTreeMap<String, BTreeMap<String, DebugValue>>;

/// Runs a task so many times. Its answer is a number: 0 is denied, and an odd one is a mistake.
async fn measure(model: ScriptedModel, runs: usize) -> Series {
    let recorder = DebuggingRecorder::new();
    let _guard = metrics::set_default_local_recorder(&recorder);
    let answer = Answer::<u8>::new()
        .authorize(async |(), number| Ok(*number > 0))
        .validate(async |(), number| if number % 2 == 0 { Ok(()) } else { Err(Rejection::mistake("Odd.")) });
    let agent = Agent::builder(model).name("sums").answer(answer);
    let agent = agent.tools(Toolbox::builder().tool::<double>().build().unwrap());
    let agent = agent.budget(Budget::default().with_time(Duration::from_secs(7))).build().unwrap();
    for _ in 0..runs {
        drop(agent.run(&(), "Go.").await);
    }

    let mut series = Series::new();
    for (key, _, _, value) in recorder.snapshotter().snapshot().into_vec() {
        let labels = key.key().labels().map(|label| format!("{}={}", label.key(), label.value()));
        let labels = labels.collect::<Vec<_>>().join(" ").replace("agent=sums model=scripted ", "");
        series.entry(key.key().name().to_owned()).or_default().insert(labels, value);
    }
    series
}

/// A counter's value or a histogram's number of samples, for each set of labels.
fn counts<'a>(series: &'a Series, name: &str) -> Vec<(&'a str, u64)> {
    let count = |value: &DebugValue| match value {
        DebugValue::Counter(count) => *count,
        DebugValue::Histogram(samples) => samples.len() as u64,
        DebugValue::Gauge(_) => panic!("{name} is a gauge"),
    };
    series[name].iter().map(|(labels, value)| (labels.as_str(), count(value))).collect()
}

#[tokio::test]
async fn every_attempt_and_run_is_counted_and_timed_by_its_outcome() {
    let texts = [r#"{"value": 2}"#, r#"{"value": 0}"#, "two", r#"{"value": 2}"#, r#"{"value": 3}"#, "four"];
    let model = texts.into_iter().fold(ScriptedModel::new(), ScriptedModel::text).refusal("No.");
    let series = measure(model.with_usage(Usage::new(10, 2)), 5).await;

    let attempts = [
        ("outcome=accepted gate=none repair=false", 1),
        ("outcome=accepted gate=none repair=true", 1),
        ("outcome=policy_denial gate=policy repair=false", 1),
        ("outcome=refused gate=transport repair=false", 1),
        ("outcome=schema_failure gate=schema repair=false", 1),
        ("outcome=schema_failure gate=schema repair=true", 1),
        ("outcome=semantic_failure gate=semantic repair=false", 1),
    ];
    assert_eq!(counts(&series, "contract_model_attempts_total"), attempts);
    assert_eq!(counts(&series, "contract_model_attempt_duration_seconds"), attempts);
    let runs = [
        ("outcome=accepted gate=none", 2),
        ("outcome=denied gate=policy", 1),
        ("outcome=invalid gate=schema", 1),
        ("outcome=refused gate=transport", 1),
    ];
    assert_eq!(counts(&series, "contract_runs_total"), runs);
    assert_eq!(counts(&series, "contract_run_duration_seconds"), runs);
    assert_eq!(counts(&series, "contract_model_tokens_total"), [("type=input", 70), ("type=output", 14)]);
}

#[tokio::test(start_paused = true)]
async fn latency_is_in_seconds() {
    let series = measure(ScriptedModel::new().hang(), 1).await;
    let samples =
        &series["contract_model_attempt_duration_seconds"]["outcome=interrupted gate=none repair=false"];
    assert_eq!(samples, &DebugValue::Histogram(vec![7.0.into()]));
}

#[tokio::test]
async fn tool_calls_are_counted_and_a_model_cannot_add_labels() {
    let known = [r#"{"number": 1}"#, r#"{"number": 50}"#, "{"].map(|arguments| ("double", arguments));
    let made_up = ["triple", "halve", "square"].map(|name| (name, "{}"));
    let series = measure(ScriptedModel::new().calls(known).calls(made_up).text(r#"{"value": 2}"#), 1).await;

    let calls = [
        ("tool=(unknown) outcome=unsupported_tool gate=allowlist", 3),
        ("tool=double outcome=invalid_arguments gate=schema", 1),
        ("tool=double outcome=not_authorized gate=policy", 1),
        ("tool=double outcome=ok gate=none", 1),
    ];
    assert_eq!(counts(&series, "contract_tool_calls_total"), calls);
    assert_eq!(counts(&series, "contract_tool_call_duration_seconds"), calls);
}
