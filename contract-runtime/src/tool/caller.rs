use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

/// A person or service, as the application has authenticated it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Principal {
    id: String,
    tenant: Option<String>,
    /// Set only by the library, for an allowance or a grant.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    rule: bool,
}

impl Principal {
    /// A principal outside any tenant.
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), tenant: None, rule: false }
    }

    /// What signs for an allowance or a grant in the asker's tenant.
    pub(crate) fn rule(id: String, asker: &Self) -> Self {
        Self { id, tenant: asker.tenant.clone(), rule: true }
    }

    /// Whether it is an allowance or a grant that signed in place of a person.
    ///
    /// Such a principal equals none that [`new`](Self::new) makes, whatever its id, and can decide nothing.
    #[must_use]
    pub fn is_rule(&self) -> bool {
        self.rule
    }

    /// Places it in a tenant. Proposals and approvals never cross tenants, and `""` is not "no tenant".
    #[must_use]
    pub fn in_tenant(self, tenant: impl Into<String>) -> Self {
        Self { tenant: Some(tenant.into()), ..self }
    }

    /// Its id within its tenant.
    #[must_use]
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Its tenant, if it has one.
    #[must_use]
    pub fn tenant(&self) -> Option<&str> {
        self.tenant.as_deref()
    }
}

/// Writes `id` or `id (tenant)`, with control characters escaped.
impl fmt::Display for Principal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.id.escape_debug())?;
        self.tenant.iter().try_for_each(|tenant| write!(f, " ({})", tenant.escape_debug()))
    }
}

/// A context that knows on whose behalf the model acts. Only a toolbox with approvals needs it.
///
/// ```
/// use contract_runtime::{Caller, Principal};
///
/// #[derive(Clone)]
/// struct Session {
///     user: String,
///     company: String,
/// }
///
/// impl Caller for Session {
///     fn principal(&self) -> Principal {
///         Principal::new(&self.user).in_tenant(&self.company)
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "a toolbox with approvals must know who is calling, and `{Self}` does not say",
    note = "implement `Caller` for `{Self}`"
)]
pub trait Caller: Clone + Send + Sync + 'static {
    /// Who proposes a write, and the only one who can use its approval.
    fn principal(&self) -> Principal;
}

/// One local user.
impl Caller for () {
    fn principal(&self) -> Principal {
        Principal::new("local")
    }
}

impl<T: Caller> Caller for Arc<T> {
    fn principal(&self) -> Principal {
        T::principal(self)
    }
}

/// A context that can supply a tool's `#[context]` parameter of type `&T`.
///
/// ```
/// use contract_runtime::Provides;
///
/// struct Shop;
/// struct Session { shop: Shop }
///
/// impl Provides<Shop> for Session {
///     fn provide(&self) -> &Shop {
///         &self.shop
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "the toolbox's context `{Self}` does not provide `{T}`",
    label = "this tool takes `#[context] &{T}`",
    note = "use `Toolbox::<{T}>`, or implement `Provides<{T}>` for `{Self}`"
)]
pub trait Provides<T: ?Sized> {
    /// The value for the parameter.
    fn provide(&self) -> &T;
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> Provides<T> for T {
    fn provide(&self) -> &T {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> Provides<T> for Arc<T> {
    fn provide(&self) -> &T {
        self
    }
}
