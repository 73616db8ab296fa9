//! Times, as people read them.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use contract_runtime::Proposal;

const YEAR_10000: Duration = Duration::from_hours(70_389_528);

/// RFC 3339, to the second.
#[must_use]
pub fn timestamp(time: SystemTime) -> String {
    // `humantime` panics on other times, which an edited row could hold.
    if (UNIX_EPOCH..UNIX_EPOCH + YEAR_10000).contains(&time) {
        humantime::format_rfc3339_seconds(time).to_string()
    } else {
        "out of range".into()
    }
}

/// How long an open proposal has left, in whole minutes from one minute on.
#[must_use]
pub fn time_left(proposal: &Proposal) -> Option<String> {
    let seconds = proposal.time_left()?.as_secs();
    let rounded = if seconds < 60 { seconds } else { seconds - seconds % 60 };
    Some(humantime::format_duration(Duration::from_secs(rounded)).to_string())
}
