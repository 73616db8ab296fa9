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

/// Whether rmcp passes any other annotation on depends on its version, and even on the other tools of the page.
const ANNOTATIONS: [&str; 5] =
    ["title", "readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];

/// A tool as its server lists it: its name, title, description, schemas and annotations. Clones are cheap.
///
/// Of the annotations, it keeps `title`, `readOnlyHint`, `destructiveHint`, `idempotentHint` and `openWorldHint`. Two
/// definitions are equal if they differ at most in the order of keys and the spelling of numbers. `Display` gives the
/// whole definition for a person to read, with control and invisible characters escaped.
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
        if let Some(Value::Object(mut all)) = parts.shift_remove("annotations") {
            all.retain(|key, value| ANNOTATIONS.contains(&key.as_str()) && !value.is_null());
            if !all.is_empty() {
                parts.insert("annotations".into(), all.into());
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

    /// A JSON object with its `inputSchema` and, where it has them, its `title`, `description`, `outputSchema` and
    /// `annotations`.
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
