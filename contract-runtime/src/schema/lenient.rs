use std::fmt;

/// One repair that lenient mode made to a call's arguments.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Coercion {
    path: String,
}

impl fmt::Display for Coercion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)
    }
}
