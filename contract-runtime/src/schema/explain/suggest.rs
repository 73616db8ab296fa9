//! "Did you mean": the known name that a wrong one is a slip for.

/// A longer text is no slip of the pen, and comparing it would only cost time.
const LONGEST_SLIP: usize = 80;

/// The closest of `known`, if it differs from `given` only in case, in separators and by a few letters.
pub(super) fn nearest<'k>(given: &str, known: impl Iterator<Item = &'k str>) -> Option<&'k str> {
    if given.len() > LONGEST_SLIP {
        return None;
    }
    let letters = bare(given);
    let near = known.filter(|name| name.len() <= LONGEST_SLIP && *name != given).filter_map(|name| {
        let known = bare(name);
        let distance = strsim::osa_distance(&letters, &known);
        (distance <= (known.chars().count() / 3).min(3)).then_some((distance, name))
    });
    near.min_by_key(|&(distance, _)| distance).map(|(_, name)| name)
}

fn bare(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase).collect()
}
