//! The flags that choose a model.

use anyhow::{Context, Result};
use clap::{ArgMatches, parser::ValueSource};
use contract_runtime::{Provider, http::HttpModel};

/// The name for a server that has only one model, and takes any name for it.
const ONLY_MODEL: &str = "default";

/// Which model to ask. Keys come from the vendors' usual environment variables.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ModelChoice {
    /// The wire format
    #[arg(
        long,
        value_name = "NAME",
        env = "SUPPORT_DESK_PROVIDER",
        default_value = "openai-chat",
        value_parser = crate::commands::provider_parser()
    )]
    pub provider: Provider,
    /// The provider's name for the model
    #[arg(long, value_name = "NAME", env = "SUPPORT_DESK_MODEL")]
    pub model: Option<String>,
    /// A compatible server, such as the one that examples/local-model/serve starts. It gets no vendor's key
    #[arg(long, value_name = "URL", env = "SUPPORT_DESK_BASE_URL", hide_env_values = true)]
    pub base_url: Option<String>,
}

impl ModelChoice {
    /// Whether any of it is on the command line, and not just in the environment.
    #[must_use]
    pub fn is_by_flag(matches: &ArgMatches) -> bool {
        ["provider", "model", "base_url"]
            .iter()
            .any(|id| matches.value_source(id) == Some(ValueSource::CommandLine))
    }

    /// A client for the model. The server at `--base-url`, and no other, gets the key in `SUPPORT_DESK_API_KEY`.
    ///
    /// # Errors
    /// When no model is named, the URL is invalid, or the vendor's key is not set.
    pub fn connect(&self) -> Result<HttpModel> {
        let name = self.model.as_deref().or(self.base_url.as_ref().map(|_| ONLY_MODEL)).context(
            "name a model with --model, or run examples/local-model/serve and \
             pass --base-url http://127.0.0.1:18431/v1",
        )?;
        let mut builder = HttpModel::builder(self.provider, name);
        if let Some(url) = &self.base_url {
            builder = builder.base_url(url);
            if let Ok(key) = std::env::var("SUPPORT_DESK_API_KEY") {
                builder = builder.api_key(key);
            }
        }
        Ok(builder.build()?)
    }
}
