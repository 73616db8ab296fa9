//! What a server says of one tool, and how two such statements differ.

use std::{fmt, sync::Arc};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::{schema::canonical_json, tool::visible};

type HasType = fn(&Value) -> bool;

/// What a model or a person could come to read of a tool, with the JSON type of each part.
const PARTS: [(&str, HasType); 5] = [
    ("title", Value::is_string),
    ("description", Value::is_string),
    ("inputSchema", Value::is_object),
    ("outputSchema", Value::is_object),
    ("annotations", Value::is_object),
];

/// A tool as its server lists it: its name, title, description, schemas and annotations. Clones are cheap.
///
/// Two are equal if they differ at most in the order of keys and the spelling of numbers. `Display` gives all of it,
/// with every character made visible.
#[derive(Debug, Clone)]
pub struct Definition(Arc<Facts>);

#[derive(Debug)]
struct Facts {
    name: String,
    parts: Value,
    hash: String,
}

impl Definition {
    /// Takes the known parts of `tool`, or says what is wrong with it.
    pub(super) fn new(name: String, mut tool: Map<String, Value>) -> Result<Self, String> {
        let mut parts = Map::new();
        for (key, has_right_type) in PARTS {
            match tool.shift_remove(key) {
                Some(part) if has_right_type(&part) => drop(parts.insert(key.into(), part)),
                None | Some(Value::Null) if key != "inputSchema" => {}
                _ => return Err(format!("its `{key}` is missing or of the wrong type")),
            }
        }
        let parts = Value::Object(parts);
        let text = parts.to_string();
        // What has no canonical form still has one text, since its members keep their order.
        let hash = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(canonical_json(&text).unwrap_or(text)));
        Ok(Self(Arc::new(Facts { name, parts, hash })))
    }

    /// The name by which its server knows it.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// An object with `inputSchema`, and those of `title`, `description`, `outputSchema` and `annotations` that it has.
    #[must_use]
    pub fn as_json(&self) -> &Value {
        &self.0.parts
    }

    pub(super) fn hash(&self) -> &str {
        &self.0.hash
    }
}

impl PartialEq for Definition {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name() && self.hash() == other.hash()
    }
}

impl Eq for Definition {}

impl fmt::Display for Definition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&visible(self.name()))?;
        for (key, part) in self.as_json().as_object().into_iter().flatten() {
            write!(f, "\n  {key}: {}", shown(part))?;
        }
        Ok(())
    }
}

/// How a server's definition of a tool differs from the pinned one.
///
/// `Display` names each place that differs, with `-` before the pinned value and `+` before the server's.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Difference(pub(super) String);

impl Difference {
    pub(super) fn between(pinned: &Definition, listed: &Definition) -> Self {
        let mut lines = Vec::new();
        compare("", Some(pinned.as_json()), Some(listed.as_json()), &mut lines);
        Self(lines.join("\n"))
    }
}

fn compare(path: &str, pinned: Option<&Value>, listed: Option<&Value>, lines: &mut Vec<String>) {
    if let (Some(Value::Object(pinned)), Some(Value::Object(listed))) = (pinned, listed) {
        for key in pinned.keys().chain(listed.keys().filter(|key| !pinned.contains_key(*key))) {
            let inner = if path.is_empty() { visible(key) } else { format!("{path}.{}", visible(key)) };
            compare(&inner, pinned.get(key), listed.get(key), lines);
        }
    } else if pinned != listed {
        lines.push(format!("  {path}"));
        lines.extend(pinned.map(|value| format!("    - {}", shown(value))));
        lines.extend(listed.map(|value| format!("    + {}", shown(value))));
    }
}

fn shown(value: &Value) -> String {
    // Its backslashes are escapes already, so they are not doubled again.
    let pieces: Vec<_> = value.to_string().split('\\').map(visible).collect();
    pieces.join("\\")
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
