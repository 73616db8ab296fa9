//! An HTTP client for each provider, and for servers that are compatible with one, and a sender of webhooks.
//! Needs the feature `http`.

mod attempt;
mod builder;
mod client;
mod credentials;
mod endpoint;
mod error;
mod model;
mod redactor;
mod response;
mod retries;
mod vendor;
mod webhook;

pub use self::{
    builder::HttpModelBuilder, credentials::Outgoing, error::ConfigError, model::HttpModel, retries::Retries,
    webhook::Webhook,
};
