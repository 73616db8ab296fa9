//! Fixtures that the behaviour tests share.
