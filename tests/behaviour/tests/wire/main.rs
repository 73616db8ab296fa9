//! Replies, streams, results and requests in the six wire formats.

mod calls;
mod captured;
mod chat_streams;
mod conversation;
mod errors;
mod requests;
mod results;
mod samples;
mod shop;
mod stops;
mod streams;
