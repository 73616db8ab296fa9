use super::error::{ModelError, ModelErrorKind};

/// How much one reply may hold. Past a limit the whole reply is refused, and none of its calls runs.
///
/// ```
/// use contract_runtime::provider::ReplyLimits;
///
/// let limits = ReplyLimits::default().with_calls(8);
/// assert_eq!(limits.bytes(), 16 << 20);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ReplyLimits {
    bytes: usize,
    stream_bytes: usize,
    calls: usize,
}

impl Default for ReplyLimits {
    fn default() -> Self {
        Self { bytes: 16 << 20, stream_bytes: 64 << 20, calls: 128 }
    }
}

impl ReplyLimits {
    /// Sets the size of the largest reply body, and of the largest event in a stream. The default is 16 MiB.
    #[must_use]
    pub fn with_bytes(self, bytes: usize) -> Self {
        Self { bytes, ..self }
    }

    /// Sets the size of the largest stream, which spends some 300 bytes on a token. The default is 64 MiB.
    #[must_use]
    pub fn with_stream_bytes(self, stream_bytes: usize) -> Self {
        Self { stream_bytes, ..self }
    }

    /// Sets the most calls in one turn. The default is 128.
    #[must_use]
    pub fn with_calls(self, calls: usize) -> Self {
        Self { calls, ..self }
    }

    /// The size of the largest reply body, and of the largest event in a stream.
    #[must_use]
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The size of the largest stream.
    #[must_use]
    pub fn stream_bytes(&self) -> usize {
        self.stream_bytes
    }

    /// The most calls in one turn.
    #[must_use]
    pub fn calls(&self) -> usize {
        self.calls
    }

    pub(super) fn check_calls(&self, calls: usize) -> Result<(), ModelError> {
        if calls > self.calls { Err(over_limit("the turn", self.calls, "calls")) } else { Ok(()) }
    }

    pub(crate) fn check_bytes(&self, bytes: usize) -> Result<(), ModelError> {
        if bytes > self.bytes { Err(over_limit("the reply", self.bytes, "bytes")) } else { Ok(()) }
    }
}

pub(super) fn over_limit(what: &str, limit: usize, unit: &str) -> ModelError {
    ModelError::new(ModelErrorKind::TooLarge, format!("{what} is over the limit of {limit} {unit}"))
}
