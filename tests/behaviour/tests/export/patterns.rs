use serde_json::json;

use crate::{support::*, zoo};

#[test]
fn a_pattern_is_sent_only_to_a_decoder_that_can_follow_it() {
    for &(pattern, on_openai, on_claude) in zoo::PATTERNS {
        let schema = json!({"type": "string", "pattern": pattern});
        let words = format!("Must match the regular expression `{pattern}`.");
        let described = json!({"type": "string", "description": words});
        for (providers, taken) in [(OPENAI, on_openai), (CLAUDE, on_claude), (GEMINI, false)] {
            for provider in providers {
                assert_eq!(
                    &sent_field(&schema, provider),
                    if taken { &schema } else { &described },
                    "{provider}"
                );
            }
        }
    }
}
