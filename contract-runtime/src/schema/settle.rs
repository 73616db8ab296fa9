//! Checks arguments, and writes their numbers and defaults as the function will receive them.

use std::{borrow::Cow, ops::Range};

use super::{
    checker::{check, within_size},
    error::SchemaError,
    explain::Author,
    limits::Limits,
    node::{FieldDefault, Float, Graph, NumberRules, SureNumbers},
    problems::Problems,
    text::{scan::is_blank, splice},
    walk::{self, Note},
};

/// Arguments that have passed, in which every number is written as the function will receive it.
pub(super) struct Settled<'t> {
    pub(super) text: Cow<'t, str>,
    /// The `null`s in it that stand for defaults, and the values that are adapted.
    pub(super) notes: Vec<Note>,
}

impl<'t> Settled<'t> {
    /// Not checked yet. It is settled in place, since moving it is a large part of a small call.
    #[inline]
    pub(super) fn written(text: &'t str) -> Self {
        Self { text: text.into(), notes: Vec::new() }
    }

    pub(super) fn settle(
        &mut self,
        graph: &Graph,
        limits: &Limits,
        fill_defaults: bool,
    ) -> Result<(), Problems> {
        let notes = check(graph, &self.text, limits.depth(), Author::Model)?;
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
        let notes = check(graph, &text, limits.depth(), Author::Model)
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
pub(super) fn admitted<'t>(text: &'t str, limits: &Limits) -> Result<&'t str, Problems> {
    within_size(text, limits)?;
    Ok(if is_blank(text) { "{}" } else { text })
}

pub(super) fn too_long_in_full(limits: &Limits) -> Problems {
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

pub(super) fn is_single(number: &NumberRules) -> bool {
    number.exact.as_ref().is_some_and(|rules| rules.float == Some(Float::Single))
}

pub(super) fn respell_single(number: &mut NumberRules) {
    if is_single(number) {
        // No spelling passes without a look.
        number.sure = SureNumbers::default();
        number.exact.iter_mut().for_each(|rules| rules.is_respelt_as_single = true);
    }
}

/// Gives what is wrong with the first default that breaks its own schema.
pub(super) fn settle_defaults(graph: &mut Graph) -> Option<SchemaError> {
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
