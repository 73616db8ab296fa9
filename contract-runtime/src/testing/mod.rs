//! A test kit for applications.
