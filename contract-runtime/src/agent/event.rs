use super::{Attempt, CallRecord};
use crate::Call;

/// Something that has just happened in a run.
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
}
