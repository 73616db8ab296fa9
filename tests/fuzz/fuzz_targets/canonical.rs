//! The canonical form is JSON, means what the text meant, and is its own canonical form.

#![no_main]

use contract_runtime::schema::canonical_json;
use libfuzzer_sys::fuzz_target;
use serde_json::Value;

fuzz_target!(|text: &str| {
    let Ok(canonical) = canonical_json(text) else { return };
    assert_eq!(canonical_json(&canonical).as_ref(), Ok(&canonical));
    // serde_json gives its private keys a meaning, and has its own limits on depth and size.
    if !canonical.contains("serde_json")
        && let (Ok(before), Ok(after)) = (serde_json::from_str(text), serde_json::from_str(&canonical))
    {
        assert!(means_the_same(&before, &after), "{canonical}");
    }
});

fn means_the_same(before: &Value, after: &Value) -> bool {
    match (before, after) {
        // serde_json's parser can be off in the last digits.
        (Value::Number(a), Value::Number(b)) => a
            .as_f64()
            .zip(b.as_f64())
            .is_some_and(|(a, b)| (a - b).abs() <= a.abs() * 1e-14 + f64::MIN_POSITIVE),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| means_the_same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len()
                && b.keys().is_sorted_by(|a, b| a.encode_utf16().lt(b.encode_utf16()))
                && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| means_the_same(a, b)))
        }
        _ => before == after,
    }
}
