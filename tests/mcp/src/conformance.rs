//! The tools that the official conformance suite calls by name.

use std::time::Duration;

use contract_runtime::{
    Approved, Content, Image, Invocation, Progress, ToolError, ToolboxBuilder, marker::WithApprovals, tool,
};

use crate::User;

pub(crate) fn add_to(builder: ToolboxBuilder<User, WithApprovals>) -> ToolboxBuilder<User, WithApprovals> {
    builder
        .tool::<test_simple_text>()
        .tool::<test_image_content>()
        .tool::<test_error_handling>()
        .tool::<test_tool_with_progress>()
        .tool::<test_logging_tool>()
        .tool::<test_streaming_elicitation>()
}

/// Give text.
#[tool(read)]
async fn test_simple_text() -> Content {
    Content::new().text("Some text.")
}

/// Give an image.
#[tool(read)]
async fn test_image_content() -> Content {
    Content::new().image(Image::new("image/png", b"\x89PNG\r\n\x1a\n"))
}

/// Fail.
#[tool(read)]
async fn test_error_handling() -> Result<(), ToolError> {
    Err(ToolError::new("this tool always fails."))
}

/// Report progress three times.
#[tool(read)]
async fn test_tool_with_progress(invocation: &Invocation) -> Content {
    for done in [0, 50, 100] {
        invocation.report(Progress::new(done).with_total(100));
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Content::new().text("Done.")
}

/// Answer without logging to the client.
#[tool(read)]
async fn test_logging_tool() {}

/// Make the server ask for approval.
#[tool(write)]
async fn test_streaming_elicitation(_: &Approved) {}
