use std::sync::Arc;

/// A model's request to run a tool. Nothing in it is trusted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Call {
    id: Arc<str>,
    name: String,
    arguments: String,
}

impl Call {
    /// A call with the provider's id for it, the tool's name, and the arguments as JSON text.
    pub fn new(id: impl AsRef<str>, name: impl Into<String>, arguments: impl Into<String>) -> Self {
        Self { id: id.as_ref().into(), name: name.into(), arguments: arguments.into() }
    }

    /// The provider's id. It is only echoed: real ones repeat or are empty.
    #[must_use]
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The tool that the model asked for.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The arguments, as the model wrote them.
    #[must_use]
    pub fn arguments(&self) -> &str {
        &self.arguments
    }

    pub(crate) fn shared_id(&self) -> Arc<str> {
        Arc::clone(&self.id)
    }
}
