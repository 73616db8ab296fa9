//! Tools under other attributes, and tools that a macro writes.

use contract_runtime::{Approvals, Approved, Toolbox, tool, tools};
use tracing::{Span, instrument};

use crate::{approve_and_run, ask, run};

fn span_name() -> Option<&'static str> {
    Span::current().metadata().map(tracing::Metadata::name)
}

/// Name the span.
#[instrument(skip(_unit))]
#[tool(read)]
async fn above(
    #[context] _unit: &(),
    /// An id.
    #[serde(rename = "key")]
    id: u8,
) -> Result<Option<&'static str>, std::io::Error> {
    Ok(span_name())
}

/// Name the span.
#[tool(read)]
#[instrument]
async fn below(#[serde(rename = "key")] id: u8) -> Option<&'static str> {
    span_name()
}

#[tokio::test]
async fn instrument_works_above_and_below() {
    // With one subscriber, tracing would cache the lack of one on other tests' threads for this thread too.
    let _second = tracing::Dispatch::new(tracing_subscriber::registry());
    let _subscriber = tracing::subscriber::set_default(tracing_subscriber::registry());
    assert_eq!(run::<above>(r#"{"key":1}"#).await.model_text(), r#""above""#);
    assert_eq!(run::<below>(r#"{"key":1}"#).await.model_text(), r#""below""#);
}

macro_rules! guarded_write {
    ($vis:vis $function:ident as $name:expr, $doc:literal, $proof:ty, $context:ty, |$id:ident: $ty:ty| $allowed:expr, $body:block) => {
        #[doc = $doc]
        #[tool(write, name = $name, authorize = $allowed, target = $id)]
        $vis async fn $function(_: $proof, #[context] _context: $context, $id: $ty) -> $ty $body
    };
}

guarded_write!(pub(crate) bump as "bump_id", "Add one.", &Approved, &(), |id: u8| *id < 5, { id + 1 });

#[tokio::test]
async fn a_macro_can_write_a_tool_from_fragments() {
    let (approvals, approver) = Approvals::in_memory();
    let toolbox = Toolbox::builder().approvals(approvals).tool::<bump>().build().unwrap();
    assert_eq!(ask(&toolbox, &(), "bump_id", r#"{"id":5}"#).await.code(), "not_authorized");
    let held = ask(&toolbox, &(), "bump_id", r#"{"id":4}"#).await;
    assert_eq!(approve_and_run(&toolbox, &approver, &held).await.model_text(), "5");
}

macro_rules! block {
    ($ty:ty { $($(#[$attr:meta])* $method:ident = $body:expr;)* }) => {
        #[tools]
        impl $ty {
            $(
                $(#[$attr])*
                async fn $method(&self) -> u8 {
                    self.0 + $body
                }
            )*
        }
    };
}

struct Counter(u8);

block!(Counter {
    /// Add one.
    #[tool(read, authorize = self.0 > 0)]
    plus_one = 1;
    /// Add two.
    #[cfg(test)]
    #[tool(read)]
    #[instrument(skip_all)]
    plus_two = 2;
});

#[tokio::test]
async fn a_macro_can_write_a_block() {
    let toolbox = Toolbox::builder().tools(Counter(1)).build().unwrap();
    assert_eq!(ask(&toolbox, &(), "plus_one", "{}").await.model_text(), "2");
    assert_eq!(ask(&toolbox, &(), "plus_two", "{}").await.model_text(), "3");
}
