//! What can differ from round to round, and the events of one.

use contract_runtime::{
    DynamicTool, Provider, Toolbox,
    agent::{Agent, Answer, Budget, Event, Overrides, Section},
    provider::{Conversation, Quirks, ToolChoice},
    testing::ScriptedModel,
};
use serde_json::{Value, json};

use crate::{
    desk::{Desk, codes, results, sent, status_of},
    office::Office,
};

fn offered(request: &Value) -> Vec<&str> {
    let tools = request["tools"].as_array().into_iter().flatten();
    tools.map(|tool| tool["function"]["name"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn two_hundred_tools_are_narrowed_for_a_run_and_a_round_and_only_those_offered_run() {
    let mut tools = Toolbox::builder();
    for number in 0..200 {
        let schema = json!({"type": "object", "properties": {}});
        tools = tools
            .tools(DynamicTool::read(format!("t{number}"), "A tool.", schema, |_| Box::pin(async { Ok(1) })));
    }
    let both = [("t1", "{}"), ("t199", "{}")];
    let model = ScriptedModel::new().calls(both).calls(both).calls(both).text("Done.").forever();
    let builder = Agent::builder(model.clone()).system("Agent").options(json!({"seed": 1, "top_p": 1}));
    let agent = builder.tools(tools.build().unwrap()).offered_tools(["t0"]).build().unwrap();
    let for_run =
        Overrides::new().with_system("Run").with_offered_tools(["t1"]).with_options(json!({"seed": 2}));
    let run = agent.run(&(), "Go.").overrides(for_run).each_round(|round, _| match round {
        2 => Overrides::new().with_system("Round").with_offered_tools(["t199"]).with_max_tokens(9),
        3 => Overrides::new().with_tool_choice(ToolChoice::None),
        _ => Overrides::new(),
    });
    let (run, no) = (run.await, "unsupported_tool");
    assert_eq!(codes(&run), ["ok", no, no, "ok", no, no]);
    assert_eq!(agent.run(&(), "Again.").await.text(), "Done.");

    let summary = |it: &Value| {
        json!([offered(it), it["messages"][0]["content"], it["seed"], it["max_completion_tokens"]])
    };
    let of_run = json!([["t1"], "Run", 2, null]);
    assert_eq!(
        model.requests().iter().map(summary).collect::<Value>(),
        json!([of_run, [["t199"], "Round", 2, 9], of_run, of_run, [["t0"], "Agent", 1, null]])
    );
    let unknown = agent.run(&(), "Go.").overrides(Overrides::new().with_offered_tools(["t200"])).await;
    assert!(unknown.end().to_string().contains("t200") && model.requests().len() == 5);
}

#[tokio::test]
async fn the_history_is_trimmed_between_rounds_and_keeps_its_task() {
    let (desk, model) = (Desk::new(), ScriptedModel::new().calls([status_of("order-1")]).forever());
    let agent = desk
        .builder(&model)
        .max_history_tokens(400)
        .budget(Budget::default().with_rounds(30))
        .build()
        .unwrap();
    assert_eq!(agent.run(&desk.session, "The task").await.attempts().len(), 30);
    assert!(model.requests().iter().all(|request| request["messages"].as_array().unwrap().len() < 18));
    assert_eq!(sent(&model, "user"), [json!({"role": "user", "content": "The task"})]);
    assert!(results(&model).len() == sent(&model, "assistant").len() && results(&model).len() > 3);
}

#[tokio::test]
async fn a_typed_answer_is_asked_for_as_a_tool_and_counts_only_when_it_stands_alone() {
    let (desk, answer) = (Desk::new(), |value: Value| ("final_answer", json!({"value": value})));
    let model = ScriptedModel::new()
        .with_quirks(Quirks::OLLAMA)
        .calls([status_of("order-1"), answer(json!(1))])
        .calls([answer(json!("two"))])
        .calls([answer(json!(3))]);
    let agent = desk.builder(&model).answer(Answer::<u32, _>::new()).build().unwrap();
    let run = agent.run(&desk.session, "Count.").await;

    assert_eq!((run.value(), codes(&run)), (Some(&3), vec!["ok", "rejected"]));
    let first = &model.requests()[0];
    assert_eq!((offered(first).pop(), first.get("response_format")), (Some("final_answer"), None));
    assert!(sent(&model, "user")[1].to_string().contains("calling the tool `final_answer`"));
    assert_eq!(run.conversation().pending_calls().count(), 0);
}

#[tokio::test]
async fn what_a_server_refuses_ends_the_run_by_its_kind_or_earns_another_try() {
    let error = |code| {
        Provider::OpenAiChat.parse_error(
            400,
            [],
            &json!({"error": {"code": code, "message": "Why"}}).to_string(),
        )
    };
    let retried =
        ScriptedModel::new().error(error("tool_use_failed")).error(error("tool_use_failed")).text("Hi");
    let custom = r#"{"status": "completed", "output": [{"type": "custom_tool_call", "call_id": "a"}]}"#;
    for (model, code, words) in [
        (retried.clone(), "accepted", ""),
        (ScriptedModel::new().error(error("tool_use_failed")).forever(), "limit", "rounds"),
        (ScriptedModel::new().error(error("content_filter")), "refused", "filter blocked it: Why"),
        (ScriptedModel::speaking(Provider::OpenAiResponses).body(custom), "unsupported", "custom_tool_call"),
    ] {
        let end = Agent::builder(model).build().unwrap().run(&(), "Go.").await.into_end();
        assert!(end.code() == code && end.to_string().contains(words), "{end}");
    }
    assert!(sent(&retried, "user")[1].to_string().contains("Why"));
}

#[tokio::test]
async fn every_piece_of_a_reply_lies_in_a_section_that_ends_even_if_the_stream_does_not() {
    let call = |index, id, text| json!({"tool_calls": [{"index": index, "id": id, "function": {"name": "clock", "arguments": text}}]});
    let stream = |deltas: &[Value], finish: &str| {
        let events =
            deltas.iter().map(|delta| format!("data: {}\n\n", json!({"choices": [{"delta": delta}]})));
        events.collect::<String>() + &format!("data: {}\n\n", json!({"choices": [{"finish_reason": finish}]}))
    };
    let first = [json!({"reasoning": "Hm"}), json!({"content": "So"}), call(0, "a", "{"), call(0, "a", "}")];
    let model = ScriptedModel::new()
        .stream(stream(&first, "stop"))
        .call("mail", "{}")
        .stream(stream(&[call(0, "b", "{")], ""));
    let name = |section: Section<'_>| match section {
        Section::Arguments { call_id, tool, .. } => format!("{tool}:{call_id}"),
        other => format!("{other:?}"),
    };
    let (agent, mut seen) = (Office::new().agent(&model), Vec::new());
    let run = agent.run(&(), "Go.").on_every_event(|event| {
        seen.push(match event {
            Event::SectionBegin(section) => format!("<{}>", name(section)),
            Event::SectionEnd(section) => format!("</{}>", name(section)),
            Event::Text(text) | Event::Reasoning(text) | Event::Arguments { text, .. } => text.into(),
            Event::Progress { call_id, progress, .. } => format!("{call_id}@{}", progress.done()),
            Event::Attempt(attempt) => attempt.kind().to_string(),
            Event::Outcome(record) => record.outcome().code().into(),
            _ => return,
        });
    });
    assert_eq!(run.await.end().code(), "unavailable");
    assert_eq!(
        seen.join(" "),
        "<Reasoning> Hm </Reasoning> <Text> So </Text> <clock:a> { } </clock:a> calls a@1 ok \
         <mail:call_1> {} </mail:call_1> calls ok <clock:b> { </clock:b> unavailable"
    );
}

#[tokio::test]
async fn a_runs_instructions_are_sent_but_stay_out_of_its_conversation() {
    let model = ScriptedModel::new().call("pay", r#"{"cents":5}"#);
    let (agent, conversation) = (Office::new().agent(&model), Conversation::new().with_system("Own"));
    let run =
        agent.run(&(), conversation.with_user("Pay.")).overrides(Overrides::new().with_system("Run")).await;
    assert_eq!(sent(&model, "system")[0]["content"], "Run");
    assert_eq!(
        [run.conversation().system(), run.paused().unwrap().conversation().system()],
        [Some("Own"); 2]
    );
}

#[tokio::test]
async fn a_choice_of_no_tool_leaves_the_answers_tool_on_offer() {
    let model = ScriptedModel::new().calls([status_of("order-1")]).call("final_answer", r#"{"value":3}"#);
    let desk = Desk::new();
    let agent = desk.builder(&model).answer_as_tool(true).answer(Answer::<u32, _>::new()).build().unwrap();
    let run =
        agent.run(&desk.session, "Count.").overrides(Overrides::new().with_tool_choice(ToolChoice::None));
    let run = run.await;

    assert_eq!((run.value(), codes(&run)), (Some(&3), vec!["unsupported_tool"]));
    let first = &model.requests()[0];
    assert_eq!((offered(first), first.get("tool_choice")), (vec!["final_answer"], None));
}

#[tokio::test]
async fn the_answer_stays_a_format_if_the_application_says_so() {
    let (desk, model) =
        (Desk::new(), ScriptedModel::new().with_quirks(Quirks::OLLAMA).text(r#"{"value":3}"#));
    let agent = desk.builder(&model).answer_as_tool(false).answer(Answer::<u32, _>::new()).build().unwrap();
    assert_eq!(agent.run(&desk.session, "Count.").await.value(), Some(&3));
    let first = &model.requests()[0];
    assert!(first["response_format"].is_object() && !offered(first).contains(&"final_answer"));
}
