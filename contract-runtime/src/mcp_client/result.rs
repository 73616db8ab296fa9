//! From a server's answer to a tool's output or error.

use base64::{Engine, prelude::BASE64_STANDARD};
use rmcp::{
    ServiceError,
    model::{CallToolResult, ContentBlock, ErrorCode, ResourceContents, ServerResult},
};

use super::error::RemoteError;
use crate::{
    schema::{Limits, OutputSchema, Problems, SchemaError},
    tool::{Image, IntoOutput, Output, Part, ToolError},
};

/// A result that the server calls a success. It has yet to pass the output gate.
pub(super) struct Success(CallToolResult);

/// `errors_change_nothing` says that an error which the server reports proves that the call had no effect.
pub(super) fn judge(
    answer: Result<ServerResult, ServiceError>,
    errors_change_nothing: bool,
) -> Result<Success, ToolError> {
    let reported =
        |text: &str| if errors_change_nothing { ToolError::not_applied(text) } else { ToolError::new(text) };
    match answer {
        Ok(ServerResult::CallToolResult(result)) if result.is_error == Some(true) => {
            let texts: Vec<_> =
                result.content.iter().filter_map(|block| Some(block.as_text()?.text.as_str())).collect();
            Err(match (texts.is_empty(), result.structured_content) {
                (false, _) => reported(&texts.join("\n")),
                (true, Some(data)) => reported(&data.to_string()),
                (true, None) => reported("its server reported an error, and gave no reason."),
            })
        }
        Ok(ServerResult::CallToolResult(result)) => Ok(Success(result)),
        Ok(ServerResult::EmptyResult(_)) => Ok(Success(CallToolResult::success(Vec::new()))),
        Ok(ServerResult::InputRequiredResult(_) | ServerResult::CreateTaskResult(_)) => Err(ToolError::new(
            "its server asked for more input or started a task, and neither is supported.",
        )),
        Ok(_) => Err(ToolError::new("its server's answer is no result of a tool.")),
        Err(ServiceError::McpError(error)) => match error.code {
            ErrorCode::INVALID_PARAMS | ErrorCode::METHOD_NOT_FOUND => Err(reported(&error.message)),
            // This is a crash or a lost stream, which no setting vouches for.
            _ => Err(ToolError::new(&error.message)),
        },
        Err(ServiceError::ResponseTooLarge { max_line_length }) => {
            Err(ToolError::new(format!("its server's answer is over the limit of {max_line_length} bytes.")))
        }
        Err(error) => {
            tracing::warn!(cause = %RemoteError::caused("no answer came", &error), "a call to an MCP server failed");
            Err(ToolError::new("the connection to its server failed before an answer came."))
        }
    }
}

impl IntoOutput for Success {
    fn schema() -> Result<Option<OutputSchema>, SchemaError> {
        Ok(None)
    }

    fn into_output(self, schema: Option<&OutputSchema>, limits: &Limits) -> Result<Output, Problems> {
        let CallToolResult { content, structured_content, .. } = self.0;
        let json = match (structured_content, schema) {
            (Some(data), Some(schema)) => Some(schema.encode(&data, limits)?),
            (Some(data), None) => Some(data.to_string()),
            (None, Some(_)) => {
                return Err(Problems::one("", "it has an output schema, and no structured content"));
            }
            (None, None) => None,
        };
        let mut parts = content.into_iter().map(part).collect::<Result<Vec<_>, _>>()?;
        // The protocol advises a copy of the data as text, which a model need not read twice.
        if matches!(&parts[..], [Part::Text(text)] if Some(text) == json.as_ref()) {
            parts.clear();
        }
        Output::with_parts(json, parts, limits)
    }
}

/// What is neither text nor an image is named, so that the model knows what it lacks.
fn part(block: ContentBlock) -> Result<Part, Problems> {
    let left_out = |what: &str| Ok(Part::Text(format!("[Left out: {what}]")));
    match block {
        ContentBlock::Text(text) => Ok(Part::Text(text.text)),
        ContentBlock::Image(picture) => image(picture.mime_type, &picture.data),
        ContentBlock::ResourceLink(link) => Ok(Part::Text(format!("{}: {}", link.name, link.uri))),
        ContentBlock::Resource(embedded) => match embedded.resource {
            ResourceContents::TextResourceContents { text, .. } => Ok(Part::Text(text)),
            ResourceContents::BlobResourceContents { mime_type: Some(media_type), blob, .. }
                if media_type.starts_with("image/") =>
            {
                image(media_type, &blob)
            }
            ResourceContents::BlobResourceContents { uri, .. } => left_out(&format!("the binary file {uri}")),
            _ => left_out("a resource of an unknown kind"),
        },
        ContentBlock::Audio(_) => left_out("a sound"),
        _ => left_out("content of an unknown kind"),
    }
}

fn image(media_type: String, base64: &str) -> Result<Part, Problems> {
    let bytes = BASE64_STANDARD.decode(base64).map_err(|_| Problems::one("", "an image is not in Base64"))?;
    Ok(Part::Image(Image::new(media_type, bytes)))
}
