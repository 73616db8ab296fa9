//! Fixtures that the behaviour tests share.

mod trace;

pub use trace::{SpanRecord, Trace};
