//! Refuses a write whose default, as the approver sees it, is not read as that default.
//!
//! A write runs from text in which each default is written out. serde does not promise to read a value as it wrote
//! it, so each default is decoded both ways, left out and written out, and the results are compared.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{
    prober::Prober,
    sample::{End, Siblings},
};
use crate::schema::{
    document::{
        facts::Recipient,
        node::{Property, Shape},
        speller::{NOT_GIVEN, Speller},
        walk::Trail,
    },
    error::SchemaError,
};

/// For each parameter, whether two values of it are the same, or `None` if its type cannot tell.
pub(crate) type Likeness = Vec<Option<bool>>;

/// Decodes two texts and compares them, unless one is refused.
pub(crate) type Comparison<'a> = &'a dyn Fn(&str, &str) -> Option<Likeness>;

pub(super) fn refuse_changed_defaults(
    prober: &Prober<'_>,
    comparison: Comparison<'_>,
) -> Result<(), SchemaError> {
    let check = Check { prober, comparison };
    prober.document.visit_properties(&mut |trail, property| {
        if property.null_leaves_out(prober.document) {
            check.stated(trail, property)
        } else {
            check.nullable(trail, property)
        }
    })
}

struct Check<'a, 'd> {
    prober: &'a Prober<'d>,
    comparison: Comparison<'a>,
}

impl Check<'_, '_> {
    fn stated(&self, trail: &Trail, property: &Property) -> Result<(), SchemaError> {
        let Some((value, meets_function)) = Speller::new(self.prober.document).into_decoded(property) else {
            return Ok(());
        };
        let json = value.to_string();
        let refusal = |end| self.prober.whole(trail, end)?.refusal.map(|refusal| refusal.message);
        if let Some(written) = refusal(End::Json(&json))
            && refusal(End::Absent).as_ref() != Some(&written)
        {
            return trail.refuse(format!(
                "a write runs with its default written out, {json}, which its parser refuses ({written}); change \
                 one of them"
            ));
        }
        match self.is_default(trail, &json) {
            Some(false) => trail.refuse(format!(
                "a write runs with its default written out, {json}, which is read as another value; serialize it \
                 as it is read, with `serialize_with` or `into` and no skipped fields, or make it an `Option` \
                 without a default"
            )),
            None if meets_function => trail.refuse(format!(
                "a write runs with its default written out, {json}, and it cannot be confirmed that \
                 `deserialize_with` reads that as the same value; derive `PartialEq` for the parameter's type, \
                 or make the field an `Option` without a default"
            )),
            _ => Ok(()),
        }
    }

    /// The approver sees `null`, so a default that the schema does not give must be what `null` is read as.
    fn nullable(&self, trail: &Trail, property: &Property) -> Result<(), SchemaError> {
        let (recipient, hides_null) = (property.facts.recipient, property.facts.hides_null);
        if !property.is_omissible
            || property.default.is_some()
            || !(hides_null || recipient == Recipient::Option)
        {
            return Ok(());
        }
        match self.is_default(trail, "null") {
            Some(false) => trail.refuse(NOT_GIVEN),
            None if recipient == Recipient::Function => trail.refuse(NOT_GIVEN),
            _ => Ok(()),
        }
    }

    /// Whether `json` gives the same arguments as leaving the property out, if that can be told.
    fn is_default(&self, trail: &Trail, json: &str) -> Option<bool> {
        let text = |end| self.prober.sampler.text(trail, end, Siblings::All);
        let absent = text(End::Absent)?;
        let compare =
            |other: &str| catch_unwind(AssertUnwindSafe(|| (self.comparison)(&absent, other))).ok()?;
        // A parameter that differs from itself, say by a time in a skipped field, tells nothing.
        let likeness: Likeness = (compare(&absent)?.into_iter().zip(compare(&text(End::Json(json))?)?))
            .map(|(with_itself, with_other)| with_other.filter(|_| with_itself == Some(true)))
            .collect();
        if likeness.contains(&Some(false)) {
            return Some(false);
        }
        match &self.prober.document.root().shape {
            Shape::Object(root) if root.properties.len() == likeness.len() => {
                *likeness.get(*trail.indices.first()?)?
            }
            // With `flatten` or `skip`, it is not known which parameter has the property.
            _ => likeness.iter().all(Option::is_some).then_some(true),
        }
    }
}
