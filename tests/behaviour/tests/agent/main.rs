//! The tool loop and structured output, against a scripted model.

mod answers;
mod desk;
mod limits;
mod matrix;
mod pauses;
mod stored;
mod traces;
mod turns;
