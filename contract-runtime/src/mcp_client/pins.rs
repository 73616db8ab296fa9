//! The pin file.

use std::{collections::BTreeMap, error::Error, fmt, fs, io, marker::PhantomData, path::Path, process};

use serde::{
    Deserialize, Deserializer,
    de::{self, MapAccess, Visitor},
};
use serde_json::{Map, Value, json};

use super::definition::Definition;
use crate::tool::visible;

const FORMAT: u64 = 1;

/// The definitions that someone has read and accepted, by server and tool.
///
/// Its file is JSON, sorted so that it can be reviewed and kept in version control:
///
/// ```json
/// {"mcp_pins": 1, "servers": {"files": {"read_file": {"description": "Read a file.", "inputSchema": {}}}}}
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Pins(BTreeMap<String, BTreeMap<String, Definition>>);

/// Why a pin file cannot be read or written. It names the file, and the place in it.
#[derive(Debug)]
pub struct PinsError(String);

#[derive(Deserialize)]
#[serde(expecting = "an object with `mcp_pins` and `servers`")]
struct Head {
    mcp_pins: u64,
}

#[derive(Deserialize)]
struct Body {
    servers: Distinct<Distinct<Map<String, Value>>>,
}

impl Pins {
    /// No pins.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a pin file. One that does not exist holds no pins.
    ///
    /// # Errors
    /// When the file cannot be read, is malformed, or is in a newer format.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, PinsError> {
        let path = path.as_ref();
        match fs::read_to_string(path) {
            Ok(text) => Self::parse(&text).map_err(|cause| PinsError::new("read", path, &cause)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::new()),
            Err(error) => Err(PinsError::new("read", path, &error)),
        }
    }

    /// Writes a pin file. If that fails, an earlier file is left whole.
    ///
    /// # Errors
    /// When the file cannot be written, or is there and cannot be read.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), PinsError> {
        let path = path.as_ref();
        Self::read(path)?;
        let mut servers = Map::new();
        for (server, tools) in &self.0 {
            servers.insert(
                server.clone(),
                tools.iter().map(|(name, it)| (name, it.as_json().clone())).collect(),
            );
        }
        let text = format!("{:#}\n", json!({"mcp_pins": FORMAT, "servers": servers}));

        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let draft = target.with_added_extension(format!("{}.tmp", process::id()));
        fs::write(&draft, text).and_then(|()| fs::rename(&draft, &target)).map_err(|error| {
            let _may_not_exist = fs::remove_file(&draft);
            PinsError::new("write", path, &error)
        })
    }

    /// The accepted definition of a server's tool.
    #[must_use]
    pub fn get(&self, server: &str, tool: &str) -> Option<&Definition> {
        self.0.get(server)?.get(tool)
    }

    /// Pins a definition, in place of any earlier one of that tool.
    pub fn accept(&mut self, server: &str, definition: Definition) {
        self.0.entry(server.to_owned()).or_default().insert(definition.name().to_owned(), definition);
    }

    fn parse(text: &str) -> Result<Self, Box<dyn Error>> {
        let text = text.trim_start_matches('\u{feff}');
        let Head { mcp_pins } = serde_json::from_str(text)?;
        if mcp_pins != FORMAT {
            return Err(format!("it is in format {mcp_pins}, and this version reads format {FORMAT}").into());
        }
        let mut pins = Self::new();
        for (server, tools) in serde_json::from_str::<Body>(text)?.servers.0 {
            for (name, tool) in tools.0 {
                let definition = Definition::new(name.clone(), tool);
                pins.accept(
                    &server,
                    definition.map_err(|fault| format!("servers.{server}.{name}: {fault}"))?,
                );
            }
        }
        Ok(pins)
    }
}

/// An object in which no key is repeated, as a careless merge of two files could leave one.
struct Distinct<T>(BTreeMap<String, T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Distinct<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(DistinctVisitor(PhantomData))
    }
}

struct DistinctVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for DistinctVisitor<T> {
    type Value = Distinct<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut members = BTreeMap::new();
        while let Some(key) = entries.next_key::<String>()? {
            if members.contains_key(&key) {
                return Err(de::Error::custom(format!("`{key}` is there twice")));
            }
            members.insert(key, entries.next_value()?);
        }
        Ok(Distinct(members))
    }
}

impl PinsError {
    fn new(action: &str, path: &Path, cause: &dyn fmt::Display) -> Self {
        Self(format!("cannot {action} the pins in {}: {}", path.display(), visible(&cause.to_string())))
    }
}

impl fmt::Display for PinsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Error for PinsError {}
