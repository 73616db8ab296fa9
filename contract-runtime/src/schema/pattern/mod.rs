//! Compiled patterns. A few bytes of source can take megabytes, so they are shared, and their size is capped.

mod size;
mod translate;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
};

use foldhash::HashMap;
use regex_automata::meta::Regex;
use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::Value;

use super::{
    error::{Obstacle, SchemaError},
    text::path::visible,
    visit,
};

/// The patterns that schemars gives to a decimal that is read, and to one that is written.
pub(super) const DECIMAL_ARGUMENT: &str = r"^-?\d+(\.\d+)?([eE]\d+)?$";
pub(super) const DECIMAL_RESULT: &str = r"^-?\d+(\.\d+)?$";

/// How much memory the different patterns of one schema may take together.
const MOST_MIB: usize = 64;

/// The engine builds two automata for a pattern, and gives up on either at 10 MiB.
const ENGINE_LIMIT: usize = 20 << 20;

const TOO_LARGE: &str = "it is too large; use `minLength` and `maxLength` in place of long repetitions";

/// The patterns that are in use, by source. Tools share types, and one tool can have several graphs.
static IN_USE: Mutex<BTreeMap<Arc<str>, Weak<Compiled>>> = Mutex::new(BTreeMap::new());

fn in_use() -> MutexGuard<'static, BTreeMap<Arc<str>, Weak<Compiled>>> {
    IN_USE.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Clone)]
pub(crate) struct Pattern(Arc<Compiled>);

struct Compiled {
    source: Arc<str>,
    regex: Regex,
}

impl Drop for Compiled {
    fn drop(&mut self) {
        let mut in_use = in_use();
        // Another thread may have compiled the same source meanwhile, and the entry is then its own.
        if in_use.get(&self.source).is_some_and(|entry| entry.strong_count() == 0) {
            in_use.remove(&self.source);
        }
    }
}

impl Pattern {
    fn new(source: &str) -> Result<Self, String> {
        let shared = in_use().get(source).and_then(Weak::upgrade);
        if let Some(compiled) = shared {
            return Ok(Self(compiled));
        }
        // The lock is not held, since this can take long. At worst two threads compile the same source.
        let translated = translate::translate(source).map_err(|why| refusal(source, why))?;
        if size::compiled(source) > ENGINE_LIMIT {
            return Err(refusal(source, TOO_LARGE));
        }
        let regex = Regex::new(&translated).map_err(|error| match error.syntax_error() {
            Some(regex_syntax::Error::Parse(error)) => refusal(source, &error.kind().to_string()),
            Some(regex_syntax::Error::Translate(error)) => refusal(source, &error.kind().to_string()),
            _ => refusal(source, TOO_LARGE),
        })?;
        let compiled = Arc::new(Compiled { source: source.into(), regex });
        in_use().insert(compiled.source.clone(), Arc::downgrade(&compiled));
        Ok(Self(compiled))
    }

    pub(super) fn source(&self) -> &str {
        &self.0.source
    }

    pub(super) fn is_match(&self, text: &str) -> bool {
        self.0.regex.is_match(text)
    }
}

/// The patterns of one schema. Each counts once, even if another schema has it too, so that whether a schema is
/// accepted depends on it alone.
#[derive(Default)]
pub(super) struct Patterns<'s> {
    known: HashMap<&'s str, Pattern>,
    bytes: usize,
}

impl<'s> Patterns<'s> {
    pub(super) fn compile(&mut self, source: &'s str) -> Result<Pattern, String> {
        if let Some(pattern) = self.known.get(source) {
            return Ok(pattern.clone());
        }
        // The engine limits what it builds, but not what it parses, so that is paid for beforehand.
        self.spend(size::parsed(source), source)?;
        let pattern = Pattern::new(source)?;
        self.spend(pattern.0.regex.memory_usage(), source)?;
        self.known.insert(source, pattern.clone());
        Ok(pattern)
    }

    fn spend(&mut self, bytes: usize, source: &str) -> Result<(), String> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > MOST_MIB << 20 {
            let why = format!(
                "with it the schema's patterns pass the limit of {MOST_MIB} MiB once compiled; use `minLength` and \
                 `maxLength` in place of long repetitions"
            );
            return Err(refusal(source, &why));
        }
        Ok(())
    }
}

/// Refuses a schema whose patterns are sure to pass the limit, before the time is spent on compiling any.
pub(super) fn refuse_too_large_together(schema: &Value) -> Result<(), SchemaError> {
    let (mut sources, mut pending) = (BTreeSet::new(), vec![schema]);
    while let Some(schema) = pending.pop() {
        sources.extend(schema["pattern"].as_str());
        sources.extend(
            schema["patternProperties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str()),
        );
        pending.extend(visit::children(schema).into_iter().map(|(_, child)| child));
    }
    // One pattern alone is refused where it stands, with its path.
    if sources.len() < 2 {
        return Ok(());
    }
    let mut total = Patterns::default();
    let refuse = |reason: String| SchemaError::new("", reason).caused_by(Obstacle::Size);
    for source in sources {
        total.spend(size::parsed(source), source).map_err(refuse)?;
        // So is one that the engine would not take, at no cost.
        let compiled = size::compiled(source);
        if compiled <= ENGINE_LIMIT {
            total.spend(compiled, source).map_err(refuse)?;
        }
    }
    Ok(())
}

/// Whether a pattern could match a string of only digits, points and signs. Where it cannot tell, it says yes.
pub(super) fn may_match_a_numeral(source: &str) -> bool {
    fn may_match(part: &Hir) -> bool {
        let mut characters = NUMERAL_CHARACTERS.chars();
        match part.kind() {
            HirKind::Literal(literal) => {
                literal.0.iter().all(|byte| NUMERAL_CHARACTERS.as_bytes().contains(byte))
            }
            HirKind::Class(Class::Unicode(class)) => {
                characters.any(|c| class.iter().any(|range| (range.start()..=range.end()).contains(&c)))
            }
            HirKind::Repetition(repetition) => repetition.min == 0 || may_match(&repetition.sub),
            HirKind::Concat(parts) => parts.iter().all(may_match),
            HirKind::Alternation(parts) => parts.iter().any(may_match),
            _ => true,
        }
    }
    const NUMERAL_CHARACTERS: &str = "0123456789.-+";

    let Ok(translated) = translate::translate(source) else { return true };
    regex_syntax::parse(&translated).map_or(true, |whole| may_match(&whole))
}

fn refusal(source: &str, why: &str) -> String {
    format!("the `pattern` `{}` is not enforced: {why}", visible(source, 200, &[]))
}
