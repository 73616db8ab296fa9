use serde::Serialize;
use serde_json::Value;

use crate::tool::Outcome;

mod sealed {
    pub trait Sealed {}
    impl Sealed for crate::tool::Outcome {}
}

/// Assertions on an [`Outcome`] that can be chained. A failure shows the code and the model's text.
/// This trait is sealed.
pub trait OutcomeAssertions: sealed::Sealed {
    /// Panics unless the outcome has this code, such as `"not_authorized"`.
    fn assert_code(&self, code: &str) -> &Self;

    /// Panics unless the outcome is `ok` and its result is the same JSON as `expected`, in any key order.
    fn assert_result(&self, expected: impl Serialize) -> &Self;

    /// Panics unless the model is told `text`, among whatever else.
    fn assert_says(&self, text: &str) -> &Self;

    /// Panics if the model is told `text`.
    fn assert_hides(&self, text: &str) -> &Self;
}

impl OutcomeAssertions for Outcome {
    #[track_caller]
    fn assert_code(&self, code: &str) -> &Self {
        require(self, self.code() == code, format_args!("`{code}`"))
    }

    #[track_caller]
    fn assert_result(&self, expected: impl Serialize) -> &Self {
        // Through text, as the result went: an `f32` would be widened on its way into a `Value`.
        let expected = serde_json::to_string(&expected).unwrap_or_else(|error| format!("<no JSON: {error}>"));
        let value = |json: &str| serde_json::from_str::<Value>(json).ok();
        let same = self.json().and_then(value).is_some_and(|result| Some(result) == value(&expected));
        require(self, same, format_args!("the result {expected}"))
    }

    #[track_caller]
    fn assert_says(&self, text: &str) -> &Self {
        require(self, self.model_text().contains(text), format_args!("a text with {text:?}"))
    }

    #[track_caller]
    fn assert_hides(&self, text: &str) -> &Self {
        require(self, !self.model_text().contains(text), format_args!("a text without {text:?}"))
    }
}

#[track_caller]
fn require<'a>(outcome: &'a Outcome, holds: bool, expected: std::fmt::Arguments<'_>) -> &'a Outcome {
    assert!(holds, "expected {expected}, got `{}`: {}", outcome.code(), outcome.model_text());
    outcome
}
