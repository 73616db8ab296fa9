/// Hears a reply as it arrives.
pub type DeltaListener<'a> = &'a mut (dyn FnMut(Delta<'_>) + Send);

/// A piece of a reply that is still arriving. It is for showing: only the [`Reply`](super::Reply) says what may run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delta<'a> {
    /// More of the text for the user.
    Text(&'a str),
    /// More of the model's reasoning, or of its summary.
    Reasoning(&'a str),
    /// A call begins. One that arrives whole, or without an id of its own, may show only in the reply.
    #[non_exhaustive]
    Call {
        /// The id that the call will have in the reply.
        call_id: &'a str,
        /// The tool that the model asks for.
        tool: &'a str,
    },
    /// More of the arguments of a call that has begun.
    #[non_exhaustive]
    Arguments {
        /// The id of the call.
        call_id: &'a str,
        /// A piece of JSON text.
        text: &'a str,
    },
}

impl<'a> Delta<'a> {
    /// Makes a [`Delta::Call`], for a [`Model`](super::Model) of your own.
    #[must_use]
    pub fn call(call_id: &'a str, tool: &'a str) -> Self {
        Self::Call { call_id, tool }
    }

    /// Makes a [`Delta::Arguments`], for a [`Model`](super::Model) of your own.
    #[must_use]
    pub fn arguments(call_id: &'a str, text: &'a str) -> Self {
        Self::Arguments { call_id, text }
    }

    /// A listener that passes only the text on.
    pub(crate) fn text_only(mut on_text: impl FnMut(&str)) -> impl FnMut(Delta<'_>) {
        move |delta| {
            if let Delta::Text(text) = delta {
                on_text(text);
            }
        }
    }
}
