use std::{collections::BTreeMap, fs};

use contract_runtime::{Limits, schema::Checker};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use crate::json_files;

/// What the rustdoc of `Checker` lists as unsupported, by the words with which each is refused.
const UNSUPPORTED: [&str; 8] = [
    "`$id` is supported only at the root",
    "only a pointer into the same schema",
    "`$schema` names a dialect",
    "keyword \"$anchor\"",
    "keyword \"$dynamicAnchor\"",
    "keyword \"$dynamicRef\"",
    "keyword \"$vocabulary\"",
    "the `format`",
];

#[derive(Deserialize)]
struct Group {
    description: String,
    schema: Value,
    tests: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    description: String,
    /// As it is written, so that no digit is lost on the way.
    data: Box<RawValue>,
    valid: bool,
}

#[derive(Default)]
struct Tally {
    right: usize,
    refused: BTreeMap<&'static str, usize>,
    /// Cases that take `format` for a mere note, the suite's default. The checker enforces it.
    formats_enforced: usize,
    wrong: Vec<String>,
}

impl Tally {
    fn of(folder: &str) -> Self {
        let mut tally = Self::default();
        for file in json_files(folder) {
            let groups: Vec<Group> = serde_json::from_str(&fs::read_to_string(&file).unwrap()).unwrap();
            for group in &groups {
                tally.run(group);
            }
        }
        println!(
            "{folder}: {} right verdicts, {} wrong, {} where a format is enforced, {} with a refused schema {:#?}",
            tally.right,
            tally.wrong.len(),
            tally.formats_enforced,
            tally.refused.values().sum::<usize>(),
            tally.refused,
        );
        tally
    }

    fn run(&mut self, group: &Group) {
        let checker = match Checker::new(&group.schema) {
            Ok(checker) => checker,
            Err(error) => {
                match UNSUPPORTED.iter().find(|words| error.to_string().contains(*words)) {
                    Some(words) => *self.refused.entry(words).or_default() += group.tests.len(),
                    None => self.wrong.push(format!("{}: {error}", group.description)),
                }
                return;
            }
        };
        for case in &group.tests {
            let verdict = checker.check(case.data.get(), &Limits::default());
            if case.description.ends_with("is only an annotation by default") && verdict.is_err() {
                self.formats_enforced += 1;
            } else if verdict.is_ok() == case.valid {
                self.right += 1;
            } else {
                self.wrong.push(format!("{}: {}: {verdict:?}", group.description, case.description));
            }
        }
    }
}

#[test]
#[ignore = "needs the JSON Schema Test Suite in CONTRACT_TEST_DATA"]
fn every_keyword_gets_the_right_verdict_or_a_documented_refusal() {
    let tally = Tally::of("json-schema-test-suite");
    assert!(tally.wrong.is_empty(), "{:#?}", tally.wrong);
    assert!(tally.right > 4 * tally.refused.values().sum::<usize>(), "too much is refused");
}

#[test]
#[ignore = "needs the JSON Schema Test Suite in CONTRACT_TEST_DATA"]
fn every_format_of_the_providers_gets_the_right_verdict() {
    let tally = Tally::of("json-schema-test-suite/format");
    assert!(tally.wrong.is_empty(), "{:#?}", tally.wrong);
    assert!(tally.refused.is_empty());
}
