use super::{
    error::ModelError,
    format::draft::Draft,
    json::{self, Object},
    limits::ReplyLimits,
    name::Provider,
    quirks::{Quirk, Quirks},
    reply::Reply,
    stop::StopReason,
};

impl Provider {
    /// Reads the JSON body of a reply, within the default [`ReplyLimits`].
    ///
    /// ```
    /// use contract_runtime::Provider;
    ///
    /// let body = r#"{"stop_reason": "tool_use", "content": [
    ///     {"type": "tool_use", "id": "toolu_1", "name": "find", "input": {"id": "order-1"}}
    /// ]}"#;
    /// let reply = Provider::Anthropic.parse_reply(body)?;
    /// assert_eq!(reply.calls()[0].arguments(), r#"{"id": "order-1"}"#);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the body reports an error, is not a reply in this format, or is over a limit.
    pub fn parse_reply(self, body: &str) -> Result<Reply, ModelError> {
        self.parse_reply_with(body, ReplyLimits::default())
    }

    /// Reads the JSON body of a reply, within `limits`.
    ///
    /// # Errors
    ///
    /// As for [`parse_reply`](Self::parse_reply).
    pub fn parse_reply_with(self, body: &str, limits: ReplyLimits) -> Result<Reply, ModelError> {
        self.parse_reply_with_quirks(body, limits, Quirks::default())
    }

    /// Reads the JSON body of a reply, within `limits`, from a server that has these `quirks`.
    ///
    /// # Errors
    ///
    /// As for [`parse_reply`](Self::parse_reply).
    pub fn parse_reply_with_quirks(
        self,
        body: &str,
        limits: ReplyLimits,
        quirks: Quirks,
    ) -> Result<Reply, ModelError> {
        limits.check_bytes(body.len())?;
        let body = body.trim_start_matches('\u{feff}');
        match json::parse(body) {
            Ok(object) if self.reader().is_reply(&object) => {
                let mut draft = Draft::new(limits, quirks.has(Quirk::NoStopReason));
                draft.is_whole = true;
                self.reader().read(&object, &mut draft)?;
                Ok(Reply::from_draft(draft, self, StopReason::Unknown))
            }
            parsed => Err(self.not_a_reply(body, parsed)),
        }
    }

    /// Says what `body` is instead.
    fn not_a_reply(self, body: &str, parsed: Result<Object, ModelError>) -> ModelError {
        if let Some(other) = parsed.as_ref().ok().and_then(Self::of_reply) {
            return ModelError::malformed(format!("it is in the {other} format, not {self}"));
        }
        if let Some(error) = ModelError::reported_in(self, body) {
            return error;
        }
        let start = body.trim_ascii_start();
        ModelError::malformed(match parsed {
            Ok(object) if self.reader().is_event(&object) => {
                "it is one event of a stream, not a whole reply".into()
            }
            Ok(_) => {
                format!("it is not a reply in the {self} format, which has {}", self.reader().landmark())
            }
            Err(_) if start.is_empty() => "it is empty".into(),
            Err(_) if start.starts_with("data:") || start.starts_with("event:") => {
                "it is a stream of server-sent events, not one JSON reply".into()
            }
            Err(error) => format!("it is not a JSON object: {}", error.message()),
        })
    }

    pub(super) fn of_reply(body: &Object) -> Option<Self> {
        Self::ALL.iter().copied().find(|provider| provider.reader().is_reply(body))
    }
}
