//! `#[tools]` on an `impl` block.

use std::sync::Mutex;

use contract_runtime::{Approvals, Approved, Effect, ToolError, Toolbox, tool, tools};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};

use crate::{approve_and_run, ask};

struct Notebook {
    title: String,
    notes: Mutex<Vec<String>>,
}

fn is_short(text: &str) -> bool {
    text.len() < 10
}

#[tools]
impl Notebook {
    const CAPACITY: usize = 1;

    fn new(title: &str) -> Self {
        Self { title: title.into(), notes: Mutex::default() }
    }

    /// Give the title.
    #[tool(read, name = "get_title")]
    async fn title(&self) -> &str {
        &self.title
    }

    /// Add a note.
    #[tool(
        write,
        authorize = self::is_short(text),
        validate = self.has_room(Self::CAPACITY),
        preview = format!("Add to {}", self.title().await),
        target = self.title,
    )]
    async fn add(&self, _: &Approved, text: String) {
        self.notes.lock().unwrap().push(text);
    }

    /// List the notes.
    #[tool(read)]
    async fn list(&self) -> Vec<String> {
        self.notes.lock().unwrap().clone()
    }

    fn has_room(&self, capacity: usize) -> Result<(), ToolError> {
        if self.notes.lock().unwrap().len() < capacity { Ok(()) } else { Err(ToolError::new("It is full.")) }
    }
}

#[tokio::test]
async fn methods_and_their_hooks_share_one_value() {
    let (approvals, approver) = Approvals::in_memory();
    let toolbox = Toolbox::builder().approvals(approvals).tools(Notebook::new("Ideas")).build().unwrap();
    let tools: Vec<_> = toolbox.contracts().map(|tool| (tool.name(), tool.effect())).collect();
    assert_eq!(tools, [("get_title", Effect::Read), ("add", Effect::Write), ("list", Effect::Read)]);
    assert_eq!(ask(&toolbox, &(), "get_title", "{}").await.model_text(), r#""Ideas""#);
    assert_eq!(ask(&toolbox, &(), "add", r#"{"text":"far too long"}"#).await.code(), "not_authorized");

    let held = ask(&toolbox, &(), "add", r#"{"text":"tea"}"#).await;
    assert!(held.proposal().unwrap().preview().to_string().contains("Add to Ideas"));
    assert_eq!(ask(&toolbox, &(), "list", "{}").await.model_text(), "[]");
    assert_eq!(approve_and_run(&toolbox, &approver, &held).await.code(), "ok");
    assert_eq!(ask(&toolbox, &(), "list", "{}").await.model_text(), r#"["tea"]"#);
    assert_eq!(ask(&toolbox, &(), "add", r#"{"text":"milk"}"#).await.code(), "rejected");
}

trait Store {
    type Key: DeserializeOwned + Serialize + JsonSchema + Default + Send;

    fn next(&self, key: Self::Key) -> Self::Key;
}

impl Store for u8 {
    type Key = u8;

    fn next(&self, key: u8) -> u8 {
        key + self
    }
}

impl Store for char {
    type Key = String;

    fn next(&self, key: String) -> String {
        format!("{key}{self}")
    }
}

struct Api<S>(S);

#[tools]
impl<S> Api<S>
where
    S: Store,
{
    /// Give the next key.
    #[tool(read, authorize = *open)]
    async fn next(&self, #[context] open: &bool, key: S::Key) -> Result<S::Key, ToolError> {
        Ok(self.0.next(key))
    }

    /// Give the first key after this one, or after none.
    #[tool(read)]
    async fn first(&self, #[serde(default)] after: S::Key) -> S::Key {
        self.0.next(after)
    }
}

#[tokio::test]
async fn each_instantiation_of_a_generic_block_has_its_own_schema() {
    let numbers = Toolbox::builder().tools(Api(1_u8)).build().unwrap();
    let words = Toolbox::builder().tools(Api('s')).build().unwrap();
    assert_eq!(ask(&numbers, &true, "next", r#"{"key":1}"#).await.model_text(), "2");
    assert_eq!(ask(&words, &true, "next", r#"{"key":"key"}"#).await.model_text(), r#""keys""#);
    assert_eq!(ask(&numbers, &true, "next", r#"{"key":"key"}"#).await.code(), "invalid_arguments");
    assert_eq!(ask(&words, &true, "next", r#"{"key":1}"#).await.code(), "invalid_arguments");
    assert_eq!(ask(&words, &false, "next", r#"{"key":"key"}"#).await.code(), "not_authorized");
    assert_eq!(ask(&words, &true, "first", r#"{"after":null}"#).await.model_text(), r#""s""#);
}

#[derive(serde::Deserialize, JsonSchema)]
struct Scale<const N: u8>(u8);

#[tools]
impl<const N: u8> Scale<N> {
    /// Multiply.
    #[tool(read)]
    async fn times(&self, other: Self) -> u8 {
        self.0 * other.0 * N
    }
}

#[tokio::test]
async fn a_block_may_have_a_constant_and_a_parameter_may_be_of_type_self() {
    let toolbox = Toolbox::builder().tools(Scale::<2>(3)).build().unwrap();
    assert_eq!(ask(&toolbox, &(), "times", r#"{"other":4}"#).await.model_text(), "24");
}
