//! The rules that one schema can break on its own.

use super::{dialect::Dialect, survey::Survey};

/// A rule of strict mode that a schema breaks, and the change to the schema that would mend it.
pub(super) struct Breach {
    pub(super) reason: String,
    pub(super) fix: &'static str,
}

pub(super) fn breaches(survey: &Survey, dialect: &Dialect) -> Vec<Breach> {
    recursion(survey, dialect).into_iter().chain(size(survey, dialect)).collect()
}

/// A strict schema has a `$ref` only where a type holds itself.
fn recursion(survey: &Survey, dialect: &Dialect) -> Option<Breach> {
    if dialect.recursion || survey.references.is_empty() {
        return None;
    }
    let types = survey.references.iter().map(|(name, path)| match name {
        Some(name) => format!("`{}` at `{path}`", name.escape_debug()),
        None => format!("the root type at `{path}`"),
    });
    Some(Breach {
        reason: format!("this provider refuses a recursive type: {}", types.collect::<Vec<_>>().join(", ")),
        fix: "use a flat list whose items refer to each other by id",
    })
}

fn size(survey: &Survey, dialect: &Dialect) -> Vec<Breach> {
    let Some(limits) = &dialect.schema_limits else { return Vec::new() };
    let ((levels, deepest), (enum_characters, longest)) = (&survey.deepest, &survey.longest_enum);
    let use_a_string = "take a string in place of a long enum, and check it yourself";
    let measures = [
        (survey.fields, limits.fields, "fields".into(), "split it"),
        (*levels, limits.levels, format!("levels of objects at `{deepest}`"), "flatten it"),
        (survey.enum_values, limits.enum_values, "enum values".into(), use_a_string),
        (survey.characters, limits.characters, "characters in its names and values".into(), "shorten them"),
        (
            *enum_characters,
            limits.long_enum_characters,
            format!("characters in an enum of over {} values at `{longest}`", limits.long_enum),
            use_a_string,
        ),
    ];
    let over = measures.into_iter().filter(|(found, limit, ..)| found > limit);
    over.map(|(found, limit, what, fix)| Breach {
        reason: format!("its schema has {found} {what}, and the limit is {limit}"),
        fix,
    })
    .collect()
}
