use std::collections::BTreeMap;

use behaviour_tests::Trace;
use contract_runtime::{Content, Gate, Image, Limits, Outcome, Part, Toolbox, tool};
use schemars::JsonSchema;
use serde::Serialize;

use crate::call;

#[derive(Serialize, JsonSchema)]
struct Score {
    #[schemars(range(max = 100))]
    percent: u32,
    ratio: Option<f64>,
}

/// Divide.
#[tool(read)]
async fn score(percent: u32, divisor: f64) -> Vec<Score> {
    vec![Score { percent, ratio: Some(0.0 / divisor) }]
}

/// Nothing, in three shapes.
#[tool(read)]
async fn empties() -> (Vec<u8>, BTreeMap<String, u8>, ()) {
    Default::default()
}

/// Draw.
#[tool(read)]
async fn chart(bytes: u16) -> Content {
    Content::new().text("Sales").image(Image::new("image/png", vec![0; bytes.into()])).text("by month")
}

/// Draw, with figures.
#[tool(read)]
async fn annotated(percent: u32) -> Content<Score> {
    Content::data(Score { percent, ratio: None }).text("Good")
}

async fn run(name: &str, arguments: &str) -> Outcome {
    let builder = Toolbox::builder().limits(Limits::default().with_output_bytes(200));
    let toolbox =
        builder.tool::<score>().tool::<empties>().tool::<chart>().tool::<annotated>().build().unwrap();
    call(&toolbox, &(), name, arguments).await
}

#[tokio::test]
async fn empty_values_keep_their_shape() {
    assert_eq!(run("empties", "").await.model_text(), "[[],{},null]");
}

#[tokio::test]
async fn a_result_outside_its_schema_is_withheld_and_logged() {
    assert_eq!(
        run("score", r#"{"percent":100,"divisor":1}"#).await.json(),
        Some(r#"[{"percent":100,"ratio":0.0}]"#)
    );
    for (name, arguments, path) in [
        ("score", r#"{"percent":101,"divisor":1}"#, "[0].percent"),
        ("score", r#"{"percent":1,"divisor":0}"#, "[0].ratio"),
        ("annotated", r#"{"percent":101}"#, "percent"),
    ] {
        let trace = Trace::capture();
        let outcome = run(name, arguments).await;
        assert_eq!(
            (outcome.code(), outcome.gate(), outcome.json()),
            ("invalid_output", Some(Gate::Output), None)
        );
        assert!(outcome.model_text().contains(path), "{}", outcome.model_text());
        assert!(trace.errors().iter().any(|line| line.contains(path)));
        assert!(outcome.parts().is_empty());
    }
}

#[tokio::test]
async fn text_and_images_travel_with_or_without_data() {
    let plain = run("chart", r#"{"bytes":3}"#).await;
    assert_eq!((plain.model_text(), plain.json()), ("Sales\nby month", None));
    assert!(matches!(&plain.parts()[1], Part::Image(image) if image.base64() == "AAAA"));

    let both = run("annotated", r#"{"percent":7}"#).await;
    assert_eq!(both.json(), Some(r#"{"percent":7,"ratio":null}"#));
    assert_eq!(both.parts(), [Part::Text("Good".into())]);
}

#[tokio::test]
async fn images_count_towards_the_output_limit() {
    let outcome = run("chart", r#"{"bytes":200}"#).await;
    assert_eq!(outcome.code(), "invalid_output");
    assert!(outcome.model_text().contains("the limit is 200"));
}
