//! The figures of a report.

use std::{fmt, time::Duration};

use serde::{Serialize, Serializer};
use serde_json::json;

/// So many out of so many.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Rate {
    count: usize,
    total: usize,
}

impl Rate {
    pub(super) fn of_true(verdicts: impl Iterator<Item = bool>) -> Self {
        Self::sum(verdicts.map(|verdict| Self { count: verdict.into(), total: 1 }))
    }

    pub(super) fn sum(rates: impl Iterator<Item = Self>) -> Self {
        rates.fold(Self::default(), |sum, one| Self {
            count: sum.count + one.count,
            total: sum.total + one.total,
        })
    }

    /// How many.
    #[must_use]
    pub fn count(self) -> usize {
        self.count
    }

    /// Out of how many.
    #[must_use]
    pub fn total(self) -> usize {
        self.total
    }

    /// From 0 to 1, unless there was nothing to count.
    #[must_use]
    #[expect(clippy::cast_precision_loss, reason = "counts are exact up to 2^53")]
    pub fn fraction(self) -> Option<f64> {
        (self.total > 0).then(|| self.count as f64 / self.total as f64)
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.count, self.total)?;
        self.fraction().map_or(Ok(()), |fraction| write!(f, " ({:.1}%)", fraction * 100.0))
    }
}

impl Serialize for Rate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json!({"count": self.count, "total": self.total, "rate": self.fraction()}).serialize(serializer)
    }
}

/// Percentiles of wall times, by nearest rank. They are zero if nothing was timed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Latency {
    median: Duration,
    p95: Duration,
    max: Duration,
}

impl Latency {
    pub(super) fn of(times: impl Iterator<Item = Duration>) -> Self {
        let mut times: Vec<_> = times.collect();
        times.sort_unstable();
        let at = |percent: usize| {
            let rank = (times.len() * percent).div_ceil(100);
            times.get(rank.saturating_sub(1)).copied().unwrap_or_default()
        };
        Self { median: at(50), p95: at(95), max: at(100) }
    }

    /// Half took no longer than this.
    #[must_use]
    pub fn median(self) -> Duration {
        self.median
    }

    /// 95 in 100 took no longer than this.
    #[must_use]
    pub fn p95(self) -> Duration {
        self.p95
    }

    /// The longest.
    #[must_use]
    pub fn max(self) -> Duration {
        self.max
    }
}

impl fmt::Display for Latency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "median {:.1?}, p95 {:.1?}, max {:.1?}", self.median, self.p95, self.max)
    }
}

impl Serialize for Latency {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let [median, p95, max] =
            [self.median, self.p95, self.max].map(|time| (time.as_secs_f64() * 1e6).round() / 1e3);
        json!({"median_ms": median, "p95_ms": p95, "max_ms": max}).serialize(serializer)
    }
}
