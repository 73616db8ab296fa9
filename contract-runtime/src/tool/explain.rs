//! What the model is told when a call is not `ok`: whether it ran, and whether trying again can help.

use super::{Gate, OutcomeKind, Proposal, Verdict};
use crate::schema::{Limits, Problems};

const CUT_MARK: &str = "…";

/// Joins the three texts, cutting only `detail` to fit the limit, so that the advice always arrives.
pub(crate) fn around(opening: &str, detail: &str, advice: &str, limits: &Limits) -> String {
    let room = room_between(opening, advice, limits);
    if detail.len() <= room {
        return [opening, detail, advice].concat();
    }
    let kept = &detail[..detail.floor_char_boundary(room.saturating_sub(CUT_MARK.len()))];
    [opening, kept, CUT_MARK, advice].concat()
}

fn room_between(opening: &str, advice: &str, limits: &Limits) -> usize {
    limits.error_bytes().saturating_sub(opening.len() + advice.len())
}

/// A verdict that lists `problems` between an opening and the advice.
pub(crate) fn listing(
    kind: OutcomeKind,
    opening: &str,
    problems: Problems,
    advice: &str,
    limits: &Limits,
) -> Verdict {
    let summary = problems.summary(room_between(opening, advice, limits));
    Verdict::new(kind, [opening, summary.trim_end(), advice].concat()).with_problems(problems)
}

/// The name that the model sent is not echoed: it knows it, and it can be of any length.
pub(crate) fn unsupported_tool(similar: Option<&str>) -> Verdict {
    let advice = match similar {
        Some(name) => format!("Did you mean `{name}`?"),
        None => "Use only the tools that you were given.".to_owned(),
    };
    Verdict::new(OutcomeKind::UnsupportedTool, format!("Not run: there is no tool of that name. {advice}"))
}

pub(crate) fn invalid_arguments(problems: Problems, limits: &Limits) -> Verdict {
    let (opening, advice) = ("Not run: the arguments are invalid.\n", "\nCorrect them and call again.");
    listing(OutcomeKind::InvalidArguments, opening, problems, advice, limits)
}

/// One text for every refusal, so that an unknown id looks like a foreign one.
pub(crate) fn not_authorized() -> Verdict {
    let text = "Not run: this does not exist, or the user may not access it. The same call will not succeed.";
    Verdict::new(OutcomeKind::NotAuthorized, text)
}

pub(crate) fn rejected(reason: &str, limits: &Limits) -> Verdict {
    Verdict::new(
        OutcomeKind::Rejected,
        around("Not run: ", reason, "\nRepeating the same call will not help.", limits),
    )
}

pub(crate) fn unavailable(gate: Gate) -> Verdict {
    let text = "Not run: a check that must come first could not be made. Trying again later may help.";
    Verdict::new(OutcomeKind::Unavailable, text).at(gate)
}

/// `shown` is the reason, if the model may know it.
pub(crate) fn read_failed(shown: Option<&str>, limits: &Limits) -> Verdict {
    let text = match shown {
        Some(reason) => around(
            "The tool ran and failed: ",
            reason,
            "\nIt changed nothing, so trying again is safe.",
            limits,
        ),
        None => "The tool ran and failed with an internal error. It changed nothing; trying again may help."
            .into(),
    };
    Verdict::new(OutcomeKind::ToolFailed, text)
}

/// A call that comes again after its write ran is a new proposal. "Not run" alone would hide that it has run once.
pub(crate) fn repeat_notice(proposal: &Proposal) -> &'static str {
    match proposal.repeat_of() {
        Some(_) => "\nAn identical earlier call has already succeeded. This one asks to do it a second time.",
        None => "",
    }
}

/// No advice is added, because only the guard knows whether trying again will help.
pub(crate) fn guarded(reason: &str, limits: &Limits) -> Verdict {
    Verdict::new(OutcomeKind::Rejected, around("Not run: ", reason, "", limits)).at(Gate::Policy)
}

pub(crate) fn cancelled_write() -> Verdict {
    let text = "Not run: the call was cancelled before it started. Trying again is safe.";
    Verdict::new(OutcomeKind::Unavailable, text).at(Gate::Execution)
}

pub(crate) fn cancelled_before_start() -> Verdict {
    Verdict::new(OutcomeKind::ToolFailed, "Not run: the call was cancelled. Trying again is safe.")
}

pub(crate) fn invalid_output(problems: Problems, limits: &Limits) -> Verdict {
    let opening = "The tool ran, but its result cannot be shown.\n";
    listing(OutcomeKind::InvalidOutput, opening, problems, "\nRepeating the same call will not help.", limits)
}
