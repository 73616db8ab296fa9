//! What a write needs before it runs: people or an allowance, and room under its ceilings.

use std::time::Duration;

const MAX_NAME_BYTES: usize = 512;
const MAX_QUOTAS: usize = 16;

/// Who must sign a write. It is the value of the `approval` hook.
///
/// ```
/// use std::time::Duration;
///
/// use contract_runtime::{Approved, Need, Quota, tool};
///
/// const DAY: Duration = Duration::from_hours(24);
///
/// /// Refund part or all of an order.
/// #[tool(
///     write,
///     approval = match *cents {
///         ..2_000 => Need::Allowance(Quota::new("small refunds", 10_000, DAY).spend(*cents)),
///         ..=50_000 => Need::People(1),
///         _ => Need::People(2),
///     },
///     target = order_id,
/// )]
/// async fn refund(_: &Approved, order_id: String, cents: u32) {}
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Need {
    /// This many different people must approve. If more than one is needed, the asker does not count as one of them.
    /// With 0, the hook has failed and the call is `unavailable`.
    People(u32),
    /// The write runs unasked while the allowance has room. Otherwise it needs one person, as it also does for the other
    /// [reasons to ask](crate::approval::WhyAsked).
    Allowance(Spend), // Write `Quota::new(name, most, window).spend(amount)`.
}

/// One person.
impl Default for Need {
    fn default() -> Self {
        Self::People(1)
    }
}

impl Need {
    /// How many people must approve a proposal that has this need.
    #[must_use]
    pub fn people(&self) -> u32 {
        match self {
            Self::People(people) => *people,
            Self::Allowance(_) => 1,
        }
    }

    pub(crate) fn allowance(&self) -> Option<&Spend> {
        match self {
            Self::People(_) => None,
            Self::Allowance(spend) => Some(spend),
        }
    }
}

/// A limit on how much may be spent under one name within a sliding window of time.
///
/// Spending is counted by name, across all the tools and processes of a tenant. Each call compares that spending with
/// the `most` and the `window` of its own quota.
///
/// Take the name from the context or from a lookup, and not from an argument. Otherwise the model can get a fresh
/// quota by spelling the argument differently.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Quota {
    pub(super) name: String,
    pub(super) most: u64,
    pub(crate) window_micros: u64,
    pub(crate) despite_untrusted: bool,
    pub(crate) repeats_are_harmless: bool,
}

impl Quota {
    /// A quota that allows a total of `most` within any stretch of `window`. The name has at most 512 bytes.
    pub fn new(name: impl Into<String>, most: u64, window: Duration) -> Self {
        Self {
            name: name.into(),
            most,
            window_micros: window.as_micros().try_into().unwrap_or(u64::MAX),
            despite_untrusted: false,
            repeats_are_harmless: false,
        }
    }

    /// As an allowance, it then applies even after the model has read untrusted text.
    ///
    /// Whoever wrote that text can then spend all of it.
    pub fn despite_untrusted(self) -> Self {
        Self { despite_untrusted: true, ..self }
    }

    /// As an allowance, it then also covers a write that is identical to one that succeeded within its window.
    pub fn repeats_are_harmless(self) -> Self {
        Self { repeats_are_harmless: true, ..self }
    }

    /// Says what this write spends: an amount, or 1 to count calls.
    ///
    /// A write spends at least 1. If the amount does not fit a `u64`, as a negative one does not, the hook has failed
    /// and the call is `unavailable`.
    pub fn spend(self, amount: impl TryInto<u64>) -> Spend {
        let amount = amount.try_into().ok().map(|amount| amount.max(1));
        Spend(vec![Share { quota: self, amount }])
    }

    /// Its name.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The most that may be spent in one window.
    #[must_use]
    pub fn most(&self) -> u64 {
        self.most
    }

    /// How far back spending counts.
    #[must_use]
    pub fn window(&self) -> Duration {
        Duration::from_micros(self.window_micros)
    }
}

/// What one write spends from one quota or more. [`Quota::spend`] gives it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Spend(pub(super) Vec<Share>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Share {
    pub(super) quota: Quota,
    /// `None` if the hook gave an amount that does not fit a `u64`.
    pub(super) amount: Option<u64>,
}

impl Spend {
    /// Spends from `other` too. Each must have room, and there can be 16 in all.
    ///
    /// To limit one name over two windows, such as a day and a month, give both quotas that name and the same amount.
    /// The amount is then spent once.
    pub fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// [`Quota::despite_untrusted`], for each of its quotas.
    pub fn despite_untrusted(mut self) -> Self {
        for share in &mut self.0 {
            share.quota.despite_untrusted = true;
        }
        self
    }

    /// [`Quota::repeats_are_harmless`], for each of its quotas.
    pub fn repeats_are_harmless(mut self) -> Self {
        for share in &mut self.0 {
            share.quota.repeats_are_harmless = true;
        }
        self
    }

    /// Each quota, with the amount that is spent from it.
    pub fn amounts(&self) -> impl Iterator<Item = (&Quota, u64)> {
        self.0.iter().map(|share| (&share.quota, share.amount.unwrap_or(u64::MAX)))
    }

    pub(crate) fn accepts_untrusted(&self) -> bool {
        self.0.iter().all(|share| share.quota.despite_untrusted)
    }

    pub(crate) fn accepts_repeats(&self) -> bool {
        self.0.iter().all(|share| share.quota.repeats_are_harmless)
    }

    pub(crate) fn longest_window(&self) -> Duration {
        self.0.iter().map(|share| share.quota.window()).max().unwrap_or_default()
    }

    fn check(&self) -> Result<(), &'static str> {
        if !(1..=MAX_QUOTAS).contains(&self.0.len()) {
            return Err("a write spends from 1 to 16 quotas");
        }
        for Share { quota, amount } in &self.0 {
            if amount.is_none_or(|amount| amount == 0) {
                return Err("the amount to spend is negative or too large");
            }
            if quota.name.len() > MAX_NAME_BYTES {
                return Err("a quota's name has more than 512 bytes");
            }
            if quota.window_micros == 0 {
                return Err("a quota's window is zero, so it would limit nothing");
            }
            if self.0.iter().any(|other| other.quota.name == quota.name && other.amount != *amount) {
                return Err("two different amounts are spent under one name");
            }
        }
        Ok(())
    }
}

/// What a write's `approval` and `quota` hooks gave.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Rules {
    pub(crate) need: Need,
    pub(crate) ceiling: Option<Spend>,
}

impl Rules {
    pub(crate) fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// Refuses rules that would limit nothing, or that are too large to store.
    pub(crate) fn check(&self) -> Result<(), &'static str> {
        if self.need == Need::People(0) {
            return Err("`Need::People(0)` would be no limit; use `Need::Allowance`");
        }
        self.need.allowance().into_iter().chain(&self.ceiling).try_for_each(Spend::check)
    }
}
