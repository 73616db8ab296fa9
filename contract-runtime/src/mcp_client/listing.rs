use std::{collections::HashMap, sync::Arc};

use serde_json::Value;

use super::definition::{Definition, Difference};
use crate::tool::visible;

/// The tools that a server listed at one moment. Clones are cheap.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Listing(Arc<Entries>);

#[derive(Debug, PartialEq, Eq)]
struct Entries {
    /// In the server's order.
    names: Vec<String>,
    by_name: HashMap<String, Result<Definition, String>>,
}

impl Listing {
    /// A malformed tool spoils only its own entry.
    pub(super) fn new(tools: Vec<Value>) -> Self {
        let (mut names, mut by_name) = (Vec::new(), HashMap::new());
        for tool in tools {
            let Value::Object(tool) = tool else { continue };
            let Some(name) = tool.get("name").and_then(Value::as_str).map(str::to_owned) else { continue };
            let entry = Definition::new(name.clone(), tool);
            match by_name.get_mut(&name) {
                Some(known) if *known == entry => {}
                Some(known) => *known = Err("it is listed twice, with different definitions".into()),
                None => {
                    names.push(name.clone());
                    by_name.insert(name, entry);
                }
            }
        }
        Self(Arc::new(Entries { names, by_name }))
    }

    /// The well-formed definitions, in the server's order.
    pub fn definitions(&self) -> impl Iterator<Item = &Definition> {
        self.0.names.iter().filter_map(|name| self.get(name))
    }

    /// The name of each tool whose definition is malformed, and what is wrong with it.
    pub fn malformed(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .names
            .iter()
            .filter_map(|name| Some((name.as_str(), self.0.by_name.get(name)?.as_ref().err()?.as_str())))
    }

    /// The definition of the tool with this name, if it is well-formed.
    #[must_use]
    pub fn get(&self, name: &str) -> Option<&Definition> {
        self.0.by_name.get(name)?.as_ref().ok()
    }

    /// How the listed tool differs from `pinned`, or `None` if they are equal. A missing or malformed tool differs.
    #[must_use]
    pub fn difference(&self, pinned: &Definition) -> Option<Difference> {
        match self.0.by_name.get(pinned.name()) {
            Some(Ok(listed)) if listed == pinned => None,
            Some(Ok(listed)) => Some(Difference::between(pinned, listed)),
            Some(Err(fault)) => Some(Difference(format!("  {fault}"))),
            None => Some(Difference(format!("  the server does not list {}", visible(pinned.name())))),
        }
    }
}
