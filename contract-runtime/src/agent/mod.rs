//! A bounded tool loop and typed structured output, over any model.
//!
//! An [`Agent`] asks a model, answers its calls through a [`Toolbox`](crate::Toolbox), and asks again until there is
//! an answer or the [`Budget`] is spent. A write that no allowance covers ends the run as [`End::Paused`], and
//! [`Agent::resume`] takes it up again once a person has decided.

mod answer;
mod attempt;
mod budget;
mod builder;
mod check;
mod driver;
mod end;
mod event;
mod handle;
mod offer;
mod overrides;
mod paused;
mod reader;
mod run;
mod settings;
mod start;
mod telemetry;

pub use answer::Answer;
pub use attempt::{Attempt, AttemptKind};
pub use budget::{Budget, Limit, Prices, Spent};
pub use builder::{AgentBuilder, AgentError};
pub use check::{Check, Flaw, Rejection};
pub use end::{End, Unanswered};
pub use event::{Event, Section};
pub use handle::Agent;
pub use overrides::Overrides;
pub use paused::Paused;
pub use run::{CallRecord, Run};
pub use start::Start;
