use super::{attempt::Attempt, paused::Paused, run::CallRecord};
use crate::tool::{Call, Progress};

/// Something that has just happened in a run.
///
/// A round is a `Request`, the sections of its reply, an `Attempt`, and then each call's `Call` and `Outcome`. The
/// events for sections, reasoning, arguments and progress reach only a listener that was given to
/// [`Start::on_every_event`](super::Start::on_every_event).
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The model is being asked.
    #[non_exhaustive]
    Request {
        /// Which request of the run this is, from 1.
        round: u32,
    },
    /// A piece of the model's text. It has passed no gate, and may hold terminal controls or markup.
    Text(&'a str),
    /// A request has ended, and its reply has been judged.
    Attempt(&'a Attempt),
    /// A call goes to the toolbox.
    Call(&'a Call),
    /// A call has its outcome. Reads report in the order in which they finish.
    Outcome(&'a CallRecord),
    /// A run that [waits for decisions](super::Start::wait_for_decisions) begins to wait. Store this state, and the
    /// run can be resumed after a restart.
    Waiting(&'a Paused),
    /// A section of the reply begins. Every piece of text, reasoning or arguments lies within its section.
    SectionBegin(Section<'a>),
    /// A section ends. Each one does before its `Attempt`, also when the request fails or is cancelled.
    SectionEnd(Section<'a>),
    /// A piece of the model's reasoning, or of its summary. It has passed no gate.
    Reasoning(&'a str),
    /// A piece of a call's arguments, for showing only. If the reply finishes, `Call` has the real ones.
    #[non_exhaustive]
    Arguments {
        /// The id of the call.
        call_id: &'a str,
        /// A piece of JSON text.
        text: &'a str,
    },
    /// A running tool has reported. Reports that come faster than the run can pass them on are dropped.
    #[non_exhaustive]
    Progress {
        /// The id of the call.
        call_id: &'a str,
        /// What the tool said.
        progress: &'a Progress,
    },
}

/// A stretch of a reply. Text and reasoning never overlap, but the arguments of several calls can be open at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Section<'a> {
    /// Text for the user.
    Text,
    /// The model's reasoning.
    Reasoning,
    /// The arguments of one call.
    #[non_exhaustive]
    Arguments {
        /// The id that the call has in every later event. A server may use it again in another round.
        call_id: &'a str,
        /// The tool that the model asks for, which may not exist.
        tool: &'a str,
    },
}
