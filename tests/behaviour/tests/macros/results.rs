//! The shapes that a tool can return.

use std::{collections::BTreeMap, fmt, io};

use contract_runtime::{Content, Image, Part, ToolError, Toolbox, tool, tools};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{ask, run};

/// The outcome of a tool with this result type and body.
macro_rules! returning {
    ($ty:ty, $body:expr) => {{
        /// Give a value.
        #[tool(read)]
        async fn give() -> $ty {
            $body
        }
        run::<give>("{}").await
    }};
}

#[derive(Serialize, JsonSchema)]
struct Row {
    id: u8,
}

/// Do nothing.
#[tool(read)]
async fn nothing() {}

#[tokio::test]
async fn a_bare_value_goes_out_as_its_json() {
    assert_eq!(run::<nothing>("{}").await.model_text(), "null");
    assert_eq!(returning!(i32, -1).model_text(), "-1");
    assert_eq!(returning!(&'static str, "a").model_text(), r#""a""#);
    assert_eq!(returning!(Vec<Row>, vec![Row { id: 1 }]).model_text(), r#"[{"id":1}]"#);
    assert_eq!(returning!(Option<Row>, None).model_text(), "null");
    assert_eq!(returning!(BTreeMap<String, u8>, [("a".into(), 1)].into()).model_text(), r#"{"a":1}"#);
    assert_eq!(returning!(Value, json!({"Err": 1})).model_text(), r#"{"Err":1}"#);
}

type Fallible<T> = Result<T, ToolError>;
type WholeAlias = Result<u8, Refused>;

#[tokio::test]
async fn a_result_is_unwrapped_under_any_name() {
    assert_eq!(returning!(Result<u8, ToolError>, Ok(1)).model_text(), "1");
    assert_eq!(returning!(Fallible<u8>, Ok(1)).model_text(), "1");
    assert_eq!(returning!(WholeAlias, Ok(1)).model_text(), "1");
    assert_eq!(returning!(io::Result<u8>, Ok(1)).model_text(), "1");
    assert_eq!(returning!(anyhow::Result<u8>, Ok(1)).model_text(), "1");
}

#[derive(Debug, Serialize, JsonSchema)]
struct Refused(&'static str);

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for Refused {}

#[tokio::test]
async fn an_error_is_hidden_even_if_it_could_be_serialized() {
    for outcome in [
        returning!(WholeAlias, Err(Refused("secret"))),
        returning!(Result<u8, String>, Err("secret".into())),
        returning!(anyhow::Result<u8>, anyhow::bail!("secret")),
        returning!(Result<u8, Box<dyn std::error::Error + Send + Sync>>, Err("secret".into())),
    ] {
        assert_eq!(outcome.code(), "tool_failed");
        assert!(!outcome.model_text().contains("secret"), "{}", outcome.model_text());
    }
}

enum ShopError {
    Closed,
}

impl From<ShopError> for ToolError {
    fn from(ShopError::Closed: ShopError) -> Self {
        Self::new("The shop is closed.")
    }
}

#[tokio::test]
async fn a_tool_error_is_shown_however_it_travels() {
    for outcome in [
        returning!(Fallible<u8>, Err(ToolError::new("The shop is closed."))),
        returning!(anyhow::Result<u8>, Err(ToolError::new("The shop is closed.").into())),
        returning!(Result<u8, ShopError>, Err(ShopError::Closed)),
    ] {
        assert_eq!(outcome.code(), "tool_failed");
        assert!(outcome.model_text().contains("The shop is closed."), "{}", outcome.model_text());
    }
}

#[tokio::test]
async fn content_carries_text_and_images_with_or_without_data() {
    let image = || Image::new("image/png", [1, 2, 3]);
    let outcome =
        returning!(Content, Content::new().text("A chart").image(Image::new("image/png", [1, 2, 3])));
    assert_eq!(outcome.parts(), [Part::Text("A chart".into()), Part::Image(image())]);

    let outcome = returning!(Fallible<Content<Row>>, Ok(Content::data(Row { id: 1 }).text("One row")));
    assert!(outcome.model_text().starts_with(r#"{"id":1}"#), "{}", outcome.model_text());
    assert_eq!(outcome.parts(), [Part::Text("One row".into())]);
}

/// Give the first word.
#[tool(read)]
async fn first_word(#[context] text: &String) -> Fallible<&str> {
    text.split(' ').next().ok_or_else(|| ToolError::new("There is none."))
}

#[tokio::test]
async fn a_result_may_borrow_from_the_context() {
    let toolbox = Toolbox::builder().tool::<first_word>().build().unwrap();
    assert_eq!(ask(&toolbox, &"two words".to_owned(), "first_word", "{}").await.model_text(), r#""two""#);
}

/// Give a result in a result.
#[tool(read)]
async fn nested() -> Fallible<WholeAlias> {
    Ok(Err(Refused("secret")))
}

struct Constant<T>(T);

#[tools]
impl<T: Clone + Serialize + JsonSchema> Constant<T> {
    /// Give the value.
    #[tool(read)]
    async fn get(&self) -> T {
        self.0.clone()
    }
}

#[test]
fn a_result_that_would_go_out_as_a_success_is_refused_by_build() {
    let builder = Toolbox::<()>::builder().tool::<nested>().tools(Constant(Err::<u8, u8>(1)));
    assert_eq!(builder.build().unwrap_err().tools().collect::<Vec<_>>(), ["nested", "get"]);
}
