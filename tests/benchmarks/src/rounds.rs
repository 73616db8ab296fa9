//! Times contenders in turns, so that whatever else the machine does disturbs them alike.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use anyhow::Result;
use tokio::runtime::Runtime;

/// Shorter than a time slice, so that most turns are never interrupted.
const TURN: Duration = Duration::from_micros(500);

/// Does its work so many times, and says how long that took.
pub type Contender<'a> = Box<dyn FnMut(u32) -> Result<Duration> + 'a>;

/// A contender that calls `work`, and drops what it gives.
pub fn calling<'a, T>(mut work: impl FnMut() -> Result<T> + 'a) -> Contender<'a> {
    Box::new(move |times| {
        let started = Instant::now();
        for _ in 0..times {
            black_box(work()?);
        }
        Ok(started.elapsed())
    })
}

/// A contender that awaits `work`, and drops what it gives. Entering the runtime is not timed.
pub fn awaiting<'a, T>(runtime: &'a Runtime, work: impl AsyncFn() -> Result<T> + 'a) -> Contender<'a> {
    Box::new(move |times| {
        runtime.block_on(async {
            let started = Instant::now();
            for _ in 0..times {
                black_box(work().await?);
            }
            Ok(started.elapsed())
        })
    })
}

/// The seconds that one piece of work took, by round and then by contender.
#[derive(Debug)]
pub struct Rounds<const N: usize>(Vec<[f64; N]>);

impl<const N: usize> Rounds<N> {
    /// Gives each contender a turn in each round, with a different one going first.
    ///
    /// # Errors
    /// When a contender fails.
    pub fn run(count: usize, mut contenders: [Contender<'_>; N]) -> Result<Self> {
        let mut repeats = [1; N];
        for (contender, times) in contenders.iter_mut().zip(&mut repeats) {
            // The lesser of two, since either may be cold or interrupted.
            while contender(*times)?.min(contender(*times)?) < TURN {
                *times *= 2;
            }
        }
        let mut rounds = vec![[0.0; N]; count];
        for (round, seconds) in rounds.iter_mut().enumerate() {
            for index in (0..N).map(|turn| (round + turn) % N) {
                // Untimed, so that it does not pay for the caches and the heap that the last one left.
                contenders[index](1)?;
                seconds[index] = contenders[index](repeats[index])?.as_secs_f64() / f64::from(repeats[index]);
            }
        }
        Ok(Self(rounds))
    }

    /// The median of a figure that is worked out within each round.
    pub fn median(&self, figure: impl Fn([f64; N]) -> f64) -> f64 {
        let mut figures: Vec<_> = self.0.iter().copied().map(figure).collect();
        figures.sort_by(f64::total_cmp);
        figures[figures.len() / 2]
    }
}

/// Seconds, in the unit that suits them.
#[must_use]
pub fn duration(seconds: f64) -> String {
    match seconds {
        ..1e-6 => format!("{:.0} ns", seconds * 1e9),
        ..1e-3 => format!("{:.1} µs", seconds * 1e6),
        _ => format!("{:.2} ms", seconds * 1e3),
    }
}

/// Starts a Markdown table.
pub fn print_heading(columns: &[&str]) {
    println!("\n| {} |\n{}|", columns.join(" | "), "|---".repeat(columns.len()));
}
