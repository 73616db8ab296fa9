//! Any schema, on the first line, and any text after it: a verdict or a refusal, never a panic.

#![no_main]

use contract_runtime::{
    Limits,
    schema::{Checker, InputSchema},
};
use libfuzzer_sys::fuzz_target;
use serde_json::{Value, json};

fuzz_target!(|input: &str| {
    let (schema, text) = input.split_once('\n').unwrap_or((input, "{}"));
    let Ok(schema) = serde_json::from_str::<Value>(schema) else { return };
    let limits = Limits::default();
    if let Ok(Err(problems)) = Checker::new(&schema).map(|checker| checker.check(text, &limits)) {
        assert!(!problems.listed().is_empty() && problems.summary(100).len() <= 100);
    }

    let root = json!({"type": "object", "properties": {"v": schema}, "required": ["v"]});
    let Ok(strict) = InputSchema::from_json(root) else { return };
    let text = format!(r#"{{"v":{text}}}"#);
    let text = strict.coerce(&text, &limits).map_or(text, |(repaired, _)| repaired);
    if let Ok(canonical) = strict.canonical(&text, &limits) {
        assert_eq!(
            strict.parse::<Value>(&canonical, &limits).unwrap(),
            strict.parse::<Value>(&text, &limits).unwrap()
        );
    }
});
