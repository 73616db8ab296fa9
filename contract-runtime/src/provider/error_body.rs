//! What the providers' error bodies and headers mean.

use std::time::Duration;

use super::{
    error::{ModelError, ModelErrorKind},
    json::{self, Object},
    name::Provider,
};

const REQUEST_ID_HEADERS: &[&str] = &["x-request-id", "request-id", "x-amzn-requestid", "apim-request-id"];

impl Provider {
    /// Reads a response whose HTTP status is not a success. The body may be anything, such as a proxy's page.
    ///
    /// It reads the headers `retry-after` (in seconds), `retry-after-ms`, `x-amz-retry-after`,
    /// `x-should-retry`, `x-amzn-errortype` and each vendor's request id, in any letter case.
    pub fn parse_error<'a>(
        self,
        status: u16,
        headers: impl IntoIterator<Item = (&'a str, &'a str)>,
        body: &str,
    ) -> ModelError {
        let headers: Vec<_> = headers.into_iter().collect();
        let header = |wanted: &str| {
            headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.trim())
        };
        let body = body.trim_start_matches('\u{feff}');
        let mut report = ErrorReport::find(body).unwrap_or_else(|| ErrorReport::plain(body.trim()));
        report
            .codes
            .extend(header("x-amzn-errortype").and_then(|name| name.split(':').next()).map(Into::into));
        report.delay = (header("retry-after-ms").or(header("x-amz-retry-after")))
            .and_then(|milliseconds| Some(seconds(milliseconds)? / 1000))
            .or_else(|| seconds(header("retry-after")?))
            .or(report.delay);
        if let Some(id) = REQUEST_ID_HEADERS.iter().find_map(|name| header(name)) {
            report.request_id = id.into();
        }

        let error = report.into_error(self, Some(status));
        match header("x-should-retry").and_then(|value| value.parse().ok()) {
            Some(retryable) if error.kind != ModelErrorKind::QuotaExhausted => {
                error.with_retryable(retryable)
            }
            _ => error,
        }
    }
}

impl ModelError {
    /// The error that `json` reports, if it is an error body or an error event.
    pub(super) fn reported_in(provider: Provider, json: &str) -> Option<Self> {
        Some(ErrorReport::find(json)?.into_error(provider, None))
    }

    /// The error that an object with a message and a code describes.
    pub(super) fn described_by(provider: Provider, error: &Object) -> Self {
        ErrorReport::read(error).into_error(provider, None)
    }
}

#[derive(Default)]
struct ErrorReport {
    /// The most specific comes first.
    codes: Vec<String>,
    message: String,
    status: Option<u16>,
    delay: Option<Duration>,
    request_id: String,
    /// Whether a limit that was reached is one for a whole day.
    is_daily: bool,
}

impl ErrorReport {
    fn plain(message: &str) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    fn find(json: &str) -> Option<Self> {
        // Gemini sometimes wraps the body in an array.
        let body: Object =
            json::parse(json).or_else(|_| json::parse(json).map(|[body]: [_; 1]| body)).ok()?;
        if let Some(error) = body.get("error") {
            let report = match json::parse(error.get()) {
                Ok(error) => Self::read(&error),
                Err(_) => Self::plain(&body.label("error")),
            };
            return Some(Self { request_id: body.label("request_id"), ..report });
        }
        if let Some(name) = body.keys().find(|key| key.ends_with("Exception")) {
            return Some(Self { codes: vec![name.into()], ..Self::read(&body.child(name)) });
        }
        let report = Self::read(&body);
        (!report.message.is_empty() || body.label("type") == "error").then_some(report)
    }

    fn read(error: &Object) -> Self {
        let details = error.children("details");
        let mut codes = vec![error.child("details").label("error_code")];
        codes.extend(details.iter().map(|detail| detail.label("reason")));
        codes.extend(["code", "status", "type", "__type"].map(|key| error.label(key)));
        codes.retain(|code| !matches!(&**code, "" | "error"));

        let mut message = error.label(if error.has("Message") { "Message" } else { "message" });
        // OpenRouter's own message says only that the server behind it failed.
        let cause = json::argument_text(error.child("metadata").get("raw"));
        if !cause.is_empty() {
            message = format!("{message}: {cause}");
        }
        let mut violations = details.iter().flat_map(|detail| detail.children("violations"));
        Self {
            codes,
            is_daily: ["per day", "per-day"].iter().any(|words| message.contains(words))
                || violations.any(|violation| violation.label("quotaId").contains("PerDay")),
            message,
            status: u16::try_from(error.count("code")).ok().filter(|status| (400..600).contains(status)),
            delay: details.iter().find_map(|detail| seconds(detail.label("retryDelay").strip_suffix('s')?)),
            request_id: String::new(),
        }
    }

    fn into_error(self, provider: Provider, status: Option<u16>) -> ModelError {
        let status = status.or(self.status).or_else(|| self.codes.iter().find_map(|code| status_of(code)));
        let named = self.codes.iter().find_map(|code| kind_of(code));
        let (kind, retryable) = match (named, status) {
            (Some(kind), _) => (kind, false),
            (None, Some(429)) if self.is_daily => (ModelErrorKind::QuotaExhausted, false),
            (None, Some(status)) => (ModelErrorKind::of_status(status), is_retryable(provider, status)),
            (None, None) => (ModelErrorKind::Other, false),
        };
        ModelError {
            kind,
            retryable,
            status,
            retry_after: self.delay,
            code: self.codes.into_iter().next(),
            request_id: (!self.request_id.is_empty()).then(|| self.request_id.into()),
            message: self.message,
        }
    }
}

/// The kind of an error whose status would mislead. Sending the same request again helps with none of them.
fn kind_of(code: &str) -> Option<ModelErrorKind> {
    Some(match code {
        "insufficient_quota"
        | "credit_balance_exhausted"
        | "organization_spend_limit_exceeded"
        | "project_spend_limit_exceeded"
        | "organization_usage_limit_exceeded"
        | "enforced_spend_limit_reached" => ModelErrorKind::QuotaExhausted,
        "API_KEY_INVALID" | "API_KEY_EXPIRED" => ModelErrorKind::Authentication,
        "content_filter" | "content_policy_violation" => ModelErrorKind::Filtered,
        "tool_use_failed" | "output_parse_failed" | "json_validate_failed" => ModelErrorKind::BadOutput,
        _ => return None,
    })
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.parse().ok()?).ok()
}

/// What each vendor's own SDK retries.
fn is_retryable(provider: Provider, status: u16) -> bool {
    match provider {
        Provider::OpenAiChat | Provider::OpenAiResponses | Provider::Anthropic => {
            matches!(status, 408 | 409 | 429 | 500..=599)
        }
        Provider::Gemini | Provider::GeminiInteractions | Provider::Bedrock => {
            matches!(status, 408 | 429 | 500 | 502..=504 | 529)
        }
    }
}

/// The status that an error's name stands for, since an error inside a stream has none of its own.
fn status_of(code: &str) -> Option<u16> {
    let code = code.to_ascii_lowercase();
    Some(match code.strip_suffix("_error").or(code.strip_suffix("exception")).unwrap_or(&code) {
        "invalid_request" | "invalid_prompt" | "invalid_argument" | "failed_precondition" | "validation" => {
            400
        }
        "authentication" | "unauthenticated" | "invalid_api_key" => 401,
        "billing" => 402,
        "permission" | "permission_denied" | "accessdenied" => 403,
        "not_found" | "resourcenotfound" => 404,
        "modeltimeout" => 408,
        "request_too_large" => 413,
        "modelerror" => 424,
        "rate_limit" | "rate_limit_exceeded" | "resource_exhausted" | "throttling" | "modelnotready" => 429,
        "server" | "api" | "internal" | "internalserver" | "modelstreamerror" => 500,
        "unavailable" | "service_unavailable" | "serviceunavailable" | "server_is_overloaded" => 503,
        "timeout" | "gateway_timeout" | "deadline_exceeded" => 504,
        "overloaded" => 529,
        _ => return None,
    })
}
