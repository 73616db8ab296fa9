//! Whatever the library prints masks a `Secret`. Each secret here has the word `hush` in it.

#![expect(dead_code, reason = "most fields here are only described")]

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use behaviour_tests::Trace;
use contract_runtime::{
    Approvals, Approved, Call, Controls, DynamicTool, Keys, Outcome, Patch, Principal, Proposal, Secret,
    ToolError, Toolbox,
    agent::Agent,
    approval::{
        GrantTerms, Notice,
        ledger::{Ledger, Lookup, MemoryLedger},
    },
    schema::InputSchema,
    testing::{Harness, OutcomeAssertions, ScriptedModel},
    tool,
};
use schemars::{JsonSchema, schema_for};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

fn check(password: &Secret<String>) -> Result<(), ToolError> {
    match password.expose().as_str() {
        word @ "hush-weak" => Err(ToolError::new(format!("{word} is too weak"))),
        _ => Ok(()),
    }
}

/// Set a password.
#[tool(
    write,
    validate = check(password),
    preview = format!("Give {user} {}", password.expose()),
    target = format!("{user}/{}", password.expose()),
)]
async fn set_password(
    _: &Approved,
    #[schemars(length(max = 5))] user: String,
    #[schemars(length(min = 8))] password: Secret<String>,
) -> Result<String, ToolError> {
    match password.expose().as_str() {
        word @ "hush-\"used\"" => Err(ToolError::not_applied(format!("{word:?} was used before"))),
        word @ "hush-broken" => Err(anyhow::anyhow!("cannot store {word}").into()),
        word => Ok(format!("{user} has {word}")),
    }
}

/// Try a key.
#[tool(read)]
async fn try_key(key: Secret<String>) -> Result<(), ToolError> {
    Err(ToolError::new(format!("{} is unknown", key.expose())))
}

/// Store keys.
#[tool(write)]
async fn store_keys(_: &Approved, keys: Vec<Option<Secret<String>>>) -> usize {
    keys.len()
}

fn toolbox(approvals: Approvals) -> Result<Toolbox, contract_runtime::BuildError> {
    let tools = Toolbox::builder().approvals(approvals).tool::<set_password>().tool::<try_key>();
    tools.tool::<pay>().tool::<store_keys>().trace_content(true).build()
}

fn password(word: &str) -> Value {
    json!({"user": "ada", "password": word})
}

#[track_caller]
fn assert_masked(text: &str) {
    assert!(!text.contains("hush"), "{text}");
}

fn all_that_is_printed(outcome: &Outcome) -> String {
    let preview = outcome.proposal().map(|proposal| proposal.preview().to_string());
    format!("{outcome:?} {} {preview:?}", json!(outcome))
}

fn values(proposal: &Proposal) -> Value {
    let fields = proposal.preview().fields().iter();
    fields.map(|field| (field.name(), serde_json::from_str::<Value>(field.value()).unwrap())).collect()
}

#[tokio::test]
async fn a_preview_masks_a_secret_and_reveals_it_on_request() {
    let harness = Harness::new((), toolbox);
    let (sender, mut notices) = mpsc::unbounded_channel::<Notice>();
    let listener = move |notice| std::future::ready(sender.send(notice).map_err(Into::into));
    harness.approver().approvals().listen("test", listener).await.unwrap();

    let held = harness.call("set_password", password("hush-\u{202e}1234")).await;
    assert_masked(&all_that_is_printed(&held));
    assert_eq!(notices.recv().await.unwrap().summary(), Some("Give ada [secret]"));

    let proposal = held.proposal().unwrap();
    let [password, user] = proposal.preview().fields() else { panic!("expected two fields") };
    assert_eq!((password.is_secret(), password.reveal()), (true, r#""hush-\u202e1234""#));
    assert_eq!((user.is_secret(), user.reveal()), (false, r#""ada""#));
    assert_eq!(json!(password), json!({"name": "password", "value": "\"[secret]\"", "secret": true}));
    assert_eq!(json!(user), json!({"name": "user", "value": "\"ada\""}));

    // The function gets it as it is. What is read back from the row asks no toolbox.
    harness.approve(&held).await;
    harness.resume(&held).await.assert_result("ada has hush-\u{202e}1234");
    let done = harness.approver().get(proposal.id(), &Principal::new("anyone")).await.unwrap();
    assert_masked(&format!("{done:?} {} {}", json!(done), done.preview()));
    assert_eq!(json!(done)["result"], "ada has [secret]");
}

#[tokio::test]
async fn errors_logs_and_traces_mask_it() {
    let (trace, harness) = (Trace::capture(), Harness::new((), toolbox));
    for (arguments, code, says) in [
        (password("hush"), "invalid_arguments", "at least 8"),
        (json!({"user": "ada", "pasword": "hush-1234"}), "invalid_arguments", "did you mean `password`"),
        (json!("hush-1234"), "invalid_arguments", "expected an object"),
        (json!({"user": "adalbert", "password": "hush-1234"}), "invalid_arguments", "\"adalbert\""),
        (password("hush-weak"), "rejected", "[secret] is too weak"),
        (password("hush-\"used\""), "tool_failed", "\"[secret]\" was used before"),
        (password("hush-broken"), "uncertain", ""),
    ] {
        let outcome = harness.call_approved("set_password", arguments).await;
        assert_masked(&all_that_is_printed(outcome.assert_code(code).assert_says(says)));
    }
    harness.call("try_key", json!({"key": "hush"})).await.assert_says("[secret] is unknown");
    harness.call_approved("set_password", password("hush-1234")).await.assert_code("ok");

    let (spans, errors) = (trace.spans("execute_tool"), trace.errors().join("\n"));
    assert_masked(&format!("{spans:?} {errors}"));
    assert!(errors.contains("cannot store [secret]"), "{errors}");
    assert_eq!(spans[4].field("gen_ai.tool.call.arguments"), Some(r#"{"password":"[secret]","user":"ada"}"#));
}

#[tokio::test]
async fn an_agent_traces_no_secret_and_its_records_print_none() {
    let (trace, toolbox) = (Trace::capture(), toolbox(Approvals::in_memory().0).unwrap());
    let model = ScriptedModel::new().call("try_key", r#"{"key":"hush"}"#).text("hush is wrong");
    let agent = Agent::builder(model).tools(toolbox).trace_content(true).build().unwrap();
    let run = agent.run(&(), "Try the key hush.").await;

    assert_eq!((run.calls().len(), trace.spans("chat").len()), (1, 2));
    assert_masked(&format!("{:?} {:?} {:?}", run.calls(), trace.spans("chat"), trace.spans("execute_tool")));
}

#[tokio::test]
async fn the_model_learns_that_a_person_changed_a_secret_and_not_to_what() {
    let (harness, boss) = (Harness::new((), toolbox), Principal::new("boss"));
    let held = harness.call("set_password", password("hush-1234")).await;
    let (old, changed) = (held.proposal().unwrap(), json!({"user": "bob", "password": "hush-5678"}));
    harness.toolbox().amend(&(), old.id(), old.digest(), &boss, &changed.to_string()).await.unwrap();

    let outcome = harness.resume(&held).await;
    outcome.assert_says(r#"password to another secret value, user from "ada" to "bob""#);
    assert_masked(&format!(
        "{} {:?}",
        all_that_is_printed(&outcome),
        outcome.proposal().unwrap().amendment()
    ));
}

#[tokio::test]
async fn a_secret_cannot_blank_words_out_of_what_an_approver_signs() {
    let held = Harness::new((), toolbox).call("set_password", password("Give ada")).await;
    let preview = held.proposal().unwrap().preview();
    assert_eq!((preview.summary(), preview.target()), (Some("[secret] [secret]"), "ada/[secret]"));
    let whole = preview.reveal();
    assert_eq!((whole.summary(), whole.target()), (Some("Give ada Give ada"), "ada/Give ada"));
    assert!(whole.to_string().contains(r#"password: "Give ada""#), "{whole}");
}

#[tokio::test]
async fn a_grant_masks_its_target_and_still_covers_only_that_one() {
    let (harness, boss) = (Harness::new((), toolbox), Principal::new("boss"));
    let held = harness.call("set_password", password("hush-1234")).await;
    let terms = GrantTerms::new(2, Duration::from_mins(5)).despite_untrusted().repeats_are_harmless();
    let proposal = held.proposal().unwrap();
    let (_, made) = harness.approver().grant(proposal.id(), proposal.digest(), &boss, &terms).await.unwrap();
    harness.resume(&held).await.assert_code("ok");

    for grant in [&made, &harness.approver().grants(&boss).await.unwrap()[0]] {
        assert_eq!(grant.target(), Some("ada/[secret]"));
        assert_masked(&format!("{grant:?} {}", json!(grant)));
    }
    for (word, code) in [("hush-5678", "approval_required"), ("hush-1234", "ok")] {
        harness.call_in_loop("set_password", password(word), Controls::new()).await.assert_code(code);
    }
}

/// Repeat a key.
#[tool(read)]
async fn repeat_key(key: Secret<String>) -> Value {
    json!({"key": key})
}

#[tokio::test]
async fn an_outcome_prints_no_secret_that_its_result_repeats() {
    let reads = Toolbox::builder().tool::<repeat_key>().build().unwrap();
    let read = reads.dispatch(&(), &Call::new("1", "repeat_key", r#"{"key":"hush\n"}"#)).await;
    assert_masked(&all_that_is_printed(&read));
    assert_eq!(json!(read)["result"], json!({"key": "[secret]"}));
    assert_eq!(read.json(), Some(r#"{"key":"hush\n"}"#));

    // What runs is not what the model sent, and the second answer is a replay.
    let (harness, boss) = (Harness::new((), toolbox), Principal::new("boss"));
    let held = harness.call("set_password", password("hush-1234")).await;
    let (old, changed) = (held.proposal().unwrap(), password("hush-5678").to_string());
    harness.toolbox().amend(&(), old.id(), old.digest(), &boss, &changed).await.unwrap();
    harness.approve(&harness.resume(&held).await).await;
    for _ in 0..2 {
        let done = harness.resume(&held).await;
        assert_masked(&all_that_is_printed(done.assert_result("ada has hush-5678")));
        assert_eq!(json!(done)["result"], "ada has [secret]");
    }
}

#[tokio::test]
async fn the_errors_of_a_guard_mask_it() {
    let trace = Trace::capture();
    let harness = Harness::new((), |approvals| {
        let tools = Toolbox::builder().approvals(approvals).tool::<set_password>().tool::<try_key>();
        let guarded = tools.guard(|call| {
            let text = format!("refused {}", call.arguments());
            let error = if text.contains("shown") { ToolError::new(text) } else { text.into() };
            Box::pin(async { Err(error) })
        });
        guarded.build()
    });
    for (word, says) in [("hush-shown", "[secret]"), ("hush-hidden", "")] {
        for (tool, arguments) in [("set_password", password(word)), ("try_key", json!({"key": word}))] {
            harness.call(tool, arguments).await.assert_says(says).assert_hides("hush");
        }
    }
    let errors = trace.errors().join("\n");
    assert_masked(&errors);
    assert_eq!(errors.matches("[secret]").count(), 2, "{errors}");
}

#[derive(Deserialize, JsonSchema)]
struct Card {
    number: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "String")]
struct Iban(String);

impl TryFrom<String> for Iban {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.ends_with('!') { Err(format!("{} is no IBAN", text.to_uppercase())) } else { Ok(Self(text)) }
    }
}

/// Declares the same types twice: with each `Wrap` as a `Secret`, and as nothing.
macro_rules! payment {
    ($module:ident, $wrap:ty) => {
        mod $module {
            use super::*;

            type Wrap<T> = $wrap;

            #[derive(Deserialize, JsonSchema)]
            pub struct Payment {
                methods: Vec<Method>,
                #[schemars(range(max = 9999))]
                pin: Option<Wrap<u16>>,
                note: Wrap<Option<String>>,
                shown: Card,
                #[serde(flatten)]
                card: Wrap<Card>,
                fallback: Option<Box<Payment>>,
            }

            #[derive(Deserialize, JsonSchema)]
            pub enum Method {
                Cash,
                Card(Wrap<Card>),
                Transfer { bank: String, iban: Wrap<Iban> },
            }
        }
    };
}
payment!(secret, Secret<T>);
payment!(plain, T);

/// Pay.
#[tool(write)]
async fn pay(_: &Approved, payment: secret::Payment) {
    drop(payment);
}

fn payment(text: &str, pin: impl Into<Value>) -> Value {
    let methods = json!(["Cash", {"Card": {"number": text}}, {"Transfer": {"bank": "b", "iban": text}}]);
    let last = json!({"methods": [], "pin": null, "note": text, "shown": {"number": "2"}, "number": text, "fallback": null});
    json!({"payment": {
        "methods": methods, "pin": pin.into(), "note": null, "shown": {"number": "1"}, "number": text, "fallback": last,
    }})
}

#[test]
fn it_has_the_schema_of_what_it_holds() {
    assert_eq!(schema_for!(secret::Payment), schema_for!(plain::Payment));
    let (secret, plain) = (InputSchema::of::<secret::Payment>(), InputSchema::of::<plain::Payment>());
    assert_eq!(secret.unwrap().as_json(), plain.unwrap().as_json());
    assert_eq!(format!("{:?}", Some(Secret::new("hush"))), "Some([secret])");
}

#[tokio::test]
async fn it_is_masked_at_any_depth_and_nothing_else_is() {
    let harness = Harness::new((), toolbox);
    let held = harness.call("pay", payment("hush", 7)).await;
    assert_eq!(values(held.proposal().unwrap()), payment("[secret]", "[secret]"));

    harness.call("pay", payment("hush!", 7)).await.assert_code("invalid_arguments").assert_hides("HUSH");
    harness.call("pay", payment("hush", 12_345)).await.assert_code("invalid_arguments").assert_hides("12345");
}

#[tokio::test]
async fn a_run_time_schema_marks_it_with_a_keyword_that_changes_no_contract() {
    let propose = async |key: Value| {
        let schema = json!({"type": "object", "properties": {"key": key}, "required": ["key"]});
        let tool = DynamicTool::write("store", "Store a key.", schema, |_, _| Box::pin(async { Ok(()) }));
        let toolbox = Toolbox::builder().approvals(Approvals::in_memory().0).tools(tool).build().unwrap();
        let held = toolbox.dispatch(&(), &Call::new("1", "store", r#"{"key":"hush"}"#)).await;
        held.proposal().unwrap().clone()
    };
    let marked = propose(json!({"type": "string", "x-secret": true})).await;
    let plain = propose(json!({"type": "string"})).await;
    assert_eq!((values(&marked), values(&plain)), (json!({"key": "[secret]"}), json!({"key": "hush"})));
    assert_eq!(marked.fingerprint(), plain.fingerprint());
}

#[tokio::test]
async fn a_run_time_call_prints_none() {
    let key = json!({"type": "string", "x-secret": true});
    let schema = json!({"type": "object", "properties": {"key": key}, "required": ["key"]});
    let tool = DynamicTool::read("print", "Print the call.", schema, |call| {
        let printed = format!("{call:?}");
        Box::pin(async { Ok(printed) })
    });
    let toolbox = Toolbox::builder().tools(tool).build().unwrap();
    let outcome = toolbox.dispatch(&(), &Call::new("1", "print", r#"{"key":"hush"}"#)).await;
    outcome.assert_says("[secret]").assert_hides("hush");
}

#[tokio::test]
async fn a_row_stores_where_its_secrets_are_in_a_form_that_never_changes() {
    let (ledger, keys) = (Arc::new(MemoryLedger::new()), Keys::new("k1", [7; 32]).unwrap());
    let toolbox = toolbox(Approvals::builder().build(ledger.clone(), keys).0).unwrap();
    let held = toolbox.dispatch(&(), &Call::new("1", "store_keys", r#"{"keys":["hush",null]}"#)).await;

    let mut lookup = Lookup::default();
    lookup.id = held.proposal().map(Proposal::id);
    let terms: Value = serde_json::from_str(&ledger.find(lookup).await.unwrap().rows[0].terms).unwrap();
    let places = json!([[[{"member": "keys"}, 1]], [["each", 2]], [["secret", 2]]]);
    assert_eq!(terms["background"]["secrets"], places);
    assert_eq!(values(held.proposal().unwrap()), json!({"keys": ["[secret]", null]}));
}

/// Configure a service.
#[tool(write, adapt)]
async fn configure(
    _: &Approved,
    variables: BTreeMap<String, Secret<String>>,
    token: Patch<Secret<String>>,
    extra: Secret<Value>,
) -> bool {
    variables.is_empty() && token.is_keep() && extra.expose().is_null()
}

#[tokio::test]
async fn it_is_masked_where_it_is_translated() {
    let trace = Trace::capture();
    let harness = Harness::new((), |approvals| {
        Toolbox::builder().approvals(approvals).tool::<configure>().trace_content(true).build()
    });
    let sent = |token: Value| json!({"variables": [{"key": "KEY", "value": "hush"}], "token": token, "extra": r#"{"hush": 1}"#});
    for (token, shown) in [(json!("hush"), json!("[secret]")), (json!({"clear": true}), Value::Null)] {
        let held = harness.call("configure", sent(token)).await;
        let expected = json!({"variables": {"KEY": "[secret]"}, "token": shown, "extra": "[secret]"});
        assert_eq!(values(held.proposal().unwrap()), expected);
    }
    let mistaken = json!({"variables": "hush", "token": null, "extra": "1"});
    harness.call("configure", mistaken).await.assert_code("invalid_arguments").assert_hides("hush");
    assert_masked(&format!("{:?}", trace.spans("execute_tool")));
}
