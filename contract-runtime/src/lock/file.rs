//! The stored format.

use std::{collections::BTreeMap, fmt, fs, path::Path, process, str::FromStr};

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, MapAccess, Visitor},
};

use super::{
    compare,
    error::{Cause, LockError},
    report::Report,
    tool::LockedTool,
};
use crate::toolbox::Toolbox;

const FORMAT: u64 = 1;

/// The contracts of a toolbox at one moment. `Display` gives the text of the file, and `FromStr` reads it.
///
/// ```
/// use contract_runtime::{Toolbox, lock::Lock};
///
/// let today = Lock::of(&Toolbox::<()>::builder().build()?);
/// let released: Lock = r#"{"contract_lock": 1, "tools": {}}"#.parse()?;
/// assert!(released.compare(&today).is_unchanged());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Lock(File);

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `contract_lock` and `tools`")]
struct File {
    contract_lock: u64,
    /// By name, so that the order of registration never shows in a diff.
    #[serde(deserialize_with = "distinct_tools")]
    tools: BTreeMap<String, LockedTool>,
}

impl Lock {
    /// The contracts that the toolbox has now.
    #[must_use]
    pub fn of<C>(toolbox: &Toolbox<C>) -> Self {
        let tools =
            toolbox.contracts().map(|contract| (contract.name().to_owned(), LockedTool::of(contract)));
        Self(File { contract_lock: FORMAT, tools: tools.collect() })
    }

    /// Reads a lock file.
    ///
    /// # Errors
    /// When the file is missing, malformed or in a newer format.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, LockError> {
        let path = path.as_ref();
        let text = fs::read_to_string(path).map_err(Cause::Read);
        text.and_then(|text| Self::parse(&text)).map_err(|cause| LockError::new(Some(path), cause))
    }

    /// Writes a lock file. If that fails, an earlier file is left whole.
    ///
    /// # Errors
    /// When the file cannot be written, or is in a newer format.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), LockError> {
        let path = path.as_ref();
        if let Ok(Err(newer @ Cause::Format { .. })) = fs::read_to_string(path).map(|text| Self::parse(&text))
        {
            return Err(LockError::new(Some(path), newer));
        }
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let draft = target.with_added_extension(format!("{}.tmp", process::id()));
        fs::write(&draft, self.to_string()).and_then(|()| fs::rename(&draft, &target)).map_err(|error| {
            let _may_not_exist = fs::remove_file(&draft);
            LockError::new(Some(path), Cause::Write(error))
        })
    }

    /// What changed from these contracts to `newer`.
    #[must_use]
    pub fn compare(&self, newer: &Self) -> Report {
        compare::tools(&self.0.tools, &newer.0.tools)
    }

    fn parse(text: &str) -> Result<Self, Cause> {
        /// A newer format may differ in everything else.
        #[derive(Deserialize)]
        #[serde(expecting = "an object with `contract_lock` and `tools`")]
        struct Header {
            contract_lock: std::num::NonZeroU64,
        }

        let text = text.trim_start_matches('\u{feff}');
        match serde_json::from_str::<Header>(text).map_err(Cause::Malformed)?.contract_lock.get() {
            FORMAT => serde_json::from_str(text).map(Self).map_err(Cause::Malformed),
            found => Err(Cause::Format { found, known: FORMAT }),
        }
    }
}

impl FromStr for Lock {
    type Err = LockError;

    fn from_str(text: &str) -> Result<Self, LockError> {
        Self::parse(text).map_err(|cause| LockError::new(None, cause))
    }
}

impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", serde_json::to_string_pretty(&self.0).map_err(|_| fmt::Error)?)
    }
}

/// A careless merge can leave a tool in the file twice, and a map would keep just the last.
fn distinct_tools<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, LockedTool>, D::Error> {
    struct Tools;

    impl<'de> Visitor<'de> for Tools {
        type Value = BTreeMap<String, LockedTool>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object of tools by name")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
            let mut tools = BTreeMap::new();
            while let Some(name) = entries.next_key::<String>()? {
                if tools.contains_key(&name) {
                    return Err(de::Error::custom(format_args!("the tool `{name}` is listed twice")));
                }
                tools.insert(name, entries.next_value()?);
            }
            Ok(tools)
        }
    }

    deserializer.deserialize_map(Tools)
}
