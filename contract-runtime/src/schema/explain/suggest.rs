//! "Did you mean": the known name that a wrong one is a slip for.

use std::cell::Cell;

/// A longer text is no slip of the pen, and comparing it would only cost time.
const LONGEST_SLIP: usize = 80;

/// How many pairs of letters one explanation may compare. That is enough for a few searches of 10,000 names.
const MOST_COMPARISONS: usize = 4_000_000;

/// What looking at a name costs besides, counted as comparisons.
const COST_OF_A_NAME: usize = 64;

/// Makes the suggestions of one explanation. The first problems get theirs, and those are the ones that are shown.
pub(super) struct Suggester {
    comparisons_left: Cell<usize>,
}

impl Suggester {
    pub(super) fn new() -> Self {
        Self { comparisons_left: Cell::new(MOST_COMPARISONS) }
    }

    /// The closest of `known`, if it differs from `given` only in case, in separators and by a few letters.
    pub(super) fn nearest<'k>(&self, given: &str, known: impl Iterator<Item = &'k str>) -> Option<&'k str> {
        if given.len() > LONGEST_SLIP {
            return None;
        }
        let letters = bare(given);
        let mut nearest = None;
        for name in known.filter(|name| name.len() <= LONGEST_SLIP && *name != given) {
            // A search that is cut short suggests nothing, since a better name may be yet to come.
            let left = self.comparisons_left.take().checked_sub(COST_OF_A_NAME + name.len() * given.len())?;
            self.comparisons_left.set(left);

            let known = bare(name);
            let distance = strsim::osa_distance(&letters, &known);
            let is_slip = distance <= (known.chars().count() / 3).min(3);
            if is_slip && nearest.is_none_or(|(least, _)| distance < least) {
                nearest = Some((distance, name));
            }
        }
        nearest.map(|(_, name)| name)
    }
}

fn bare(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase).collect()
}
