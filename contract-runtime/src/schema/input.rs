use std::{borrow::Cow, ops::Range};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{
    Coercion, Limits, Problems, SchemaError,
    checker::{canonical_form, check, within_size},
    compile::{Purpose, compile},
    decode::decode,
    explain::Author,
    lenient,
    node::{FieldDefault, Float, Graph, NumberRules, SureNumbers},
    strict::{Compare, StrictSchema},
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
    /// The graph for the canonical form, if the type has an `f32`. It also respells those, which a read can do without.
    rounding: Option<Box<Graph>>,
    /// Whether a Rust type stands behind the schema, which supplies its own defaults.
    is_typed: bool,
    /// What is wrong with the first default that breaks its own schema.
    unfit_default: Option<SchemaError>,
}

/// A call's arguments as text. The two forms differ where a schema is adapted.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Arguments<'t> {
    /// As the model wrote them.
    Sent(&'t str),
    /// As [`InputSchema::canonical`] gave them, which is how the function gets them.
    Stored(&'t str),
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
        Self::of_tool::<T>(None, false)
    }

    /// `compare` is given for a write, whose defaults are tested with it.
    pub(crate) fn of_tool<T: JsonSchema + DeserializeOwned>(
        compare: Option<Compare<T>>,
        _adapts: bool,
    ) -> Result<Self, SchemaError> {
        StrictSchema::of::<T>(compare).and_then(|strict| Self::compile(strict, true))
    }

    /// The strict form of a JSON Schema that is known only at run time.
    ///
    /// # Errors
    /// When strict mode cannot express the schema, or it has a keyword that is not enforced.
    pub fn from_json(schema: Value) -> Result<Self, SchemaError> {
        StrictSchema::from_json(schema).and_then(|strict| Self::compile(strict, false))
    }

    /// The same, with what strict mode cannot express translated for the model.
    ///
    /// # Errors
    /// When the schema is malformed, or describes no object.
    pub fn adapted_from_json(schema: Value) -> Result<Self, SchemaError> {
        Self::from_json(schema)
    }

    pub(crate) fn of_dynamic_tool(schema: Value, adapts: bool) -> Result<Self, SchemaError> {
        if adapts { Self::adapted_from_json(schema) } else { Self::from_json(schema) }
    }

    fn compile(strict: StrictSchema, is_typed: bool) -> Result<Self, SchemaError> {
        let mut graph = compile(strict.annotated(), Purpose::Arguments)?;
        let unfit_default = settle_defaults(&mut graph);
        let mut rounding = None;
        if is_typed && graph.nodes.iter().any(|node| is_single(&node.number)) {
            let graph = rounding.insert(Box::new(compile(strict.annotated(), Purpose::Arguments)?));
            graph.nodes.iter_mut().map(|node| &mut node.number).for_each(respell_single);
            settle_defaults(graph);
        }
        Ok(Self { strict, graph, rounding, is_typed, unfit_default })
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
        let mut settled = Settled::written(admitted(text, limits)?);
        settled.settle(&self.graph, limits, !self.is_typed)?;
        decode(&settled.text, &settled.notes).map_err(|refusal| refusal.into_problems(&settled.text))
    }

    /// [`Self::parse`] for either form of a call's arguments.
    #[inline]
    pub(crate) fn read<T: DeserializeOwned>(
        &self,
        arguments: Arguments<'_>,
        limits: &Limits,
    ) -> Result<T, Problems> {
        let (Arguments::Sent(text) | Arguments::Stored(text)) = arguments;
        self.parse(text, limits)
    }

    /// Checks `text` and gives the one spelling that is hashed, previewed and run, with defaults filled in.
    ///
    /// That is the form of RFC 8785, except that a value whose type is `integer` keeps every digit, and an `f32`
    /// is rounded as the function receives it.
    ///
    /// # Errors
    /// When the text or its canonical form is malformed, over a limit or outside the schema.
    pub fn canonical(&self, text: &str, limits: &Limits) -> Result<String, Problems> {
        let graph = self.rounding.as_deref().unwrap_or(&self.graph);
        let mut settled = Settled::written(admitted(text, limits)?);
        settled.settle(graph, limits, true)?;
        let canonical = canonical_form(&settled.text, Numbers::Settled)?;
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
}

impl<'t> Settled<'t> {
    /// Not checked yet. It is settled in place, since moving it is a large part of a small call.
    #[inline]
    fn written(text: &'t str) -> Self {
        Self { text: text.into(), notes: Vec::new() }
    }

    fn settle(&mut self, graph: &Graph, limits: &Limits, fill_defaults: bool) -> Result<(), Problems> {
        let notes = check(graph, &self.text, limits.depth(), Author::Reader)?;
        if edits(graph, &notes, fill_defaults).next().is_some() {
            *self = Self::edit(graph, &self.text, &notes, limits, fill_defaults)?;
        } else if !notes.is_empty() {
            self.notes = notes;
        }
        Ok(())
    }

    /// What the function receives differs from what was written, so that has to pass as well.
    fn edit(
        graph: &Graph,
        text: &str,
        notes: &[Note],
        limits: &Limits,
        fill_defaults: bool,
    ) -> Result<Self, Problems> {
        let text = splice(text, edits(graph, notes, fill_defaults), limits.input_bytes())
            .ok_or_else(|| too_long_in_full(limits))?;
        let notes = check(graph, &text, limits.depth(), Author::Reader)
            .map_err(|problems| problems.remarking(" (with floats rounded and defaults filled in)"))?;
        if edits(graph, &notes, fill_defaults).next().is_some() {
            return Err(Problems::one(
                "",
                "rounding a number changes which form the value has; send fewer digits",
            ));
        }
        Ok(Self { text: text.into(), notes })
    }
}

#[inline]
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

fn is_single(number: &NumberRules) -> bool {
    number.exact.as_ref().is_some_and(|rules| rules.float == Some(Float::Single))
}

fn respell_single(number: &mut NumberRules) {
    if is_single(number) {
        // No spelling passes without a look.
        number.sure = SureNumbers::default();
        number.exact.iter_mut().for_each(|rules| rules.is_respelt_as_single = true);
    }
}

/// Gives what is wrong with the first default that breaks its own schema.
fn settle_defaults(graph: &mut Graph) -> Option<SchemaError> {
    let values: Vec<_> = graph.defaults.iter().map(|default| as_argument(graph, default)).collect();
    let mut unfit = None;
    for (default, value) in graph.defaults.iter_mut().zip(values) {
        if let (Some(stated), None) = (&default.value, &value) {
            let reason = format!(
                "its default, {stated}, is outside its own schema, so a write could not run with it; change one \
                 of them"
            );
            unfit.get_or_insert(SchemaError::new(&default.path, reason));
        }
        default.value = value;
    }
    unfit
}

/// A stated default with its numbers settled. One that breaks its own schema is never filled in.
fn as_argument(graph: &Graph, default: &FieldDefault) -> Option<String> {
    let stated = default.value.as_deref()?;
    let notes = walk::check(graph, default.node, stated, Limits::MAX_DEPTH)?;
    splice(stated, edits(graph, &notes, false), usize::MAX)
}
