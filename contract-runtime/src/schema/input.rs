use std::borrow::Cow;

use schemars::{JsonSchema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{
    checker::{canonical_form, within_size},
    decode::decode,
    error::{Obstacle, SchemaError},
    graphs::{Arguments, Graphs},
    lenient::Coercion,
    limits::Limits,
    problems::{Problem, Problems},
    secret::{Echoes, MASK, Secrets},
    settle::{Settled, admitted, too_long_in_full},
    strict::{Compare, StrictSchema},
    text::canonical::Numbers,
};

/// A strict schema for what a model sends, with the parser that accepts exactly that.
///
/// ```
/// use contract_runtime::{Limits, schema::InputSchema};
///
/// #[derive(serde::Deserialize, schemars::JsonSchema)]
/// struct Refund {
///     order_id: String,
///     cents: u32,
/// }
///
/// let (schema, limits) = (InputSchema::of::<Refund>()?, Limits::default());
/// let text = r#"{"order_id": "order-1", "cents": 2.5e2}"#;
/// assert_eq!(schema.parse::<Refund>(text, &limits)?.cents, 250);
/// assert_eq!(schema.canonical(text, &limits)?, r#"{"cents":250,"order_id":"order-1"}"#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct InputSchema {
    strict: StrictSchema,
    graphs: Graphs,
    secrets: Secrets,
}

impl InputSchema {
    /// The strict schema of a Rust type.
    ///
    #[doc = include_str!("rust_types.md")]
    ///
    /// # Errors
    /// When strict mode cannot express the type.
    pub fn of<T: JsonSchema + DeserializeOwned>() -> Result<Self, SchemaError> {
        Self::of_tool::<T>(None, false)
    }

    /// The same, with what strict mode cannot express translated as by [`Self::adapted_from_json`].
    ///
    /// # Errors
    /// When serde could lose or misread a value of the type, or it has a rule that cannot be checked.
    pub fn adapted<T: JsonSchema + DeserializeOwned>() -> Result<Self, SchemaError> {
        Self::of_tool::<T>(None, true)
    }

    /// `compare` is given for a write, whose defaults are tested with it.
    pub(crate) fn of_tool<T: JsonSchema + DeserializeOwned>(
        compare: Option<Compare<T>>,
        adapts: bool,
    ) -> Result<Self, SchemaError> {
        let schema = Self::build(&|adapts| StrictSchema::of::<T>(compare, adapts), adapts)?;
        Ok(Self { secrets: Secrets::of_type(SchemaGenerator::into_root_schema_for::<T>), ..schema })
    }

    /// The strict form of a JSON Schema that is known only at run time, in draft 2020-12 or draft 7.
    ///
    /// | In the schema | Becomes |
    /// |---|---|
    /// | A property that is not required | Required and nullable. `null` means its `default`, or else that it is left out. If it was nullable and has no other default, `null` stays `null`. That can erase a field, so `build()` warns if it has no default at all. |
    /// | An object with `properties` | Closed. |
    /// | `additionalProperties` other than `false`, `patternProperties`, a nested object without `properties` | Refused: an open object. |
    /// | `$ref` within the document, `allOf`, a list of types, `const` | Inlined and merged. |
    /// | `oneOf` | `anyOf`, if no value can fit two branches. Otherwise refused. |
    /// | `prefixItems`, or a list under `items` | A list, if all positions are alike. Otherwise refused. |
    /// | An `integer` without bounds | Bounded by `i64::MIN` and `u64::MAX`, which a `Value` holds exactly. |
    /// | A schema without `type`, `enum` or `properties` | Refused: any value. |
    /// | `title`, `x-…` and other annotations | Dropped. |
    /// | `not`, `if`, `contains`, `minProperties`, `dependentRequired`, an unknown keyword or format | Refused. Check it in `validate`. |
    /// | A constraint for another type, such as `minimum` on a string | Refused. |
    ///
    /// # Errors
    /// When strict mode cannot express the schema, or it has a keyword that is not enforced.
    pub fn from_json(schema: Value) -> Result<Self, SchemaError> {
        Self::of_dynamic_tool(schema, false)
    }

    /// The same for any schema: what strict mode cannot express is translated for the model, and back again.
    ///
    /// | The schema has | The model writes |
    /// |---|---|
    /// | A map | `[{"key": .., "value": ..}]`, which at the root stands under `entries` |
    /// | Any value, an open object, a mixed tuple | A string that holds JSON |
    /// | An optional property | The value, or `null` to leave it out. Its default is stated, and filled in only if it is the one string allowed |
    /// | One that is also nullable, unless its default is null | The same, or `{"clear": true}` to send null |
    ///
    /// A recursive type takes its value or a string that holds it, and a provider without recursion is offered only the
    /// string. The keywords of drafts 3 to 7 and of `OpenAPI` keep their meaning, also where children inherit from a
    /// parent with a `discriminator`. Unknown keywords go to the description.
    ///
    /// [`parse`](Self::parse) and [`canonical`](Self::canonical) take what the model writes, and give what is valid
    /// under `schema`, apart from the rules that [`unchecked`](Self::unchecked) lists.
    ///
    /// ```
    /// use contract_runtime::{Limits, schema::InputSchema};
    /// use serde_json::json;
    ///
    /// let schema = InputSchema::adapted_from_json(json!({"properties": {
    ///     "metadata": {"type": "object"},
    ///     "name": {"type": "string"},
    ///     "phone": {"type": "string", "nullable": true},
    /// }}))?;
    /// let sent = r#"{"metadata": "{\"vip\": true}", "name": null, "phone": {"clear": true}}"#;
    /// assert_eq!(schema.canonical(sent, &Limits::default())?, r#"{"metadata":{"vip":true},"phone":null}"#);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// When no object fits the schema, or it is over a limit.
    pub fn adapted_from_json(schema: Value) -> Result<Self, SchemaError> {
        Self::of_dynamic_tool(schema, true)
    }

    pub(crate) fn of_dynamic_tool(mut schema: Value, adapts: bool) -> Result<Self, SchemaError> {
        let secrets = Secrets::take_from(&mut schema);
        Ok(Self { secrets, ..Self::build(&|adapts| StrictSchema::from_json(&schema, adapts), adapts)? })
    }

    /// A refusal names `adapt` if trying it shows that it helps. A schema over a limit is not read again.
    fn build(
        strict: &dyn Fn(bool) -> Result<StrictSchema, SchemaError>,
        adapts: bool,
    ) -> Result<Self, SchemaError> {
        let attempt = |adapts| -> Result<Self, SchemaError> {
            let strict = strict(adapts)?;
            Ok(Self { graphs: Graphs::of(&strict)?, strict, secrets: Secrets::default() })
        };
        let error = match attempt(adapts) {
            Err(error) if !adapts && error.obstacle() != Obstacle::Size => error,
            built => return built,
        };
        let Ok(adapted) = attempt(true) else { return Err(error) };
        let caveat = if adapted.unchecked().is_empty() { "" } else { ", which leaves some rules unchecked" };
        Err(SchemaError::new(
            error.path(),
            format!("{}; or let `adapt` translate it{caveat}", error.reason()),
        ))
    }

    /// Readies the schema for its toolbox, and warns of what it cannot keep from happening.
    pub(crate) fn join_toolbox(&mut self, tool: &str, is_lenient: bool) {
        let erased = self.strict.erased_by_null();
        if !erased.is_empty() {
            tracing::warn!(
                tool,
                properties = erased.join(", "),
                "the model must send null for these optional properties, which may erase them; add `adapt`"
            );
        }
        if let Some(first) = self.unchecked().first() {
            tracing::warn!(
                tool,
                rules = self.unchecked().len(),
                %first,
                "some rules of this schema are not checked; see `unchecked()`, and check them in `validate`"
            );
        }
        if is_lenient {
            self.graphs.allow_missing();
        }
    }

    /// The rules of an adapted schema that cannot be enforced, such as a pattern with look-around.
    ///
    /// The model is told them in the description, and `build()` logs a warning. Check those that matter in `validate`.
    /// Only a run-time schema has any: a Rust type with such a rule is refused.
    ///
    /// Also listed are an unknown string format, a `$ref` to another document, a `$dynamicRef` with several possible
    /// targets, draft 3's `extends` and `disallow`, and a malformed keyword. So is each `not`, `if`, `maxContains` or
    /// `unevaluated…` that rests on such a rule, and each `oneOf`, which is then checked as `anyOf`.
    #[must_use]
    pub fn unchecked(&self) -> &[Problem] {
        self.strict.unchecked()
    }

    /// The whole strict schema, before any provider's rules are applied.
    #[must_use]
    pub fn as_json(&self) -> &Value {
        self.strict.plain()
    }

    pub(crate) fn strict(&self) -> &StrictSchema {
        &self.strict
    }

    #[inline]
    pub(crate) fn has_secrets(&self) -> bool {
        !self.secrets.is_empty()
    }

    pub(crate) fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    /// What a model sent, fit to be logged. In text that breaks the schema, a secret could be anywhere.
    pub(crate) fn masked<'t>(&self, sent: &'t str, limits: &Limits) -> Cow<'t, str> {
        if self.secrets.is_empty() {
            return sent.into();
        }
        self.canonical(sent, limits).map_or(MASK.into(), |stored| self.secrets.mask(&stored).into())
    }

    /// The values of the secrets in a call.
    pub(crate) fn echoes(&self, arguments: Arguments<'_>, limits: &Limits) -> Echoes {
        match arguments {
            Arguments::Stored(text) => self.secrets.echoes(text),
            Arguments::Sent(text) => {
                self.secrets.echoes(self.canonical(text, limits).as_deref().unwrap_or(text))
            }
        }
    }

    /// Refuses a default that the canonical form cannot fill in, since an approver could not be shown it.
    pub(crate) fn require_known_defaults(&self) -> Result<(), SchemaError> {
        self.strict.require_known_defaults()?;
        self.graphs.unfit_default.clone().map_or(Ok(()), Err)
    }

    /// Checks `text` against the schema and deserializes it. No code of `T` runs before all of it has passed.
    ///
    /// Blank text means `{}`. `T` is the type that the schema was made from, or `serde_json::Value`.
    ///
    /// The check follows JSON Schema, not serde. So it refuses an array for a struct and `{"shipped": null}` for a string
    /// enum. A number keeps its value when another crate turns on `serde_json`'s `arbitrary_precision`.
    ///
    /// Inside an internally tagged, untagged or flattened type, serde reads from a buffer of its own. The path of a
    /// `deserialize_with` or `try_from` refusal then ends at that type. A problem with the schema always has its full path.
    ///
    /// For a given schema, the time is in proportion to the text. Sets, and keys that the schema does not name, add a sort.
    ///
    /// # Errors
    /// When the text is malformed, over a limit or outside the schema, or `T` refuses it.
    pub fn parse<T: DeserializeOwned>(&self, text: &str, limits: &Limits) -> Result<T, Problems> {
        self.read(Arguments::Sent(text), limits)
    }

    /// [`Self::parse`] for either form of a call's arguments.
    #[inline]
    pub(crate) fn read<T: DeserializeOwned>(
        &self,
        arguments: Arguments<'_>,
        limits: &Limits,
    ) -> Result<T, Problems> {
        let (Arguments::Sent(text) | Arguments::Stored(text)) = arguments;
        let unquote = |problems| self.secrets.unquote(problems);
        let mut settled = Settled::written(admitted(text, limits)?);
        self.graphs.prepare(&mut settled, arguments, limits).map_err(unquote)?;
        decode(&settled.text, &settled.notes)
            .map_err(|refusal| self.secrets.withhold(refusal.into_problems(&settled.text)))
    }

    /// Checks `text` and gives the one spelling that is hashed, previewed and run, with defaults filled in.
    ///
    /// That is the form of RFC 8785, except that a value whose type is `integer` keeps every digit, and an `f32`
    /// is rounded as the function receives it. An adapted value or a `Patch` is in the form that the function gets,
    /// which [`parse`](Self::parse) does not take.
    ///
    /// # Errors
    /// When the text or its canonical form is malformed, over a limit or outside the schema.
    pub fn canonical(&self, text: &str, limits: &Limits) -> Result<String, Problems> {
        let settled = self.graphs.written_out(admitted(text, limits)?, limits);
        let settled = settled.map_err(|problems| self.secrets.unquote(problems))?;
        let canonical = canonical_form(&settled.text, Numbers::Settled)?;
        within_size(&canonical, limits).map_err(|_| too_long_in_full(limits))?;
        Ok(canonical)
    }

    /// [`Self::canonical`] for text in the form that the function gets, if that is not the model's form too.
    pub(crate) fn canonical_as_received(
        &self,
        text: &str,
        limits: &Limits,
    ) -> Option<Result<String, Problems>> {
        let received = self.graphs.received.as_ref()?;
        Some(admitted(text, limits).and_then(|text| {
            let mut settled = Settled::written(text);
            settled.settle(received, limits, false)?;
            let canonical = canonical_form(&settled.text, Numbers::Settled)?;
            within_size(&canonical, limits).map_err(|_| too_long_in_full(limits))?;
            Ok(canonical)
        }))
    }

    /// Lenient mode: the text in strict form and the repairs made, or `None` if there is nothing to repair.
    ///
    /// The result is not yet checked: faults that have no one clear repair are still in it. The first 1,000 repairs
    /// are listed. Where the schema allows a string, a string stays one. An object inside a string is not unpacked, a
    /// key is never renamed or dropped, and a value that fits two branches of a union equally is not repaired.
    #[must_use]
    pub fn coerce(&self, text: &str, limits: &Limits) -> Option<(String, Vec<Coercion>)> {
        self.graphs.coerce(admitted(text, limits).ok()?, limits)
    }
}
