//! What each provider takes, as data. `docs/providers.md` has the same tables.

use crate::provider::name::Provider;

/// One provider's subset of JSON Schema, and its limits.
pub(super) struct Dialect {
    /// The constraints that are sent. Any other is put into words.
    pub(super) keywords: &'static [&'static str],
    /// The values of `format` that are sent.
    pub(super) formats: &'static [&'static str],
    /// The largest `minItems` or `maxItems` that is sent.
    pub(super) max_item_bound: u32,
    /// The largest counted repetition, `{n,m}`, in a `pattern` that is sent.
    pub(super) max_repetition: u32,
    /// Whether an `enum` may hold `true`, `false` and `null`, beside strings and numbers.
    pub(super) literals_in_enum: bool,
    /// Whether each tool has a strict flag. Without one, there is no way round the rules of strict mode.
    pub(super) strict_flag: bool,
    /// Whether a strict schema may refer to itself.
    pub(super) recursion: bool,
    pub(super) field_names: Option<NameRule>,
    pub(super) schema_limits: Option<SchemaLimits>,
    pub(super) request_budget: Option<RequestBudget>,
    pub(super) min_tools: usize,
    pub(super) max_tools: usize,
}

/// The names that the fields of a tool's arguments may have.
pub(super) struct NameRule {
    /// The punctuation allowed, beside ASCII letters and digits.
    pub(super) punctuation: &'static str,
    pub(super) digit_first: bool,
    /// Whether the rule reaches below a tool's own parameters.
    pub(super) nested: bool,
    pub(super) in_words: &'static str,
}

/// Limits on each strict schema.
pub(super) struct SchemaLimits {
    pub(super) fields: usize,
    pub(super) levels: usize,
    pub(super) enum_values: usize,
    /// Over the names of fields and definitions, and the values of enums.
    pub(super) characters: usize,
    /// An enum with more values than this is long.
    pub(super) long_enum: usize,
    pub(super) long_enum_characters: usize,
}

/// Limits on all the strict schemas of one request. That on optional fields is never met: every field is required.
pub(super) struct RequestBudget {
    pub(super) strict_tools: usize,
    pub(super) unions: usize,
}

/// Anthropic refuses "wide" repetitions and Gemini "large" item counts, and neither gives a number. A bound that
/// is kept back costs little, and one that is refused fails every request, so this guess is low.
const SMALL_COUNT: u32 = 100;

const OPENAI_RESPONSES: Dialect = Dialect {
    keywords: &[
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "multipleOf",
        "minLength",
        "maxLength",
        "pattern",
        "minItems",
        "maxItems",
    ],
    formats: &["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"],
    max_item_bound: u32::MAX,
    max_repetition: u32::MAX,
    literals_in_enum: true,
    strict_flag: true,
    recursion: true,
    field_names: None,
    schema_limits: Some(SchemaLimits {
        fields: 5_000,
        levels: 10,
        enum_values: 1_000,
        characters: 120_000,
        long_enum: 250,
        long_enum_characters: 15_000,
    }),
    request_budget: None,
    min_tools: 0,
    max_tools: usize::MAX,
};

const OPENAI_CHAT: Dialect = Dialect { max_tools: 128, ..OPENAI_RESPONSES };

const ANTHROPIC: Dialect = Dialect {
    keywords: &["pattern", "minItems"],
    formats: &["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid", "uri"],
    max_item_bound: 1,
    max_repetition: SMALL_COUNT,
    literals_in_enum: true,
    strict_flag: true,
    recursion: false,
    field_names: Some(NameRule {
        punctuation: "_.-",
        digit_first: true,
        nested: true,
        in_words: "1 to 64 ASCII letters, digits, `_`, `.` or `-`",
    }),
    schema_limits: None,
    request_budget: Some(RequestBudget { strict_tools: 20, unions: 16 }),
    min_tools: 0,
    max_tools: usize::MAX,
};

/// Support on Bedrock varies by model. These are Claude's rules.
const BEDROCK: Dialect = Dialect { min_tools: 1, ..ANTHROPIC };

const GEMINI: Dialect = Dialect {
    keywords: &["minimum", "maximum", "minItems", "maxItems"],
    formats: &["date-time", "date", "time"],
    max_item_bound: SMALL_COUNT,
    max_repetition: 0,
    literals_in_enum: false,
    strict_flag: false,
    // Gemini follows a cycle only through a field that is not required, and every field is.
    recursion: false,
    field_names: Some(NameRule {
        punctuation: "_",
        digit_first: false,
        nested: false,
        in_words: "1 to 64 ASCII letters, digits or `_`, and no digit first",
    }),
    schema_limits: None,
    request_budget: None,
    min_tools: 0,
    max_tools: 512,
};

impl Dialect {
    pub(super) fn of(provider: Provider) -> &'static Self {
        match provider {
            Provider::OpenAiChat => &OPENAI_CHAT,
            Provider::OpenAiResponses => &OPENAI_RESPONSES,
            Provider::Anthropic => &ANTHROPIC,
            Provider::Gemini | Provider::GeminiInteractions => &GEMINI,
            Provider::Bedrock => &BEDROCK,
        }
    }
}

impl NameRule {
    /// OpenAI's and Bedrock's rule for the name of an output format.
    pub(super) const OUTPUT_FORMAT: Self = Self {
        punctuation: "_-",
        digit_first: true,
        nested: false,
        in_words: "1 to 64 ASCII letters, digits, `_` or `-`",
    };

    pub(super) fn allows(&self, name: &str) -> bool {
        (1..=64).contains(&name.len())
            && name.chars().all(|next| next.is_ascii_alphanumeric() || self.punctuation.contains(next))
            && (self.digit_first || !name.starts_with(|first: char| first.is_ascii_digit()))
    }
}
