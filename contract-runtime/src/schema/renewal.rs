//! Works out a write's defaults when it is proposed.
//!
//! schemars gives a default as a value, so today's date cannot be told from a constant. Each time that a call may use
//! one, the defaults are generated again. When they have changed the schema is built again, with all its checks.

use std::{
    fmt,
    panic::{AssertUnwindSafe, RefUnwindSafe, UnwindSafe, catch_unwind},
    sync::{Arc, Mutex, PoisonError},
};

use schemars::{Schema, SchemaGenerator};
use serde_json::Value;

use super::{
    error::SchemaError, input::InputSchema, keywords::NULL_IS_DEFAULT, limits::Limits, problems::Problems,
    visit,
};

/// A default can change while the schema is built, as at midnight, and that build is then done again.
const TRIES: usize = 3;

type Build = dyn Fn() -> Result<InputSchema, SchemaError> + Send + Sync + UnwindSafe + RefUnwindSafe;

pub(crate) struct Renewal {
    generate: fn(SchemaGenerator) -> Schema,
    rebuild: Box<Build>,
    shape: String,
    /// The last schema that was built, and the defaults that it has.
    latest: Mutex<Option<(Vec<Value>, Arc<InputSchema>)>>,
}

impl Renewal {
    /// `None` if `built` states no default.
    pub(crate) fn of(
        built: &InputSchema,
        generate: fn(SchemaGenerator) -> Schema,
        rebuild: Box<Build>,
    ) -> Option<Self> {
        Some(Self { generate, rebuild, shape: shape(built)?, latest: Mutex::new(None) })
    }

    /// The schema without its prose or the values of its defaults. Stored approvals depend on every byte.
    pub(crate) fn shape(&self) -> &str {
        &self.shape
    }

    /// [`InputSchema::canonical`], with the defaults as they are now.
    pub(crate) fn canonical(
        &self,
        built: &InputSchema,
        text: &str,
        limits: &Limits,
    ) -> Result<String, Problems> {
        if !may_use_default(text) {
            return built.canonical(text, limits);
        }
        let refusal = || {
            Problems::one("", "a default has no valid value at present; send a value in place of its null")
        };
        // Default functions are the application's code.
        let Ok(Some(current)) = catch_unwind(AssertUnwindSafe(|| self.current())) else {
            return Err(refusal());
        };
        let canonical = current.canonical(text, limits)?;
        // A default that has left its range stays null, so a call that uses it differs from how it began.
        if current.require_known_defaults().is_err() && canonical != built.canonical(text, limits)? {
            return Err(refusal());
        }
        Ok(canonical)
    }

    fn current(&self) -> Option<Arc<InputSchema>> {
        let latest = || self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        for _ in 0..TRIES {
            let defaults = self.defaults();
            if let Some((known, schema)) = &*latest()
                && *known == defaults
            {
                return Some(Arc::clone(schema));
            }
            let Ok(schema) = (self.rebuild)() else { continue };
            if shape(&schema).as_ref() == Some(&self.shape) {
                let schema = Arc::new(schema);
                if self.defaults() == defaults {
                    *latest() = Some((defaults, Arc::clone(&schema)));
                }
                return Some(schema);
            }
        }
        None
    }

    fn defaults(&self) -> Vec<Value> {
        let mut defaults = Vec::new();
        visit::rewrite(&mut (self.generate)(SchemaGenerator::default()).to_value(), &mut |keywords| {
            let Some(mut default) = keywords.remove("default") else { return };
            // A `HashSet` is serialized in another order each time.
            if let (Value::Array(items), true) = (&mut default, keywords.contains_key("uniqueItems")) {
                items.sort_by_cached_key(Value::to_string);
            }
            defaults.push(default);
        });
        defaults
    }
}

/// Only `null` stands for a default. One inside a string costs a needless look, and no more.
pub(crate) fn may_use_default(text: &str) -> bool {
    text.contains("null")
}

fn shape(schema: &InputSchema) -> Option<String> {
    let (mut shape, mut has_default) = (schema.strict().without_prose(), false);
    visit::rewrite(&mut shape, &mut |keywords| {
        if keywords.contains_key(NULL_IS_DEFAULT)
            && let Some(default) = keywords.get_mut("default")
        {
            (*default, has_default) = (Value::Null, true);
        }
    });
    has_default.then(|| shape.to_string())
}

impl fmt::Debug for Renewal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renewal").finish_non_exhaustive()
    }
}
