use std::collections::BTreeSet;

/// Choices for [`Toolbox::export_with`](crate::Toolbox::export_with).
///
/// ```
/// use contract_runtime::provider::ExportOptions;
///
/// let options = ExportOptions::new().with_non_strict(["search_orders", "plan_tasks"]);
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ExportOptions {
    pub(super) non_strict: BTreeSet<String>,
    pub(super) strict_where_possible: bool,
}

impl ExportOptions {
    /// Every tool is strict.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds tools to send without the provider's strict flag, which frees them from the limits of strict mode.
    ///
    /// They keep the same schema, and their calls are checked as before. The provider no longer holds the model to
    /// the schema, so more of them may be `invalid_arguments`. Gemini has no such flag, so nothing changes there.
    #[must_use]
    pub fn with_non_strict(mut self, tools: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.non_strict.extend(tools.into_iter().map(|name| name.as_ref().to_owned()));
        self
    }

    /// Sends as many tools strictly as the provider's limits allow, and the rest as [`Self::with_non_strict`] does.
    ///
    /// The tools with the fewest unions stay strict, and among equals the first registered. So adding a tool can
    /// take the flag from another.
    #[must_use]
    pub fn with_strict_where_possible(mut self) -> Self {
        self.strict_where_possible = true;
        self
    }

    /// The options for a part of a toolbox, which lacks the tools that are `left_out`.
    pub(crate) fn without(&self, left_out: impl Fn(&str) -> bool) -> Self {
        let mut options = self.clone();
        options.non_strict.retain(|name| !left_out(name));
        options
    }
}
