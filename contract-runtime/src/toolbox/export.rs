//! A toolbox's tools in a provider's format.
