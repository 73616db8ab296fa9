//! Any text as a reply and as a stream, for every provider: a reply that can be answered, or an error.

#![no_main]

use contract_runtime::{Provider, provider::ToolResult};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|text: &str| {
    for provider in Provider::ALL {
        for reply in [provider.parse_reply(text), provider.parse_stream(text)].into_iter().flatten() {
            assert!(reply.calls().is_empty() || reply.stop_reason().is_normal());
            let results = reply.calls().iter().map(|call| ToolResult::text(call.id(), "done"));
            reply.result_messages(results).unwrap();
        }
    }
});
