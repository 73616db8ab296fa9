//! Keeps keys out of errors, since servers quote a wrong key back, whole or in part.

use std::collections::HashSet;

/// A run of this many bytes of a secret is removed wherever it stands.
const RUN: usize = 8;

/// A shorter key is a placeholder for a server that needs none. Removing it would only garble messages.
const SHORTEST: usize = 4;

#[derive(Default)]
pub(super) struct Redactor {
    runs: HashSet<Box<[u8]>>,
}

impl Redactor {
    pub(super) fn add(&mut self, secret: &str) {
        let secret = secret.strip_prefix("Bearer ").unwrap_or(secret);
        if secret.len() >= SHORTEST {
            self.runs.extend(secret.as_bytes().windows(RUN.min(secret.len())).map(Into::into));
        }
    }

    /// Adds the value of a header or a query parameter, if its name suggests a credential.
    pub(super) fn add_named(&mut self, name: &str, value: &str) {
        let name = name.to_ascii_lowercase();
        if ["auth", "key", "token", "secret", "password", "cookie", "sig"]
            .iter()
            .any(|hint| name.contains(hint))
        {
            self.add(value);
        }
    }

    pub(super) fn redact(&self, text: &str) -> String {
        let lengths: HashSet<_> = self.runs.iter().map(|run| run.len()).collect();
        let mut hidden = vec![false; text.len()];
        for length in lengths {
            for (start, _) in
                text.as_bytes().windows(length).enumerate().filter(|(_, run)| self.runs.contains(*run))
            {
                hidden[start..start + length].fill(true);
            }
        }
        let mut redacted = String::new();
        let mut in_secret = false;
        for (position, character) in text.char_indices() {
            match (hidden[position], in_secret) {
                (true, false) => redacted.push_str("[redacted]"),
                (true, true) => {}
                (false, _) => redacted.push(character),
            }
            in_secret = hidden[position];
        }
        redacted
    }
}
