//! The loop against a real llama.cpp server, which `tests/interop/run model` starts.

use contract_runtime::{
    Provider, Toolbox,
    agent::{Agent, Answer, Overrides},
    http::HttpModel,
    provider::{Quirks, ToolChoice},
    tool,
};

/// Look up the status of an order.
#[tool(read)]
async fn get_order_status(order_id: String) -> String {
    format!("{order_id} is shipped")
}

#[derive(Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Pending,
    Shipped,
}

#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
struct Report {
    status: Status,
}

#[tokio::test]
#[ignore = "needs the server at CONTRACT_TEST_MODEL_URL"]
async fn a_typed_answer_follows_a_call() {
    let url = std::env::var("CONTRACT_TEST_MODEL_URL").expect("CONTRACT_TEST_MODEL_URL names the server");
    let model = HttpModel::builder(Provider::OpenAiChat, "local").base_url(url).quirks(Quirks::LLAMA_CPP);
    let toolbox = Toolbox::builder().tool::<get_order_status>().build().unwrap();
    let agent = Agent::builder(model.build().unwrap()).tools(toolbox).stream(true).max_tokens(50);
    let agent = agent.answer(Answer::<Report>::new()).build().unwrap();

    // The model is too small to know when it is done, so the second round leaves it only the answer.
    let run = agent.run(&(), "What is the status of order-1?").each_round(|round, _| match round {
        1 => Overrides::new(),
        _ => Overrides::new().with_offered_tools([""; 0]).with_tool_choice(ToolChoice::Required),
    });
    let run = run.await;
    assert_eq!(run.calls().first().map(|record| record.outcome().code()), Some("ok"), "{run:#?}");
    assert_eq!(run.value().map(|report| &report.status), Some(&Status::Shipped), "{run:#?}");
}
