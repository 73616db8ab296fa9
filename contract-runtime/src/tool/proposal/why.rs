use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a write waits for a person. It is not part of the digest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WhyAsked {
    /// Its rule asks for people, as it does by default.
    #[default]
    NeedsPeople,
    /// The model had read untrusted text, so its allowance or grant did not apply.
    UntrustedText,
    /// Its allowance or grant had no room.
    NoRoom,
    /// Another proposal on its target was open.
    TargetOpen,
    /// A write on its target had been denied or revoked within the window.
    TargetRefused,
    /// An identical write had succeeded within the window.
    Repeat,
    /// It has an allowance, but came through [`dispatch`](crate::Toolbox::dispatch), which never runs a write.
    Dispatched,
    /// A person changed its arguments, or changed those of the same call within the allowance's window.
    Amended,
    /// Its allowance or grant signed it twice, and each time its preview, its rules or the other proposals on its
    /// target changed before it could start.
    Unsteady,
}

impl WhyAsked {
    /// Its stable name, such as `no_room`.
    #[must_use]
    pub fn as_str(self) -> &'static str {
        match self {
            Self::NeedsPeople => "needs_people",
            Self::UntrustedText => "untrusted_text",
            Self::NoRoom => "no_room",
            Self::TargetOpen => "target_open",
            Self::TargetRefused => "target_refused",
            Self::Repeat => "repeat",
            Self::Dispatched => "dispatched",
            Self::Amended => "amended",
            Self::Unsteady => "unsteady",
        }
    }

    #[expect(clippy::trivially_copy_pass_by_ref, reason = "serde passes a reference")]
    pub(crate) fn is_default(&self) -> bool {
        *self == Self::NeedsPeople
    }
}

/// A sentence for the approver.
impl fmt::Display for WhyAsked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::NeedsPeople => "The rule for this write asks for approval.",
            Self::UntrustedText => {
                "The model may have read text that an outsider wrote, so nothing runs unasked."
            }
            Self::NoRoom => "Too little is left of the allowance or grant that would cover it.",
            Self::TargetOpen => "Another request about the same thing was waiting.",
            Self::TargetRefused => "A request about the same thing was recently denied or revoked.",
            Self::Repeat => "An identical write recently succeeded.",
            Self::Dispatched => "The application asked for it in a way that never uses an allowance.",
            Self::Amended => "A person changed this request, or an identical one before it.",
            Self::Unsteady => "Things kept changing while it was about to run unasked.",
        })
    }
}
