use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs the application's code. rmcp would leave a request unanswered if its handler panicked.
pub(super) fn caught<T>(what: &str, code: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(code)).inspect_err(|_| tracing::error!("{what} panicked")).ok()
}
