//! The HTTP client against servers on 127.0.0.1. Nothing here sends to a vendor's address.

mod clouds;
mod configuration;
mod failures;
mod keys;
mod local_model;
mod requests;
mod server;
mod webhooks;
