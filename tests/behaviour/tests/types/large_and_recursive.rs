//! Large and recursive schemas work, or are refused for a true reason. Probes stay inside the schema.

use std::sync::Mutex;

use contract_runtime::{Approvals, Approved, Call, DynamicTool, Limits, Toolbox, schema::InputSchema, tool};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use crate::support::One;

fn one_of(branches: impl Iterator<Item = Value>) -> Value {
    json!({"properties": {"v": {"oneOf": branches.collect::<Vec<_>>()}}, "required": ["v"]})
}

#[test]
fn thousands_of_branches_that_a_constant_or_a_name_tells_apart_work() {
    type Branch = fn(u32) -> (Value, Value);
    let kinds: [Branch; 4] = [
        |n| (json!({"const": format!("c{n}"), "description": "One."}), json!(format!("c{n}"))),
        |n| (json!({"const": n}), json!(n)),
        |n| (json!({"properties": {"k": {"const": n}}, "required": ["k"]}), json!({"k": n})),
        |n| {
            let name = format!("p{n}");
            let schema = json!({"properties": {&name: {"type": "null"}}, "required": [name], "additionalProperties": false});
            (schema, json!({name: null}))
        },
    ];
    for kind in kinds {
        let schema = InputSchema::from_json(one_of((0..2500).map(|n| kind(n).0))).unwrap();
        let takes = |n| schema.canonical(&json!({"v": kind(n).1}).to_string(), &Limits::default()).is_ok();
        assert!(takes(2499) && !takes(2500));

        let error = InputSchema::from_json(one_of([5, 6, 7, 6].into_iter().map(|n| kind(n).0))).unwrap_err();
        assert!(error.to_string().contains("branches 2 and 4"), "{error}");
    }
}

#[test]
fn too_many_branches_to_compare_are_refused_with_the_limit() {
    let ranges = (0..2500).map(|n| json!({"type": "number", "minimum": n, "exclusiveMaximum": n + 1}));
    let error = InputSchema::from_json(one_of(ranges)).unwrap_err().to_string();
    assert!(error.contains("4000000 comparisons, which is the limit"), "{error}");
}

#[tokio::test]
async fn a_run_time_default_that_holds_itself_is_left_out() {
    let again = json!({"$ref": "#", "default": {}});
    let schema =
        json!({"properties": {"left": again, "right": again, "n": {"type": "integer", "default": 1}}});
    let tool = DynamicTool::write("grow", "Grows.", schema, |_, _| Box::pin(async { Ok(()) }));
    let toolbox = Toolbox::builder().approvals(Approvals::in_memory().0).tools(tool).build().unwrap();
    let call = Call::new("1", "grow", r#"{"left":null,"right":null,"n":null}"#);
    assert!(toolbox.dispatch(&(), &call).await.proposal().is_some());
    let schema = toolbox.contract("grow").unwrap().input_schema();
    assert_eq!(schema.parse::<Value>(call.arguments(), &Limits::default()).unwrap(), json!({"n": 1}));
}

#[test]
fn a_derived_default_that_holds_its_own_field_is_refused_for_that() {
    #[derive(Serialize, Deserialize, JsonSchema)]
    struct Link {
        #[serde(default = "last")]
        next: Option<Box<Link>>,
    }
    #[expect(clippy::unnecessary_wraps, reason = "it is the default of an `Option`")]
    fn last() -> Option<Box<Link>> {
        Some(Box::new(Link { next: None }))
    }
    /// Takes a chain.
    #[tool(write)]
    async fn chain(_: &Approved, link: Link) -> bool {
        link.next.is_some()
    }
    let built = Toolbox::<()>::builder().approvals(Approvals::in_memory().0).tool::<chain>().build();
    let error = built.unwrap_err();
    let [fault] = error.faults() else { panic!("{error}") };
    assert_eq!((fault.tool(), fault.path(), fault.is_in_result()), ("chain", Some("link.next"), false));
    assert!(fault.reason().contains("holds `None`"), "{error}");
}

#[test]
fn a_custom_parser_sees_only_values_inside_its_schema() {
    static SEEN: Mutex<Vec<Value>> = Mutex::new(Vec::new());
    fn seen<'de, T: Deserialize<'de> + Serialize, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
        T::deserialize(from).inspect(|value| SEEN.lock().unwrap().push(json!(value)))
    }
    #[derive(Default, Deserialize, JsonSchema)]
    enum Speed {
        #[default]
        Slow,
    }
    #[derive(Deserialize, JsonSchema)]
    #[serde(tag = "kind")]
    enum Step {
        Ship {
            #[serde(deserialize_with = "seen")]
            #[schemars(regex(pattern = r"^order-\d{3}$"))]
            order: String,
            #[serde(deserialize_with = "seen")]
            #[schemars(length(min = 12))]
            code: String,
            #[serde(deserialize_with = "seen")]
            #[schemars(range(max = -5))]
            floor: i8,
            #[serde(deserialize_with = "seen")]
            #[schemars(range(min = 0.25, max = 0.5))]
            share: f64,
            #[serde(default)]
            speed: Speed,
        },
    }
    let schema = InputSchema::of::<One<Step>>().unwrap();
    let mut fields = schema.as_json()["properties"]["v"]["properties"].clone();
    let own = ["order", "code", "floor", "share"].map(|name| fields[name].take());
    let inside = jsonschema::validator_for(&json!({"anyOf": own})).unwrap();
    let seen = SEEN.lock().unwrap();
    assert!(seen.len() >= 4 && seen.iter().all(|value| inside.is_valid(value)), "{seen:?}");
}
