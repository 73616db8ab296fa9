//! A lock file for contracts, which tells a safe change from a breaking one.
