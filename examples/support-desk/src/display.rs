//! Times, as the inbox and the approval page show them.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use contract_runtime::Proposal;

const YEAR_10000: Duration = Duration::from_hours(70_389_528);

pub(crate) fn timestamp(time: SystemTime) -> String {
    // `humantime` panics on other times, which an edited row could hold.
    if (UNIX_EPOCH..UNIX_EPOCH + YEAR_10000).contains(&time) {
        humantime::format_rfc3339_seconds(time).to_string()
    } else {
        "out of range".into()
    }
}

pub(crate) fn time_left(proposal: &Proposal) -> Option<String> {
    let seconds = proposal.time_left()?.as_secs();
    let rounded = if seconds < 60 { seconds } else { seconds - seconds % 60 };
    Some(humantime::format_duration(Duration::from_secs(rounded)).to_string())
}
