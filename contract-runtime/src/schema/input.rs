use std::{borrow::Cow, ops::Range};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{
    Coercion, Limits, Problems, SchemaError,
    checker::{canonical_form, check, within_size},
    compile::{Purpose, compile},
    decode::Decoder,
    explain::Author,
    lenient,
    node::{FieldDefault, Graph},
    strict::StrictSchema,
    text::{canonical::Numbers, scan::is_blank, splice},
    walk::{self, Note},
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
    graph: Graph,
    /// Whether a Rust type stands behind the schema, which supplies its own defaults.
    is_typed: bool,
    /// What is wrong with the first default that breaks its own schema.
    unfit_default: Option<SchemaError>,
}

/// Arguments that have passed, in which every number is written as the function will receive it.
struct Settled<'t> {
    text: Cow<'t, str>,
    /// The `null`s in it that stand for defaults.
    notes: Vec<Note>,
}

impl InputSchema {
    /// The strict schema of a Rust type.
    ///
    /// # Errors
    /// When strict mode cannot express the type.
    pub fn of<T: JsonSchema + DeserializeOwned>() -> Result<Self, SchemaError> {
        StrictSchema::of::<T>().and_then(Self::compile)
    }

    /// The strict form of a JSON Schema that is known only at run time.
    ///
    /// # Errors
    /// When strict mode cannot express the schema, or it has a keyword that is not enforced.
    pub fn from_json(schema: Value) -> Result<Self, SchemaError> {
        Ok(Self { is_typed: false, ..StrictSchema::from_json(schema).and_then(Self::compile)? })
    }

    pub(crate) fn compile(strict: StrictSchema) -> Result<Self, SchemaError> {
        let mut graph = compile(strict.annotated(), Purpose::Arguments)?;
        let values: Vec<_> = graph.defaults.iter().map(|default| as_argument(&graph, default)).collect();
        let mut unfit_default = None;
        for (default, value) in graph.defaults.iter_mut().zip(values) {
            if let (Some(stated), None) = (&default.value, &value) {
                let reason = format!(
                    "its default, {stated}, is outside its own schema, so a write could not run with it; \
                     change one of them"
                );
                unfit_default.get_or_insert(SchemaError::new(&default.path, reason));
            }
            default.value = value;
        }
        Ok(Self { strict, graph, is_typed: true, unfit_default })
    }

    /// The whole strict schema, before any provider's rules are applied.
    #[must_use]
    pub fn as_json(&self) -> &Value {
        self.strict.plain()
    }

    pub(crate) fn strict(&self) -> &StrictSchema {
        &self.strict
    }

    /// Refuses a default that the canonical form cannot fill in, since an approver could not be shown it.
    pub(crate) fn require_known_defaults(&self) -> Result<(), SchemaError> {
        self.strict.require_known_defaults()?;
        self.unfit_default.clone().map_or(Ok(()), Err)
    }

    /// Checks `text` against the schema and deserializes it. No code of `T` runs before all of it has passed.
    ///
    /// Blank text means `{}`. `T` is the type that the schema was made from, or `serde_json::Value`.
    ///
    /// # Errors
    /// When the text is malformed, over a limit or outside the schema, or `T` refuses it.
    pub fn parse<T: DeserializeOwned>(&self, text: &str, limits: &Limits) -> Result<T, Problems> {
        let settled = self.settle(text, limits, !self.is_typed)?;
        let mut decoder = Decoder::new(&settled.text, &settled.notes);
        T::deserialize(&mut decoder).map_err(|refusal| refusal.into_problems(&settled.text))
    }

    /// Checks `text` and gives the one spelling that is hashed, previewed and run, with defaults filled in.
    ///
    /// That is the form of RFC 8785, except that a value whose type is `integer` keeps every digit.
    ///
    /// # Errors
    /// When the text or its canonical form is malformed, over a limit or outside the schema.
    pub fn canonical(&self, text: &str, limits: &Limits) -> Result<String, Problems> {
        let canonical = canonical_form(&self.settle(text, limits, true)?.text, Numbers::Settled)?;
        within_size(&canonical, limits).map_err(|_| too_long_in_full(limits))?;
        Ok(canonical)
    }

    /// Lenient mode: the text in strict form and the repairs made, or `None` if there is nothing to repair.
    ///
    /// The result is not yet checked: faults that have no one clear repair are still in it.
    #[must_use]
    pub fn coerce(&self, text: &str, limits: &Limits) -> Option<(String, Vec<Coercion>)> {
        lenient::coerce(&self.graph, admitted(text, limits).ok()?, limits)
    }

    fn settle<'t>(
        &self,
        text: &'t str,
        limits: &Limits,
        fill_defaults: bool,
    ) -> Result<Settled<'t>, Problems> {
        let text = admitted(text, limits)?;
        let notes = check(&self.graph, text, limits.depth(), Author::Reader)?;
        if edits(&self.graph, &notes, fill_defaults).next().is_none() {
            return Ok(Settled { text: text.into(), notes });
        }
        // What the function receives differs from what was written, so that has to pass as well.
        let text = splice(text, edits(&self.graph, &notes, fill_defaults), limits.input_bytes())
            .ok_or_else(|| too_long_in_full(limits))?;
        let notes = check(&self.graph, &text, limits.depth(), Author::Reader)
            .map_err(|problems| problems.remarking(" (with floats rounded and defaults filled in)"))?;
        if edits(&self.graph, &notes, fill_defaults).next().is_some() {
            return Err(Problems::one(
                "",
                "rounding a number changes which form the value has; send fewer digits",
            ));
        }
        Ok(Settled { text: text.into(), notes })
    }
}

fn admitted<'t>(text: &'t str, limits: &Limits) -> Result<&'t str, Problems> {
    within_size(text, limits)?;
    Ok(if is_blank(text) { "{}" } else { text })
}

fn too_long_in_full(limits: &Limits) -> Problems {
    let limit = limits.input_bytes();
    Problems::one(
        "",
        format!("with numbers and defaults written out, the text is over the limit of {limit} bytes"),
    )
}

fn edits<'a>(
    graph: &'a Graph,
    notes: &'a [Note],
    fill_defaults: bool,
) -> impl Iterator<Item = (Range<usize>, &'a str)> {
    notes.iter().filter_map(move |note| match note {
        Note::Respell { at, end, spelling } => Some((*at..*end, &**spelling)),
        Note::Default { null, default, .. } if fill_defaults => {
            Some((*null..null + "null".len(), graph.defaults.get(*default)?.value.as_deref()?))
        }
        _ => None,
    })
}

/// A stated default with its numbers settled. One that breaks its own schema is never filled in.
fn as_argument(graph: &Graph, default: &FieldDefault) -> Option<String> {
    let stated = default.value.as_deref()?;
    let notes = walk::check(graph, default.node, stated, Limits::MAX_DEPTH)?;
    splice(stated, edits(graph, &notes, false), usize::MAX)
}
