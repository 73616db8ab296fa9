//! A field of an update that can be kept, cleared or set.

use std::{borrow::Cow, cell::Cell, fmt, marker::PhantomData};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::keywords::PATCH;

pub(super) const MISPLACED_PATCH: &str = "a `Patch` must be a field's own type, since `Keep` leaves the field out; use an `Option` or a `Patch` alone";

/// What an update does to one field: nothing, clear it, or set it.
///
/// An `Option` has two cases, so an update that takes one cannot tell "leave it" from "erase it". This has three.
///
/// | | The model writes | Stored, previewed, and with serde |
/// |---|---|---|
/// | `Keep` | `null` | Left out |
/// | `Clear` | `{"clear": true}` | `null` |
/// | `Set(value)` | The value | The value |
///
/// It is the type of a parameter or a field, and needs no `#[serde(default)]`. `build()` refuses it anywhere else,
/// and refuses a `T` that itself takes `null` or `{"clear": true}`.
///
/// ```
/// use contract_runtime::{Limits, Patch, schema::InputSchema};
///
/// #[derive(serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
/// struct Update {
///     #[serde(skip_serializing_if = "Patch::is_keep")]
///     name: Patch<String>,
///     #[serde(skip_serializing_if = "Patch::is_keep")]
///     phone: Patch<String>,
/// }
///
/// let sent = r#"{"name": null, "phone": {"clear": true}}"#;
/// let update: Update = InputSchema::of::<Update>()?.parse(sent, &Limits::default())?;
/// assert_eq!((&update.name, &update.phone), (&Patch::Keep, &Patch::Clear));
/// assert_eq!(serde_json::to_string(&update)?, r#"{"phone":null}"#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Patch<T> {
    /// Leave the field as it is.
    #[default]
    Keep,
    /// Remove the field's value.
    Clear,
    /// Give the field this value.
    Set(T),
}

impl<T> Patch<T> {
    /// Whether it changes nothing. Name this in `skip_serializing_if`, since `Keep` fails to serialize.
    #[must_use]
    pub const fn is_keep(&self) -> bool {
        matches!(self, Self::Keep)
    }

    /// Makes the change.
    pub fn apply_to(self, field: &mut Option<T>) {
        match self {
            Self::Keep => {}
            Self::Clear => *field = None,
            Self::Set(value) => *field = Some(value),
        }
    }
}

impl<T: Serialize> Serialize for Patch<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Keep => Err(ser::Error::custom(
                "`Patch::Keep` has no value, and null would clear the field; add \
                 `#[serde(skip_serializing_if = \"Patch::is_keep\")]`",
            )),
            Self::Clear => serializer.serialize_none(),
            Self::Set(value) => serializer.serialize_some(value),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Patch<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Asked for an option, serde gives a missing field as null. Asked for a newtype, it fails without a visit.
        let is_present = Cell::new(false);
        match deserializer.deserialize_newtype_struct("Patch", Present(&is_present, PhantomData)) {
            Err(error) if !is_present.get() && is_missing_field(&error) => Ok(Self::Keep),
            read => read,
        }
    }
}

/// Each format words its own errors, so the wording is asked for.
fn is_missing_field<E: de::Error>(error: &E) -> bool {
    let wording = E::missing_field("\0").to_string();
    wording.split_once('\0').is_some_and(|(start, _)| error.to_string().starts_with(start))
}

struct Present<'a, T>(&'a Cell<bool>, PhantomData<T>);

impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Present<'_, T> {
    type Value = Patch<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value or null")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<Patch<T>, D::Error> {
        self.0.set(true);
        Ok(Option::deserialize(deserializer)?.map_or(Patch::Clear, Patch::Set))
    }
}

impl<T: JsonSchema> JsonSchema for Patch<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("Patch_of_{}", T::schema_name()).into()
    }

    fn schema_id() -> Cow<'static, str> {
        format!("contract_runtime::Patch<{}>", T::schema_id()).into()
    }

    /// That of an `Option`, so that schemars puts a field's constraints on it.
    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = Option::<T>::json_schema(generator);
        if generator.contract().is_deserialize() {
            let has_gained_null = schema != generator.subschema_for::<T>();
            schema.insert(PATCH.into(), has_gained_null.into());
        }
        schema
    }
}
