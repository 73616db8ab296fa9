//! All that differs between servers that speak the same format.

use std::fmt;

/// One way in which a server or a model departs from its wire format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Quirk {
    /// On Chat Completions, the limit on output is `max_tokens` and not `max_completion_tokens`.
    OldMaxTokens,
    /// On Chat Completions, it refuses `stream_options`.
    NoStreamOptions,
    /// On Chat Completions, every assistant message needs `reasoning_content`, if only an empty one.
    NeedsReasoningContent,
    /// On Chat Completions, it caches a prompt only if the request has Anthropic's `cache_control`.
    NeedsCacheControl,
    /// It cannot mix an output format with tools, so an agent with tools asks for a typed answer as a tool.
    NoFormatWithTools,
    /// It has no output format, so an agent always asks for a typed answer as a tool.
    NoFormat,
    /// A call's id must be nine letters or digits.
    ShortCallIds,
    /// It refuses a user's message directly after results, so a short assistant message goes between them.
    NoUserAfterResults,
    /// It takes no image in a result, so images follow the results in a user's message.
    NoImagesInResults,
    /// It gives no stop reason. A whole body, or a stream that reaches `[DONE]`, then counts as finished, unless a
    /// call's arguments are not a whole JSON object. Text that was cut off cannot be told from an answer.
    NoStopReason,
    /// The HTTP client sends its key in the header `api-key`.
    ApiKeyHeader,
    /// On Chat Completions, it refuses the fields that other servers add to a turn, such as `reasoning_content`.
    NoExtraFields,
    /// It refuses a call's id of more than 40 characters, which another server of its format may have made.
    NoLongCallIds,
}

/// The ways in which one server departs from its wire format. The default is a server that has none.
///
/// ```
/// use contract_runtime::provider::{Quirk, Quirks};
///
/// let with_vision = Quirks::OLLAMA.with(Quirk::NoImagesInResults);
/// assert!(with_vision.has(Quirk::OldMaxTokens));
/// assert_eq!(Quirks::named("groq"), Some(Quirks::GROQ));
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct Quirks {
    bits: u32,
}

macro_rules! servers {
    ($($constant:ident $name:literal: $($quirk:ident),+;)*) => {
        impl Quirks {
            $(
                #[doc = concat!("The quirks of the server named `", $name, "`:")]
                #[doc = ""]
                $(#[doc = concat!("- [`Quirk::", stringify!($quirk), "`]")])+
                pub const $constant: Self = Self { bits: 0 }$(.with(Quirk::$quirk))+;
            )*
        }

        const NAMED: &[(&str, Quirks)] = &[$(($name, Quirks::$constant)),*];
    };
}

servers! {
    AZURE "azure": ApiKeyHeader, NoLongCallIds;
    DEEPSEEK "deepseek": OldMaxTokens, NeedsReasoningContent, NoFormat;
    GROQ "groq": NoFormatWithTools;
    LLAMA_CPP "llama.cpp": NoFormatWithTools;
    MISTRAL "mistral": OldMaxTokens, NoStreamOptions, NoFormatWithTools, ShortCallIds, NoUserAfterResults, NoExtraFields;
    OLLAMA "ollama": OldMaxTokens, NoFormatWithTools;
    OPENAI "openai": NoLongCallIds;
    OPENROUTER "openrouter": NeedsCacheControl, NoFormatWithTools;
    SNOWFLAKE "snowflake": NoStopReason;
    VLLM "vllm": NoFormatWithTools;
}

impl Quirks {
    /// The quirks of the server with this name in any letter case, such as `ollama`, for a configuration file or a flag.
    #[must_use]
    pub fn named(name: &str) -> Option<Self> {
        let (_, quirks) = NAMED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Some(*quirks)
    }

    /// Adds a quirk.
    pub const fn with(self, quirk: Quirk) -> Self {
        Self { bits: self.bits | 1 << quirk as u32 }
    }

    /// Whether this quirk is among them.
    #[must_use]
    pub const fn has(self, quirk: Quirk) -> bool {
        self.bits & 1 << quirk as u32 != 0
    }

    /// With the quirks of `other` too.
    #[cfg(feature = "http")]
    pub(crate) fn and(self, other: Self) -> Self {
        Self { bits: self.bits | other.bits }
    }
}

impl fmt::Debug for Quirks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match NAMED.iter().find(|(_, quirks)| quirks == self) {
            Some((name, _)) => write!(f, "Quirks(like {name})"),
            None => write!(f, "Quirks({:#b})", self.bits),
        }
    }
}
