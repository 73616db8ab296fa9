//! The allowlist, and the order of the gates.

mod builder;
mod dispatch;
mod entry;
mod error;
mod export;
mod gates;
mod guard;
mod read;
mod telemetry;
mod write;

use std::{collections::HashMap, fmt, sync::Arc};

pub use builder::{NoApprovals, Permits, ToolboxBuilder, WithApprovals};
use entry::Entry;
pub use error::BuildError;
use error::Fault;
use write::WritePath;

use crate::tool::Contract;

/// The tools that a model may call, with the gates in front of them.
///
/// `C` is the context: what the server knows about a call, such as the user. Clones are cheap and share the tools.
///
/// ```
/// use contract_runtime::{Call, Provider, Toolbox, tool};
///
/// /// Greet the user.
/// #[tool(read)]
/// async fn greet(#[context] user: &String, greeting: String) -> String {
///     format!("{greeting}, {user}")
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let toolbox = Toolbox::<String>::builder().tool::<greet>().build()?;
/// assert_eq!(toolbox.export(Provider::Anthropic)?[0]["name"], "greet");
///
/// let call = Call::new("call_1", "greet", r#"{"greeting":"Hello"}"#);
/// let outcome = toolbox.dispatch(&"Ada".to_owned(), &call).await;
/// assert_eq!(outcome.model_text(), r#""Hello, Ada""#);
/// # Ok(()) }
/// ```
pub struct Toolbox<C = ()> {
    shared: Arc<Shared<C>>,
}

struct Shared<C> {
    in_order: Vec<Arc<Entry<C>>>,
    // A model can look names up but never add one, so a fast hash is safe.
    by_name: HashMap<Box<str>, Arc<Entry<C>>, foldhash::fast::RandomState>,
    write_path: Option<Arc<dyn WritePath<C>>>,
}

impl<C> Toolbox<C> {
    /// Starts a toolbox with no tools.
    pub fn builder() -> ToolboxBuilder<C> {
        ToolboxBuilder::new()
    }

    /// The contract of each tool, in the order of registration.
    #[must_use]
    pub fn contracts(&self) -> impl ExactSizeIterator<Item = &Contract> + Clone {
        self.shared.in_order.iter().map(|tool| &tool.contract)
    }

    /// The contract of the tool with this name.
    #[must_use]
    pub fn contract(&self, name: &str) -> Option<&Contract> {
        self.entry(name).map(|tool| &tool.contract)
    }

    /// A toolbox with only the tools that `keep` accepts. The others become `unsupported_tool`.
    #[must_use]
    pub fn filter(&self, mut keep: impl FnMut(&Contract) -> bool) -> Self {
        let kept = self.shared.in_order.iter().filter(|tool| keep(&tool.contract));
        Self::new(kept.cloned().collect(), self.shared.write_path.clone())
    }

    /// A toolbox with only the named tools, still in the order of registration.
    ///
    /// # Errors
    /// When a name is not in this toolbox.
    pub fn only(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, BuildError> {
        let names: std::collections::BTreeSet<_> =
            names.into_iter().map(|name| name.as_ref().to_owned()).collect();
        let unknown = names.iter().filter(|name| self.entry(name).is_none());
        BuildError::unless_empty(
            unknown.map(|name| (name.clone(), "it is not in this toolbox".into())).collect(),
        )?;
        Ok(self.filter(|contract| names.contains(contract.name())))
    }

    /// A toolbox with these tools and then `other`'s. Each keeps its own limits and mode.
    ///
    /// # Errors
    /// When a name is in both, or both have writes and their ledgers differ.
    pub fn merge(&self, other: &Self) -> Result<Self, BuildError> {
        let tools = self.shared.in_order.iter().chain(&other.shared.in_order);
        let write_path = tools.clone().find_map(|tool| tool.write_path.clone());
        let entries = tools.map(|tool| match (&tool.write_path, &write_path) {
            (Some(own), Some(first)) if !own.approvals().same_ledger(first.approvals()) => {
                let reason = "it uses another ledger; build both toolboxes with clones of one `Approvals`";
                Err((tool.contract.name().to_owned(), reason.into()))
            }
            _ => Ok(Arc::clone(tool)),
        });
        Self::checked(entries, write_path.clone())
    }

    fn checked(
        entries: impl Iterator<Item = Result<Arc<Entry<C>>, Fault>>,
        write_path: Option<Arc<dyn WritePath<C>>>,
    ) -> Result<Self, BuildError> {
        let (mut tools, mut faults, mut names) = (Vec::new(), Vec::new(), std::collections::HashSet::new());
        for entry in entries {
            match entry {
                Ok(tool) if names.insert(tool.contract.name().to_owned()) => tools.push(tool),
                Ok(tool) => {
                    let reason =
                        "this name is registered twice; give one of them another with `name = \"..\"`";
                    faults.push((tool.contract.name().to_owned(), reason.into()));
                }
                Err(fault) => faults.push(fault),
            }
        }
        BuildError::unless_empty(faults)?;
        Ok(Self::new(tools, write_path))
    }

    fn new(in_order: Vec<Arc<Entry<C>>>, write_path: Option<Arc<dyn WritePath<C>>>) -> Self {
        let by_name = in_order.iter().map(|tool| (tool.contract.name().into(), Arc::clone(tool))).collect();
        Self { shared: Arc::new(Shared { in_order, by_name, write_path }) }
    }

    /// Runs a tool's parser and nothing else. `None` means that there is no such tool.
    #[cfg(feature = "testing")]
    pub(crate) fn decode_only(
        &self,
        name: &str,
        arguments: crate::schema::Arguments<'_>,
    ) -> Option<Result<(), crate::schema::Problems>> {
        let tool = self.entry(name)?;
        let decoded = guard::catch(|| tool.handler.bind(arguments, &tool.contract, &tool.limits).map(drop));
        Some(decoded.unwrap_or_else(|panicked| Err(crate::schema::Problems::one("", panicked.to_string()))))
    }

    #[cfg(feature = "testing")]
    pub(crate) fn limits_of(&self, name: &str) -> Option<&crate::schema::Limits> {
        self.entry(name).map(|tool| &tool.limits)
    }

    #[inline]
    fn entry(&self, name: &str) -> Option<&Arc<Entry<C>>> {
        self.shared.by_name.get(name)
    }
}

impl<C> Clone for Toolbox<C> {
    fn clone(&self) -> Self {
        Self { shared: Arc::clone(&self.shared) }
    }
}

impl<C> fmt::Debug for Toolbox<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Toolbox").field(&self.contracts().map(Contract::name).collect::<Vec<_>>()).finish()
    }
}
