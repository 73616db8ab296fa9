use anyhow::Result;
use contract_runtime::mcp_client::{Endpoint, Listing, Remote};

/// Starts a server, asks for its tools, and ends it again.
pub async fn listing_of(name: &str, endpoint: Endpoint) -> Result<(Remote, Listing)> {
    let remote = Remote::start(name, endpoint);
    let listing = remote.list().await;
    remote.shut_down().await;
    Ok((remote, listing?))
}
