//! Counts and lists, in words.

use crate::schema::node::Count;

/// A list of values or fields stops after this many bytes.
pub(super) const LONGEST_LIST: usize = 240;

/// Such as "1 to 5 items".
pub(super) fn amount(count: Count, noun: &str) -> String {
    let (range, last) = match (count.min, count.max) {
        (min, max) if min == max => (format!("exactly {min}"), min),
        (min, usize::MAX) => (format!("at least {min}"), min),
        (0, max) => (format!("at most {max}"), max),
        (min, max) => (format!("{min} to {max}"), max),
    };
    format!("{range} {noun}{}", if last == 1 { "" } else { "s" })
}

/// Items of which only the first are put into words. The others are counted, since an enum can have thousands.
#[derive(Default)]
pub(super) struct List {
    first: Vec<String>,
    /// The length of `first`, with separators. Only its last item can take this past the longest list.
    bytes: usize,
    total: usize,
}

impl List {
    /// Each name between backticks.
    pub(super) fn of_code<'n>(names: impl Iterator<Item = &'n str>) -> Self {
        let mut list = Self::default();
        for name in names {
            list.push(|| format!("`{name}`"));
        }
        list
    }

    /// Adds an item, unless it repeats the one before.
    pub(super) fn push(&mut self, words: impl FnOnce() -> String) {
        if self.bytes <= LONGEST_LIST {
            let words = words();
            if self.first.last() == Some(&words) {
                return;
            }
            self.bytes += words.len() + ", ".len();
            self.first.push(words);
        }
        self.total += 1;
    }

    pub(super) fn is_empty(&self) -> bool {
        self.total == 0
    }

    /// Such as "a, b or c". A long list ends in a count.
    pub(super) fn joined(&self, conjunction: &str) -> String {
        match self.first.split_last() {
            None => String::new(),
            Some((only, [])) if self.total == 1 => only.clone(),
            Some((only, [])) => format!("{only} {conjunction} {} more", self.total - 1),
            Some((last, others)) if self.total == self.first.len() => {
                format!("{} {conjunction} {last}", others.join(", "))
            }
            Some((_, shown)) => {
                format!("{} {conjunction} {} more", shown.join(", "), self.total - shown.len())
            }
        }
    }
}
