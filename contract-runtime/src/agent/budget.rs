use std::{fmt, time::Duration};

use crate::provider::Usage;

/// How much one run may spend. What it has spent carries over a pause; time spent paused does not count.
///
/// Tokens and cost are known only after a reply, so a run can pass their limits by one request.
///
/// ```
/// use std::time::Duration;
///
/// use contract_runtime::agent::{Budget, Prices};
///
/// let budget = Budget::default()
///     .with_rounds(4)
///     .with_time(Duration::from_secs(30))
///     .with_cost(0.25, Prices::per_million(3.0, 15.0));
/// assert_eq!(budget.calls(), 50);
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Budget {
    rounds: u32,
    calls: u32,
    time: Duration,
    tokens: u64,
    cost: Option<(f64, Prices)>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { rounds: 10, calls: 50, time: Duration::from_mins(5), tokens: 500_000, cost: None }
    }
}

impl Budget {
    /// Sets the most requests to the model, repairs included. The default is 10.
    #[must_use]
    pub fn with_rounds(self, rounds: u32) -> Self {
        Self { rounds, ..self }
    }

    /// Sets the most tool calls, whatever their outcomes. The default is 50.
    #[must_use]
    pub fn with_calls(self, calls: u32) -> Self {
        Self { calls, ..self }
    }

    /// Sets the most wall time. The default is 5 minutes. A write that has started is still awaited.
    #[must_use]
    pub fn with_time(self, time: Duration) -> Self {
        Self { time, ..self }
    }

    /// Sets the most tokens, in and out, over all requests. The default is 500,000.
    #[must_use]
    pub fn with_tokens(self, tokens: u64) -> Self {
        Self { tokens, ..self }
    }

    /// Sets the highest cost, in the currency of `prices`. There is none by default, as prices are not known here.
    #[must_use]
    pub fn with_cost(self, cost: f64, prices: Prices) -> Self {
        Self { cost: Some((cost, prices)), ..self }
    }

    /// The most requests to the model.
    #[must_use]
    pub fn rounds(&self) -> u32 {
        self.rounds
    }

    /// The most tool calls.
    #[must_use]
    pub fn calls(&self) -> u32 {
        self.calls
    }

    /// The most wall time.
    #[must_use]
    pub fn time(&self) -> Duration {
        self.time
    }

    /// The most tokens.
    #[must_use]
    pub fn tokens(&self) -> u64 {
        self.tokens
    }

    /// The highest cost, if there is one.
    #[must_use]
    pub fn cost(&self) -> Option<f64> {
        self.cost.map(|(cost, _)| cost)
    }

    /// The limit that leaves no room for `calls` more calls and then a request. Time is watched elsewhere.
    pub(super) fn reached(&self, spent: &Spent, calls: u32) -> Option<Limit> {
        // Asking what is still within a limit makes a price or a cost that is NaN stop the run.
        let within = [
            (Limit::Rounds, spent.rounds < self.rounds),
            (Limit::Calls, spent.calls.saturating_add(calls) <= self.calls),
            (Limit::Tokens, spent.usage.total_tokens() < self.tokens),
            (Limit::Cost, self.cost.is_none_or(|(cost, prices)| prices.cost_of(spent.usage) < cost)),
        ];
        within.into_iter().find_map(|(limit, within)| (!within).then_some(limit))
    }
}

/// One of the limits of a [`Budget`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// Requests to the model.
    Rounds,
    /// Tool calls.
    Calls,
    /// Wall time.
    Time,
    /// Tokens.
    Tokens,
    /// Cost.
    Cost,
}

impl Limit {
    /// Its stable name, such as `rounds`.
    #[must_use]
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Rounds => "rounds",
            Self::Calls => "calls",
            Self::Time => "time",
            Self::Tokens => "tokens",
            Self::Cost => "cost",
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// What a million tokens cost, in any currency.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Prices {
    input: f64,
    output: f64,
    cached: f64,
    cache_write: f64,
}

impl Prices {
    /// The prices of input and of output. Tokens read from or written to a cache cost as input does.
    #[must_use]
    pub fn per_million(input: f64, output: f64) -> Self {
        Self { input, output, cached: input, cache_write: input }
    }

    /// Sets the price of input that is read from a cache.
    #[must_use]
    pub fn with_cached(self, cached: f64) -> Self {
        Self { cached, ..self }
    }

    /// Sets the price of input that is written to a cache.
    #[must_use]
    pub fn with_cache_write(self, cache_write: f64) -> Self {
        Self { cache_write, ..self }
    }

    /// What `usage` costs.
    #[must_use]
    #[expect(clippy::cast_precision_loss, reason = "counts are exact up to 2^53 tokens")]
    pub fn cost_of(&self, usage: Usage) -> f64 {
        let (cached, written) = (usage.cached_tokens(), usage.cache_write_tokens());
        let parts = [
            (usage.input_tokens().saturating_sub(cached).saturating_sub(written), self.input),
            (cached, self.cached),
            (written, self.cache_write),
            (usage.output_tokens(), self.output),
        ];
        parts.iter().map(|&(tokens, price)| tokens as f64 * price).sum::<f64>() / 1e6
    }
}

/// What a run has spent, before and after any pause.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Spent {
    pub(super) rounds: u32,
    pub(super) calls: u32,
    pub(super) time: Duration,
    pub(super) usage: Usage,
    pub(super) estimated: bool,
}

impl Spent {
    /// The requests to the model.
    #[must_use]
    pub fn rounds(&self) -> u32 {
        self.rounds
    }

    /// The tool calls that the budget let through.
    #[must_use]
    pub fn calls(&self) -> u32 {
        self.calls
    }

    /// The wall time, without pauses.
    #[must_use]
    pub fn time(&self) -> Duration {
        self.time
    }

    /// The tokens. [`Prices::cost_of`] gives their cost.
    #[must_use]
    pub fn usage(&self) -> Usage {
        self.usage
    }

    /// Whether some reply came without usage, and was counted as a token for every 3 bytes sent and received.
    #[must_use]
    pub fn is_estimated(&self) -> bool {
        self.estimated
    }
}
