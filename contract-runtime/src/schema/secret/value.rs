use std::{borrow::Cow, fmt};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{echoes::MASK, marker};

/// A parameter or field whose value the library never prints. It has the schema of `T`, and no `Display`.
///
/// ```
/// use contract_runtime::{Approvals, Approved, Call, Secret, Toolbox, tool};
///
/// /// Set a user's password.
/// #[tool(write, target = user)]
/// async fn set_password(_: &Approved, user: String, password: Secret<String>) -> bool {
///     !password.expose().is_empty()
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let toolbox = Toolbox::builder().approvals(Approvals::in_memory().0).tool::<set_password>().build()?;
/// let call = Call::new("call_1", "set_password", r#"{"user": "ada", "password": "hunter2"}"#);
/// let held = toolbox.dispatch(&(), &call).await;
///
/// let password = &held.proposal().unwrap().preview().fields()[0];
/// assert_eq!((password.value(), password.reveal()), (r#""[secret]""#, r#""hunter2""#));
/// # Ok(()) }
/// ```
///
/// It is masked in previews, errors about arguments, traces, notices, grants, evaluation reports, and the JSON and
/// `Debug` of proposals, outcomes and call records. `null` is never masked. Where two variants of an enum have a field
/// of one name, and one of them is secret, both are masked.
///
/// What your own code says after [`expose`](Self::expose) is searched too: the texts and errors of the tool's hooks,
/// the errors of its guards and its body, and its result wherever that is printed. Only a string or number of four
/// bytes or more is found there, and only if it is repeated exactly. A panic's message and a quota's name are not
/// searched.
///
/// The ledger and the conversation hold it as it is, and so do a [`Call`](crate::Call), a model's reply, a run that
/// has those, a saved evaluation failure, and what `Outcome::model_text`, `Outcome::json`, `Proposal::arguments` and
/// `Proposal::target` return. It also serializes as it is, so that you can pass it on.
///
/// An agent whose toolbox has a secret traces no conversation and no reply.
///
/// In a run-time schema, `"x-secret": true` marks a secret, and the model never sees that keyword.
/// `#[schemars(with = ..)]` replaces a field's type, so name a `Secret` there too.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Secret<T>(T);

impl<T> Secret<T> {
    /// Makes `value` a secret.
    pub const fn new(value: T) -> Self {
        Self(value)
    }

    /// The value as it is.
    pub const fn expose(&self) -> &T {
        &self.0
    }

    /// Takes the value out, as it is.
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl<T> From<T> for Secret<T> {
    fn from(value: T) -> Self {
        Self(value)
    }
}

impl<T> fmt::Debug for Secret<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}

impl<T: Serialize> Serialize for Secret<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Secret<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(Self)
    }
}

impl<T: JsonSchema> JsonSchema for Secret<T> {
    fn inline_schema() -> bool {
        T::inline_schema()
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        // A marked definition must not be shared with a `T` that is no secret.
        if marker::is_marking() {
            format!("contract_runtime::Secret<{}>", T::schema_id()).into()
        } else {
            T::schema_id()
        }
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = T::json_schema(generator);
        if marker::is_marking() {
            marker::mark(&mut schema);
        }
        schema
    }

    // schemars asks this to learn whether a field may be left out. Its own wrappers, such as `Box`, pass it on too.
    fn _schemars_private_is_option() -> bool {
        T::_schemars_private_is_option()
    }
}
