//! From doc comment to description.

use contract_runtime::{Tool, Toolbox, marker::Reads, tool};

use crate::toolbox_of;

fn description<T: Tool<(), Effect = Reads>>() -> String {
    toolbox_of::<T>().contracts().next().unwrap().description().to_owned()
}

/// The description of a tool with these attributes.
macro_rules! described_by {
    ($(#[$attr:meta])*) => {{
        $(#[$attr])*
        #[tool(read)]
        async fn described() {}
        description::<described>()
    }};
}

#[test]
fn a_doc_comment_is_unindented_and_ends_at_its_first_heading() {
    let text = described_by! {
        /// Find an order.
        ///
        /// - by id
        ///   - or by number
        ///
        /// ## Errors
        /// Never.
    };
    assert_eq!(text, "Find an order.\n\n- by id\n  - or by number");
}

#[test]
fn an_included_file_is_treated_alike() {
    let text = described_by!(#[doc = include_str!("find.md")]);
    assert_eq!(text, "Find an order.\n\n- by id\n  - or by number");
}

#[test]
fn a_comment_and_a_file_each_lose_their_own_margin() {
    let text = described_by! {
        /// First.
        /// Second.
        #[doc = include_str!("find.md")]
    };
    assert_eq!(text, "First.\nSecond.\nFind an order.\n\n- by id\n  - or by number");
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_change_nothing() {
    let text = described_by!(#[doc = "\u{feff}Find.\r\n\r\nFast.\r\n\r\n# Errors\r\nNever.\r\n"]);
    assert_eq!(text, "Find.\n\nFast.");
}

#[test]
fn a_block_comment_loses_its_stars_and_a_list_keeps_them() {
    assert_eq!(described_by!(#[doc = "\n * Find.\n *\n * Fast.\n "]), "Find.\n\nFast.");
    assert_eq!(described_by!(#[doc = "Find by:\n * id\n * name\n"]), "Find by:\n * id\n * name");
}

#[test]
fn a_hash_in_code_or_in_a_word_is_no_heading() {
    let text = described_by!(#[doc = "#1 is first.\n````sh\n# one\n```\n# two\n````\n~~~\n# three\n~~~\n\n    # four\n# End"]);
    assert_eq!(text, "#1 is first.\n````sh\n# one\n```\n# two\n````\n~~~\n# three\n~~~\n\n    # four");
}

#[test]
fn an_underlined_heading_ends_it_and_a_rule_does_not() {
    assert_eq!(
        described_by!(#[doc = "Find.\n\n---\nFast.\n\nErrors\n------\nNever."]),
        "Find.\n\n---\nFast."
    );
}

const FROM_CONSTANT: &str = "# Kept as it is.";

/// For programmers.
#[tool(read, description = FROM_CONSTANT)]
async fn from_constant() {}

#[tool(read, description = format!("At most {} rows.", 5 * 10))]
async fn from_expression() {}

#[test]
fn the_description_option_replaces_the_doc_comment() {
    assert_eq!(description::<from_constant>(), "# Kept as it is.");
    assert_eq!(description::<from_expression>(), "At most 50 rows.");
}

#[doc = concat!("# Title\n", "Find.")]
#[tool(read)]
async fn titled() {}

#[test]
fn included_text_that_starts_with_a_heading_is_refused_by_build() {
    let error = Toolbox::<()>::builder().tool::<titled>().build().unwrap_err().to_string();
    assert!(error.contains("`titled`") && error.contains("first heading"), "{error}");
}
