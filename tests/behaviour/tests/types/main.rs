//! Which types and schemas work as arguments, what their strict form is, and which are refused.

#![expect(dead_code, reason = "most types here exist to be described and parsed, not read")]

mod adapted;
mod attributes;
mod constraints;
mod contract_test;
mod defaults;
mod entries;
mod enums;
mod fingerprints;
mod flatten;
mod large_and_recursive;
mod limits;
mod money;
mod oracle;
mod random_applicators;
mod random_schemas;
mod recursion;
mod run_time;
mod support;
mod untagged;
mod varying_defaults;
mod well_known;
mod write_defaults;
