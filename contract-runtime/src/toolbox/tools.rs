use std::{
    collections::{BTreeSet, HashSet},
    fmt,
    sync::Arc,
};

use super::{
    allowlist::Allowlist,
    entry::Entry,
    error::{BuildError, NamedDefect},
    hooks::Hooks,
    write::WritePath,
};
use crate::{approval::Approvals, tool::Contract};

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
    allowlist: Allowlist<C>,
    /// The ledger of its writes comes first. Any others come from merged toolboxes, and are kept so that a write which
    /// ran on one of them can still be reported.
    ledgers: Vec<Arc<dyn WritePath<C>>>,
    /// The hooks of each builder that it came from. Their observers see the calls that name no tool.
    hooks: Vec<Arc<Hooks<C>>>,
}

impl<C> Toolbox<C> {
    /// The contract of each tool, in the order of registration.
    #[must_use]
    pub fn contracts(&self) -> impl ExactSizeIterator<Item = &Contract> + Clone {
        self.allowlist().in_order().iter().map(|tool| &tool.contract)
    }

    /// The contract of the tool with this name.
    #[must_use]
    pub fn contract(&self, name: &str) -> Option<&Contract> {
        self.entry(name).map(|tool| &tool.contract)
    }

    /// A toolbox with only the tools that `keep` accepts. The others become `unsupported_tool`.
    #[must_use]
    pub fn filter(&self, mut keep: impl FnMut(&Contract) -> bool) -> Self {
        let kept = self.allowlist().in_order().iter().filter(|tool| keep(&tool.contract));
        Self::new(kept.cloned().collect(), self.ledgers().to_vec(), self.all_hooks().to_vec())
    }

    /// A toolbox with only the named tools, still in the order of registration.
    ///
    /// # Errors
    /// When a name is not in this toolbox.
    pub fn only(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, BuildError> {
        let names: BTreeSet<_> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
        let unknown = names.iter().filter(|name| self.entry(name).is_none());
        BuildError::unless_empty(
            unknown.map(|name| (name.clone(), "it is not in this toolbox".into())).collect(),
        )?;
        Ok(self.filter(|contract| names.contains(contract.name())))
    }

    /// A toolbox with these tools and then `other`'s. Each keeps its own limits, mode, guards, observers and error
    /// mappings.
    ///
    /// # Errors
    /// When a name is in both, or both have writes and their ledgers differ.
    pub fn merge(&self, other: &Self) -> Result<Self, BuildError> {
        let has_writes = self.allowlist().in_order().iter().any(|tool| tool.writes());
        let (first, second) = if has_writes { (self, other) } else { (other, self) };
        let (mut ledgers, mut hooks) = (first.ledgers().to_vec(), self.all_hooks().to_vec());
        for ledger in second.ledgers() {
            if !ledgers.iter().any(|known| known.approvals().same_ledger(ledger.approvals())) {
                ledgers.push(Arc::clone(ledger));
            }
        }
        for theirs in other.all_hooks() {
            if !hooks.iter().any(|known| Arc::ptr_eq(known, theirs)) {
                hooks.push(Arc::clone(theirs));
            }
        }

        let shares_ledger = match (ledgers.first(), other.ledgers().first()) {
            (Some(ours), Some(theirs)) => ours.approvals().same_ledger(theirs.approvals()),
            _ => true,
        };
        let mut entries: Vec<_> = self.allowlist().in_order().iter().cloned().map(Ok).collect();
        for tool in other.allowlist().in_order() {
            entries.push(if tool.writes() && !shares_ledger {
                let reason = "it uses another ledger; build both toolboxes with clones of one `Approvals`";
                Err((tool.contract.name().to_owned(), reason.into()))
            } else {
                Ok(Arc::clone(tool))
            });
        }
        Self::checked(entries, ledgers, hooks)
    }

    pub(super) fn checked(
        entries: Vec<Result<Arc<Entry<C>>, NamedDefect>>,
        ledgers: Vec<Arc<dyn WritePath<C>>>,
        hooks: Vec<Arc<Hooks<C>>>,
    ) -> Result<Self, BuildError> {
        let (mut tools, mut faults, mut names) = (Vec::new(), Vec::new(), HashSet::new());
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
        Ok(Self::new(tools, ledgers, hooks))
    }

    fn new(
        tools: Vec<Arc<Entry<C>>>,
        ledgers: Vec<Arc<dyn WritePath<C>>>,
        hooks: Vec<Arc<Hooks<C>>>,
    ) -> Self {
        Self { shared: Arc::new(Shared { allowlist: Allowlist::new(tools), ledgers, hooks }) }
    }

    #[inline]
    pub(super) fn allowlist(&self) -> &Allowlist<C> {
        &self.shared.allowlist
    }

    pub(super) fn ledgers(&self) -> &[Arc<dyn WritePath<C>>] {
        &self.shared.ledgers
    }

    /// The ledger of its writes.
    pub(crate) fn approvals(&self) -> Option<&Approvals> {
        self.ledgers().first().map(|ledger| ledger.approvals())
    }

    pub(super) fn all_hooks(&self) -> &[Arc<Hooks<C>>] {
        &self.shared.hooks
    }

    /// Runs a tool's parser and nothing else. `None` means that there is no such tool.
    #[cfg(feature = "testing")]
    pub(crate) fn decode_only(
        &self,
        name: &str,
        arguments: crate::schema::Arguments<'_>,
    ) -> Option<Result<(), crate::schema::Problems>> {
        let tool = self.entry(name)?;
        let decoded =
            super::boundary::catch(|| tool.handler.bind(arguments, &tool.contract, &tool.limits).map(drop));
        Some(decoded.unwrap_or_else(|panicked| Err(crate::schema::Problems::one("", panicked.to_string()))))
    }

    #[cfg(feature = "testing")]
    pub(crate) fn limits_of(&self, name: &str) -> Option<&crate::schema::Limits> {
        self.entry(name).map(|tool| &tool.limits)
    }

    #[inline]
    pub(super) fn entry(&self, name: &str) -> Option<&Arc<Entry<C>>> {
        self.allowlist().get(name)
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
