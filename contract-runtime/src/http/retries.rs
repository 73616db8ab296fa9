use std::time::Duration;

/// How often and how soon a failed request is sent again.
///
/// Only [retryable](crate::provider::ModelError::is_retryable) errors and streams that ended early are, and
/// never once text has been delivered.
///
/// ```
/// use std::time::Duration;
///
/// use contract_runtime::http::Retries;
///
/// let patient = Retries::new(5).with_longest_delay(Duration::from_mins(2));
/// let never = Retries::new(0);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Retries {
    count: u32,
    first_delay: Duration,
    longest_delay: Duration,
}

/// Two retries.
impl Default for Retries {
    fn default() -> Self {
        Self::new(2)
    }
}

impl Retries {
    /// At most `count` retries after the first attempt.
    pub fn new(count: u32) -> Self {
        Self { count, first_delay: Duration::from_millis(500), longest_delay: Duration::from_mins(1) }
    }

    /// Sets the first wait, which doubles with each retry. Jitter takes off up to half. The default is 500 ms.
    pub fn with_first_delay(self, first_delay: Duration) -> Self {
        Self { first_delay, ..self }
    }

    /// Sets the longest wait. If the server asks for more, its error is returned at once. The default is 60 s.
    pub fn with_longest_delay(self, longest_delay: Duration) -> Self {
        Self { longest_delay, ..self }
    }

    /// The wait before the next retry, or `None` to give up. It is never less than the server `asked` for.
    pub(super) fn delay(&self, retries_made: u32, asked: Option<Duration>) -> Option<Duration> {
        if retries_made >= self.count || asked.is_some_and(|asked| asked > self.longest_delay) {
            return None;
        }
        let backoff =
            self.first_delay.saturating_mul(2_u32.saturating_pow(retries_made)).min(self.longest_delay);
        let jitter = backoff / 2048 * (getrandom::u32().unwrap_or(0) % 1024);
        Some(match asked {
            Some(asked) => asked.saturating_add(jitter).min(self.longest_delay),
            None => backoff.saturating_sub(jitter),
        })
    }
}
