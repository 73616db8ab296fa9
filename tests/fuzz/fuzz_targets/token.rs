//! A token has exactly one spelling, and nothing of it shows in its `Debug`.

#![no_main]

use contract_runtime::Token;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|text: &str| {
    if let Ok(token) = text.parse::<Token>() {
        assert_eq!(token.expose(), text);
        assert!(!format!("{token:?}").contains(&token.proposal_id().to_string()));
    }
});
