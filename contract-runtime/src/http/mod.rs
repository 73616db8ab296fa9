//! An HTTP client for each provider.
