//! Replies, streams, results and requests in the six wire formats.

mod calls;
mod captured;
mod chat_streams;
mod conversation;
mod errors;
mod histories;
mod hostile;
mod requests;
mod restated;
mod results;
mod samples;
mod servers;
mod shop;
mod stops;
mod streams;
mod traffic;
