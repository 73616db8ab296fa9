//! The command line and the environment.

use std::env::{self, VarError};

use anyhow::{Context, bail};

/// What to ask, and which Chat Completions server to ask.
#[expect(missing_debug_implementations, reason = "it holds a key")]
pub struct Settings {
    /// The program's one argument.
    pub request: String,
    /// `MODEL_URL`. The default is where `examples/local-model/serve` listens.
    pub url: String,
    /// `MODEL_NAME`.
    pub model: String,
    /// `MODEL_KEY`. A vendor's own variable is never used, so its key cannot reach another server by accident.
    pub key: String,
}

impl Settings {
    /// Reads them.
    ///
    /// # Errors
    /// When there is not exactly one argument, or a value is not Unicode.
    pub fn read() -> anyhow::Result<Self> {
        let arguments: Vec<_> = env::args_os().skip(1).collect();
        let [request] = arguments.as_slice() else {
            bail!(r#"give one request in quotes, such as "What is the status of order-1?""#);
        };
        Ok(Self {
            request: request.to_str().context("the request is not Unicode")?.to_owned(),
            url: variable("MODEL_URL", "http://127.0.0.1:18431/v1")?,
            model: variable("MODEL_NAME", "local")?,
            key: variable("MODEL_KEY", "none")?,
        })
    }
}

fn variable(name: &str, default: &str) -> anyhow::Result<String> {
    match env::var(name) {
        Ok(value) => Ok(value),
        Err(VarError::NotPresent) => Ok(default.to_owned()),
        Err(VarError::NotUnicode(_)) => bail!("{name} is not Unicode"),
    }
}
