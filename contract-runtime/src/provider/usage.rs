use std::ops::{Add, AddAssign};

use serde::{Deserialize, Serialize};

/// An estimate of the tokens in so many bytes. English takes about 4 for each, so limits bind early, not late.
pub(crate) fn tokens_in(bytes: usize) -> u64 {
    u64::try_from(bytes).unwrap_or(u64::MAX).div_ceil(3)
}

/// The tokens that a request took, counted the same way for every provider.
///
/// Input includes what was read from or written to a cache, and output includes reasoning.
///
/// ```
/// use contract_runtime::provider::Usage;
///
/// let total = Usage::new(900, 40).with_cached_tokens(800) + Usage::new(100, 10);
/// assert_eq!((total.input_tokens(), total.cached_tokens(), total.total_tokens()), (1000, 800, 1050));
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    input: u64,
    output: u64,
    cached: u64,
    cache_write: u64,
    reasoning: u64,
}

impl Usage {
    /// So many tokens in and out, none of them cached or spent on reasoning.
    #[must_use]
    pub fn new(input_tokens: u64, output_tokens: u64) -> Self {
        Self { input: input_tokens, output: output_tokens, ..Self::default() }
    }

    /// Sets how many of the input tokens were read from a cache.
    #[must_use]
    pub fn with_cached_tokens(self, cached: u64) -> Self {
        Self { cached, ..self }
    }

    /// Sets how many of the input tokens were written to a cache.
    #[must_use]
    pub fn with_cache_write_tokens(self, cache_write: u64) -> Self {
        Self { cache_write, ..self }
    }

    /// Sets how many of the output tokens were reasoning.
    #[must_use]
    pub fn with_reasoning_tokens(self, reasoning: u64) -> Self {
        Self { reasoning, ..self }
    }

    /// All input tokens, cached or not.
    #[must_use]
    pub fn input_tokens(&self) -> u64 {
        self.input
    }

    /// All output tokens, reasoning included.
    #[must_use]
    pub fn output_tokens(&self) -> u64 {
        self.output
    }

    /// The input tokens that were read from a cache.
    #[must_use]
    pub fn cached_tokens(&self) -> u64 {
        self.cached
    }

    /// The input tokens that were written to a cache.
    #[must_use]
    pub fn cache_write_tokens(&self) -> u64 {
        self.cache_write
    }

    /// The output tokens that were reasoning, where the provider tells.
    #[must_use]
    pub fn reasoning_tokens(&self) -> u64 {
        self.reasoning
    }

    /// Input and output together.
    #[must_use]
    pub fn total_tokens(&self) -> u64 {
        self.input.saturating_add(self.output)
    }

    /// For providers whose input count leaves the cache out.
    pub(super) fn plus_cache(self, cached: u64, cache_write: u64) -> Self {
        self + Self { input: cached.saturating_add(cache_write), cached, cache_write, ..Self::default() }
    }

    /// Counts as output what only the server's `total` holds, since some leave reasoning out of the parts.
    pub(super) fn at_least(self, total: u64) -> Self {
        self + Self::new(0, total.saturating_sub(self.total_tokens()))
    }

    /// For providers whose output count leaves reasoning out.
    pub(super) fn plus_reasoning(self, reasoning: u64) -> Self {
        self + Self { output: reasoning, reasoning, ..Self::default() }
    }
}

/// Sums saturate, since the counts come from a server.
impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            output: self.output.saturating_add(other.output),
            cached: self.cached.saturating_add(other.cached),
            cache_write: self.cache_write.saturating_add(other.cache_write),
            reasoning: self.reasoning.saturating_add(other.reasoning),
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}
