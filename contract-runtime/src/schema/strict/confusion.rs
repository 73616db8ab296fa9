//! Refuses a union in which one branch can take a value that was meant for another.
//!
//! For an untagged enum serde tries each variant in turn, and more loosely than the schema: it ignores unknown keys
//! and constraints, fills in missing fields, and reads an array as a struct. A run-time `oneOf` has the same question
//! to answer, since it means the same as `anyOf` only if no value fits two branches.

use std::{cmp::Ordering, ptr};

use serde_json::Value;

use super::overlaps::Overlaps;
use crate::schema::{
    document::{
        node::{
            Bound, Choice, Document, List, Node, Numeric, Object, Origin, Property, Shape, Text,
            is_empty_range, is_same,
        },
        numbers::{self, Range},
    },
    error::SchemaError,
    keywords::Type,
};

/// How many comparisons one schema may take. Past it, the answer is the cautious one.
const BUDGET: usize = 4_000_000;

const MAX_DEPTH: usize = 200;

/// Formats that an attribute can put on a plain `String`, which serde reads without checking.
const ATTRIBUTE_FORMATS: [&str; 6] = ["email", "uri", "ip", "ipv4", "ipv6", "hostname"];

pub(super) fn refuse_ambiguous_unions(document: &Document) -> Result<(), SchemaError> {
    let mut reading = Reading { document, open: Vec::new(), budget: BUDGET };
    document.visit(&mut |trail, node| {
        let Shape::Union(choice, branches) = &node.shape else { return Ok(()) };
        let by_serde = match (document.origin, choice) {
            (Origin::Rust, Choice::Any) => true,
            (Origin::RunTime, Choice::One) => false,
            _ => return Ok(()),
        };
        let mut overlaps = Overlaps::default();
        for (j, later) in branches.iter().enumerate() {
            for i in if by_serde { (0..j).collect() } else { overlaps.add(j, later) } {
                let Some(earlier) = branches.get(i) else { continue };
                let is_confused = if by_serde {
                    reading.takes(earlier, later) == Takes::Invalid || covers(earlier, later)
                } else {
                    reading.takes(earlier, later).max(reading.takes(later, earlier)) != Takes::Nothing
                };
                if is_confused {
                    return trail.refuse(reading.reason(i + 1, j + 1));
                }
            }
        }
        Ok(())
    })
}

/// What a reader may take of the values that are sent for another branch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Takes {
    Nothing,
    /// Only values that its own strict schema allows too.
    Valid,
    Invalid,
}

impl Takes {
    fn valid_if(valid: bool) -> Self {
        if valid { Self::Valid } else { Self::Invalid }
    }

    /// For a value with two pieces, both of which must be taken.
    fn and(self, other: Self) -> Self {
        if self.min(other) == Self::Nothing { Self::Nothing } else { self.max(other) }
    }
}

struct Reading<'d> {
    document: &'d Document,
    /// The pairs being compared, outermost first.
    open: Vec<(&'d Node, &'d Node)>,
    budget: usize,
}

impl<'d> Reading<'d> {
    fn by_serde(&self) -> bool {
        self.document.origin == Origin::Rust
    }

    fn reason(&self, earlier: usize, later: usize) -> String {
        if self.budget == 0 {
            format!(
                "telling its branches apart takes over {BUDGET} comparisons, which is the limit; give each a \
                 required tag, or use fewer"
            )
        } else if self.by_serde() {
            format!(
                "serde would read a value of untagged variant {later} as variant {earlier}, which it tries first; \
                 give the enum a tag with `#[serde(tag = \"kind\")]`, or put the more specific variant first and \
                 add `#[serde(deny_unknown_fields)]`"
            )
        } else {
            format!(
                "one value may fit branches {earlier} and {later} of `oneOf`, which strict mode cannot forbid; use \
                 `anyOf`, or give each branch a required tag"
            )
        }
    }

    fn spend(&mut self, cost: usize) -> bool {
        self.budget = self.budget.saturating_sub(cost);
        self.budget > 0
    }

    fn takes(&mut self, reader: &'d Node, sent: &'d Node) -> Takes {
        if !self.spend(1) || self.open.len() == MAX_DEPTH {
            return Takes::Invalid;
        }
        // Values are finite, so one that is taken is taken without coming round again.
        if self.open.iter().any(|(r, s)| ptr::eq(*r, reader) && ptr::eq(*s, sent)) {
            return Takes::Nothing;
        }
        self.open.push((reader, sent));
        let takes = match (&reader.shape, &sent.shape) {
            // One type reads its own values rightly; its unions are checked where they stand.
            (Shape::Ref(r), Shape::Ref(s)) if r == s => Takes::Valid,
            (Shape::Ref(index), _) => self.takes(self.document.definition(*index), sent),
            (_, Shape::Ref(index)) => self.takes(reader, self.document.definition(*index)),
            (_, Shape::Union(_, all)) => {
                all.iter().fold(Takes::Nothing, |t, sent| t.max(self.takes(reader, sent)))
            }
            (Shape::Union(_, all), _) => {
                all.iter().fold(Takes::Nothing, |t, reader| t.max(self.takes(reader, sent)))
            }
            (Shape::Null, Shape::Null) => Takes::Valid,
            (Shape::Boolean(Some(r)), Shape::Boolean(Some(s))) if r != s && !self.by_serde() => {
                Takes::Nothing
            }
            (Shape::Boolean(r), Shape::Boolean(s)) => Takes::valid_if(r.is_none() || r == s),
            (Shape::Number(r), Shape::Number(s)) => self.number(r, s),
            (Shape::Text(r), Shape::Text(s)) => self.text(r, s),
            (Shape::List(r), Shape::List(s)) => self.list(r, s),
            (Shape::Object(r), Shape::Object(s)) => self.object(r, s),
            (Shape::Object(r), Shape::List(s)) if self.by_serde() => self.struct_from_list(r, s),
            (Shape::Text(r), Shape::Object(s)) if self.by_serde() => self.unit_variant_from_object(r, s),
            (Shape::Map(r), Shape::Map(s)) if r.key == s.key => {
                self.takes(&r.value, &s.value).max(Takes::Valid)
            }
            (Shape::Json(_) | Shape::Map(_), _) | (_, Shape::Json(_) | Shape::Map(_)) => {
                adapted(reader, sent)
            }
            _ => Takes::Nothing,
        };
        self.open.pop();
        takes
    }

    /// The answer for a reader with listed values, which serde holds it to.
    fn listed(&mut self, reader: Option<&Vec<Value>>, sent: Option<&Vec<Value>>) -> Option<Takes> {
        let reader = reader?;
        let shared = sent.is_none_or(|sent| {
            !self.spend(reader.len() * sent.len())
                || sent.iter().any(|s| reader.iter().any(|r| is_same(r, s)))
        });
        Some(if shared { Takes::Valid } else { Takes::Nothing })
    }

    fn number(&mut self, reader: &Numeric, sent: &Numeric) -> Takes {
        if let Some(takes) = self.listed(reader.values.as_ref(), sent.values.as_ref()) {
            return takes;
        }
        let (allowed, offered) = (numbers::range(reader), numbers::range(sent));
        // serde turns a number too large for an `f32` into infinity.
        let read = match (self.by_serde(), reader.integer) {
            (true, true) => numbers::type_range(reader),
            (true, false) => (None, None),
            (false, _) => allowed.clone(),
        };
        if is_empty_range(read.0.as_ref(), offered.1.as_ref())
            || is_empty_range(offered.0.as_ref(), read.1.as_ref())
        {
            return Takes::Nothing;
        }
        let holds = |bound: Option<&Bound>, read: Option<&Bound>, offered: Option<&Bound>, inward| {
            is_implied(bound, read, inward) || is_implied(bound, offered, inward)
        };
        Takes::valid_if(
            holds(allowed.0.as_ref(), read.0.as_ref(), offered.0.as_ref(), Ordering::Greater)
                && holds(allowed.1.as_ref(), read.1.as_ref(), offered.1.as_ref(), Ordering::Less)
                && (reader.multiple_of.is_none() || reader.multiple_of == sent.multiple_of),
        )
    }

    fn text(&mut self, reader: &Text, sent: &Text) -> Takes {
        if let Some(takes) = self.listed(reader.values.as_ref(), sent.values.as_ref()) {
            return takes;
        }
        if !self.by_serde() && !reader.length.overlaps(sent.length) {
            return Takes::Nothing;
        }
        let unchecked = reader.format.as_deref().is_some_and(|format| ATTRIBUTE_FORMATS.contains(&format));
        Takes::valid_if(
            reader.length.contains(sent.length)
                && (reader.pattern.is_none() || reader.pattern == sent.pattern)
                && (!unchecked || reader.format == sent.format),
        )
    }

    fn list(&mut self, reader: &'d List, sent: &'d List) -> Takes {
        let counted = reader.tuple || !self.by_serde();
        if counted && !reader.length.overlaps(sent.length) {
            return Takes::Nothing;
        }
        match self.takes(&reader.item, &sent.item) {
            // That leaves the empty list.
            Takes::Nothing if sent.length.min > 0 || (counted && reader.length.min > 0) => Takes::Nothing,
            Takes::Nothing => Takes::valid_if(reader.length.min == 0),
            items => items.and(Takes::valid_if(
                (counted || reader.length.contains(sent.length)) && (!reader.unique || sent.unique),
            )),
        }
    }

    fn object(&mut self, reader: &'d Object, sent: &'d Object) -> Takes {
        if !self.spend(reader.properties.len() * sent.properties.len() / 16) {
            return Takes::Invalid;
        }
        let mut takes = Takes::Valid;
        for field in &reader.properties {
            takes = takes.and(match sent.property(&field.name) {
                Some(given) if field.is_omissible && given.null_is_hidden(self.document) => {
                    self.field(field, &given.node).max(Takes::Valid)
                }
                Some(given) if field.facts.is_lenient && given.null_is_hidden(self.document) => {
                    Takes::Invalid
                }
                Some(given) => self.field(field, &given.node),
                None if field.is_omissible || field.facts.is_lenient => Takes::Invalid,
                None => Takes::Nothing,
            });
            if takes == Takes::Nothing {
                return takes;
            }
        }
        // The unit variant of a tagged enum takes any keys, even with `deny_unknown_fields`.
        let denies_unknown =
            reader.denies_unknown && !matches!(reader.properties.as_slice(), [only] if only.facts.is_tag);
        let unknown = sent.properties.iter().filter(|given| reader.property(&given.name).is_none());
        unknown.fold(takes, |takes, given| {
            let stops = denies_unknown && !given.null_is_hidden(self.document);
            takes.and(if stops { Takes::Nothing } else { Takes::Invalid })
        })
    }

    /// What one field takes, which can be more than its node says.
    fn field(&mut self, field: &'d Property, sent: &'d Node) -> Takes {
        let takes_null = field.facts.is_lenient && !self.document.is_nullable(&field.node);
        if (takes_null && self.document.is_nullable(sent)) || (field.facts.is_tag && self.may_be_index(sent))
        {
            return Takes::Invalid;
        }
        self.takes(&field.node, sent)
    }

    /// serde reads a number in a tag as the index of a variant.
    fn may_be_index(&self, sent: &Node) -> bool {
        match &sent.shape {
            Shape::Number(_) => true,
            Shape::Union(_, branches) => branches.iter().any(|branch| self.may_be_index(branch)),
            Shape::Ref(index) => self.may_be_index(self.document.definition(*index)),
            _ => false,
        }
    }

    fn struct_from_list(&mut self, reader: &'d Object, sent: &'d List) -> Takes {
        let needed =
            reader.properties.iter().rposition(|field| !field.is_omissible).map_or(0, |last| last + 1);
        let count = needed.max(usize::try_from(sent.length.min).unwrap_or(usize::MAX));
        let fits = count as u64 <= sent.length.most()
            && reader.properties.get(..count).is_some_and(|fields| {
                fields.iter().all(|field| self.field(field, &sent.item) != Takes::Nothing)
            });
        if fits { Takes::Invalid } else { Takes::Nothing }
    }

    /// serde reads `{"Name": null}` as the unit variant `Name`.
    fn unit_variant_from_object(&self, reader: &Text, sent: &Object) -> Takes {
        let always_sent = || sent.properties.iter().filter(|given| !given.null_is_hidden(self.document));
        let fits = always_sent().count() == 1
            && always_sent().all(|given| {
                self.document.is_nullable(&given.node)
                    && reader.values.iter().flatten().any(|name| *name == given.name)
            });
        if fits { Takes::Invalid } else { Takes::Nothing }
    }
}

/// The cautious answer where one side is a map or JSON text, which is told by type alone.
fn adapted(reader: &Node, sent: &Node) -> Takes {
    let kind = |node: &Node| match &node.shape {
        Shape::Json(json) => json.kind,
        Shape::Object(_) | Shape::Map(_) => Some(Type::Object),
        Shape::List(_) => Some(Type::Array),
        _ => Some(Type::String),
    };
    let is_struct = matches!(reader.shape, Shape::Object(_));
    match (&reader.shape, kind(reader), kind(sent)) {
        _ if reader == sent => Takes::Valid,
        (Shape::Null | Shape::Boolean(None), _, None) => Takes::Valid,
        (Shape::Text(text), _, None) => Takes::valid_if(**text == Text::default()),
        (Shape::Number(number), _, None) => {
            let bounds = (number.min.clone(), number.max.clone());
            let own =
                Numeric { integer: number.integer, format: number.format.clone(), ..Numeric::default() };
            let is_plain = **number == Numeric { min: bounds.0, max: bounds.1, ..own };
            let values = |(min, max): Range| (min.map(|min| min.value), max.map(|max| max.value));
            Takes::valid_if(is_plain && values(numbers::range(number)) == values(numbers::type_range(number)))
        }
        (_, Some(_), Some(Type::Array)) if is_struct => Takes::Invalid,
        (_, Some(reader), Some(sent)) if reader != sent => Takes::Nothing,
        _ => Takes::Invalid,
    }
}

/// Whether whatever satisfies `other` satisfies `bound`.
fn is_implied(bound: Option<&Bound>, other: Option<&Bound>, inward: Ordering) -> bool {
    bound.is_none_or(|bound| other.is_some_and(|other| !bound.is_tighter(other, inward)))
}

/// Whether `earlier` plainly takes every value of `later`, which could then never be chosen.
fn covers(earlier: &Node, later: &Node) -> bool {
    let contains = |outer: Range, inner: Range| {
        is_implied(outer.0.as_ref(), inner.0.as_ref(), Ordering::Greater)
            && is_implied(outer.1.as_ref(), inner.1.as_ref(), Ordering::Less)
    };
    match (&earlier.shape, &later.shape) {
        (earlier, later) if earlier == later => true,
        (Shape::Number(e), Shape::Number(l)) => {
            let plain = e.values.is_none() && e.multiple_of.is_none() && !e.nonzero;
            plain && (l.integer || !e.integer) && contains(numbers::range(e), numbers::range(l))
        }
        (Shape::Text(e), Shape::Text(_)) => **e == Text::default(),
        (Shape::Text(_), Shape::Union(_, all)) => all.iter().all(|later| covers(earlier, later)),
        (Shape::List(e), Shape::List(l)) => {
            !e.unique && e.length.contains(l.length) && covers(&e.item, &l.item)
        }
        (Shape::Object(e), Shape::Object(l)) => {
            e.properties.len() == l.properties.len()
                && (l.properties.iter())
                    .all(|l| e.property(&l.name).is_some_and(|e| covers(&e.node, &l.node)))
        }
        _ => false,
    }
}
