//! `#[cfg]` and `#[cfg_attr]`. Here `test` is a condition that holds, and `not(test)` one that does not.

use contract_runtime::{Toolbox, tool, tools};

use crate::{argument_names, ask, run, toolbox_of};

/// The tool that exists.
#[tool(read)]
#[cfg(test)]
async fn either() -> bool {
    true
}

/// The tool that does not.
#[tool(read)]
#[cfg(not(test))]
async fn either(_: Missing) -> bool {
    false
}

#[tokio::test]
async fn a_condition_chooses_between_two_tools_of_one_name() {
    assert_eq!(run::<either>("{}").await.model_text(), "true");
}

/// Search.
#[tool(read, authorize = *limit < 10)]
async fn search(
    #[cfg(not(test))]
    #[context]
    admin: &Missing,
    #[cfg(not(test))] limit: Missing,
    #[cfg(test)] limit: u8,
    #[cfg_attr(test, serde(rename = "q"), doc = "The words.")] query: String,
    #[cfg_attr(not(test), serde(rename = "p"))]
    #[cfg_attr(test, cfg(all(test, not(false))))]
    page: u8,
) -> String {
    format!("{limit} {query} {page}")
}

#[tokio::test]
async fn parameters_and_their_attributes_follow_their_conditions() {
    assert_eq!(argument_names(&toolbox_of::<search>(), "search"), ["limit", "q", "page"]);
    assert_eq!(run::<search>(r#"{"limit":3,"q":"tea","page":2}"#).await.model_text(), r#""3 tea 2""#);
}

struct Admin;

#[tools]
impl Admin {
    /// Count the users.
    #[cfg(test)]
    #[tool(read)]
    async fn count(&self, #[cfg(not(test))] _deleted: bool) -> u8 {
        2
    }

    /// Delete the users.
    #[tool(write)]
    #[cfg(not(test))]
    async fn purge(&self, _: &Approved, #[context] _database: &Missing) {}

    /// List the users.
    #[cfg_attr(test, tool(read))]
    async fn list(&self) {}
}

#[tokio::test]
async fn a_write_that_is_compiled_out_needs_neither_approvals_nor_its_context() {
    let toolbox = Toolbox::builder().tools(Admin).build().unwrap();
    assert_eq!(toolbox.contracts().map(|tool| tool.name().to_owned()).collect::<Vec<_>>(), ["count", "list"]);
    assert_eq!(ask(&toolbox, &(), "count", "{}").await.model_text(), "2");
}

struct Nothing;

#[tools]
impl Nothing {
    /// Absent.
    #[cfg(not(test))]
    #[tool(read)]
    async fn absent(&self) {}
}

#[test]
fn a_block_can_lose_all_its_tools() {
    assert_eq!(Toolbox::<()>::builder().tools(Nothing).build().unwrap().contracts().len(), 0);
}
