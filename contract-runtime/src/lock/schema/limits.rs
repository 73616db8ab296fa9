//! Compares the constraints of two alternatives of one type, leaving their subschemas aside.

use std::{cmp::Ordering, collections::BTreeSet, fmt};

use serde_json::Value;

use super::alternative::{Alternative, is_opaque, is_same};
use crate::schema::{
    document::{node::Bound, numbers::format_range},
    keywords::{Type, one_or_many},
};

/// How the set of valid values moved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shift {
    Prose,
    Wider,
    Narrower,
    Both,
}

pub(super) fn shifts(old: &Alternative<'_>, new: &Alternative<'_>) -> Vec<(Shift, String)> {
    let mut shifts = Shifts { old, new, found: Vec::new() };
    shifts.values();
    match old.kind {
        Type::Number | Type::Integer => {
            shifts.flag(is_integer, "it", "be whole");
            shifts.bound(["minimum", "exclusiveMinimum"], Ordering::Greater);
            shifts.bound(["maximum", "exclusiveMaximum"], Ordering::Less);
            shifts.multiple();
        }
        Type::String => {
            shifts.count(["minLength", "maxLength"]);
            shifts.condition("pattern");
            shifts.condition("format");
        }
        Type::Array => {
            shifts.count(["minItems", "maxItems"]);
            shifts.flag(|list| list.each("uniqueItems").any(|unique| unique == true), "its items", "differ");
        }
        Type::Object => shifts.count(["minProperties", "maxProperties"]),
        Type::Null | Type::Boolean => {}
    }
    let opaque: BTreeSet<_> =
        old.keywords().chain(new.keywords()).filter(|keyword| is_opaque(keyword)).collect();
    for keyword in opaque {
        shifts.condition(keyword);
    }
    shifts.found
}

fn is_integer(number: &Alternative<'_>) -> bool {
    number.each("type").any(|names| !one_or_many(names).iter().any(|name| name == "number"))
}

struct Shifts<'a, 's> {
    old: &'a Alternative<'s>,
    new: &'a Alternative<'s>,
    found: Vec<(Shift, String)>,
}

impl Shifts<'_, '_> {
    fn note(
        &mut self,
        shift: Shift,
        keyword: &str,
        old: Option<impl fmt::Display>,
        new: Option<impl fmt::Display>,
    ) {
        let what = match (old, new) {
            (Some(old), Some(new)) => format!("`{keyword}` went from {old} to {new}"),
            (Some(old), None) => format!("`{keyword}` {old} was removed"),
            (None, Some(new)) => format!("`{keyword}` {new} was added"),
            (None, None) => return,
        };
        self.found.push((shift, what));
    }

    fn values(&mut self) {
        let spell = |values: &Vec<&Value>| values.iter().map(ToString::to_string).collect::<BTreeSet<_>>();
        let list =
            |values: Vec<&String>| values.into_iter().map(String::as_str).collect::<Vec<_>>().join(", ");
        match (self.old.values.as_ref().map(spell), self.new.values.as_ref().map(spell)) {
            (Some(old), Some(new)) => {
                for (these, those, shift, verb) in [
                    (&old, &new, Shift::Narrower, "no longer allows"),
                    (&new, &old, Shift::Wider, "now allows"),
                ] {
                    if !these.is_subset(those) {
                        self.found
                            .push((shift, format!("it {verb} {}", list(these.difference(those).collect()))));
                    }
                }
            }
            (Some(_), None) => {
                self.found.push((Shift::Wider, "it is no longer limited to listed values".into()));
            }
            (None, Some(new)) => {
                self.found
                    .push((Shift::Narrower, format!("it now allows only {}", list(new.iter().collect()))));
            }
            (None, None) => {}
        }
    }

    fn flag(&mut self, is_set: fn(&Alternative<'_>) -> bool, subject: &str, rule: &str) {
        match (is_set(self.old), is_set(self.new)) {
            (false, true) => self.found.push((Shift::Narrower, format!("{subject} must now {rule}"))),
            (true, false) => self.found.push((Shift::Wider, format!("{subject} need no longer {rule}"))),
            _ => {}
        }
    }

    fn bound(&mut self, [inclusive, exclusive]: [&str; 2], inward: Ordering) {
        let tightest = |number: &Alternative<'_>| {
            let written =
                [(inclusive, false), (exclusive, true)].into_iter().flat_map(|(keyword, exclusive)| {
                    let values = number.each(keyword).filter_map(Value::as_number);
                    values.map(move |value| Bound { value: value.clone(), exclusive, from_type: false })
                });
            // A result's schema gives the range of a wide Rust number only as a format.
            let ranges = number.each("format").filter_map(Value::as_str).filter_map(format_range);
            let implied = ranges.filter_map(|(min, max)| if inward.is_gt() { min } else { max });
            written
                .chain(implied)
                .reduce(|known, bound| if bound.is_tighter(&known, inward) { bound } else { known })
        };
        let (old, new) = (tightest(self.old), tightest(self.new));
        let shift = match (&old, &new) {
            (Some(old), Some(new))
                if old.exclusive == new.exclusive
                    && is_same(&old.value.clone().into(), &new.value.clone().into()) =>
            {
                return;
            }
            (Some(old), Some(new)) if new.is_tighter(old, inward) => Shift::Narrower,
            (Some(_), _) => Shift::Wider,
            (None, _) => Shift::Narrower,
        };
        let spell =
            |bound: Bound| format!("{}{}", bound.value, if bound.exclusive { " (exclusive)" } else { "" });
        self.note(shift, inclusive, old.map(spell), new.map(spell));
    }

    fn count(&mut self, [min, max]: [&str; 2]) {
        let least = |one: &Alternative<'_>| {
            one.each(min).filter_map(Value::as_f64).filter(|min| *min > 0.0).reduce(f64::max)
        };
        let most = |one: &Alternative<'_>| one.each(max).filter_map(Value::as_f64).reduce(f64::min);
        for (keyword, old, new, unset, inward) in [
            (min, least(self.old), least(self.new), 0.0, Ordering::Greater),
            (max, most(self.old), most(self.new), f64::INFINITY, Ordering::Less),
        ] {
            match new.unwrap_or(unset).total_cmp(&old.unwrap_or(unset)) {
                Ordering::Equal => {}
                order => {
                    self.note(
                        if order == inward { Shift::Narrower } else { Shift::Wider },
                        keyword,
                        old,
                        new,
                    );
                }
            }
        }
    }

    fn multiple(&mut self) {
        let only = |one: &Alternative<'_>| match one.each("multipleOf").collect::<Vec<_>>()[..] {
            [step] => step.as_u64(),
            _ => None,
        };
        match (only(self.old), only(self.new)) {
            (Some(old), Some(new)) if old != new && (old.is_multiple_of(new) || new.is_multiple_of(old)) => {
                self.note(
                    if new < old { Shift::Wider } else { Shift::Narrower },
                    "multipleOf",
                    Some(old),
                    Some(new),
                );
            }
            _ => self.condition("multipleOf"),
        }
    }

    /// A keyword whose values cannot be ranked: adding one narrows, and removing one widens.
    fn condition(&mut self, keyword: &str) {
        let (old, new): (Vec<_>, Vec<_>) =
            (self.old.each(keyword).collect(), self.new.each(keyword).collect());
        let removed = old.iter().find(|old| !new.iter().any(|new| is_same(old, new)));
        let added = new.iter().find(|new| !old.iter().any(|old| is_same(old, new)));
        // These only tune another keyword, so adding one may widen.
        let tunes = matches!(keyword, "minContains" | "additionalItems" | "nullable");
        let shift = match (removed, added) {
            (Some(_), None) if !tunes => Shift::Wider,
            (None, Some(_)) if !tunes => Shift::Narrower,
            _ => Shift::Both,
        };
        self.note(shift, keyword, removed, added);
    }
}
