//! The tool loop and structured output, against a scripted model.

mod answers;
mod desk;
mod interruptions;
mod limits;
mod long_pauses;
mod matrix;
mod office;
mod pauses;
mod rounds;
mod stored;
mod traces;
mod trimming;
mod trust;
mod turns;
