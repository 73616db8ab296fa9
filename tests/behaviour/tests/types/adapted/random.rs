//! Random schemas in three drafts: each builds and exports, and what reaches the function is valid under it,
//! and is what the model was told that its call means.

use contract_runtime::{ExportOptions, Limits, Provider, Toolbox, testing::sample_arguments};
use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::{
    meaning::{is_same, meanings},
    support::{echo, reached},
};
use crate::oracle::assert_strict;

const NAMES: [&str; 5] = ["a", "b", "key", "clear", "type"];

#[test]
fn what_reaches_the_function_is_valid_under_the_schema_as_it_was_written() {
    // Set this to look further.
    let seeds = std::env::var("CONTRACT_TEST_SEEDS").map_or(36, |count| count.parse().unwrap());
    let (mut callable, mut calls) = (0, 0);
    for seed in 0..seeds {
        let source = Generator::root(seed);
        let toolbox = match Toolbox::builder().tools(echo(source.clone()).adapt()).build() {
            Ok(toolbox) => toolbox,
            Err(error) if error.to_string().contains("no value can satisfy") => continue,
            Err(error) => panic!("seed {seed}: {error}\n{source}"),
        };
        for &provider in Provider::ALL {
            let exported = toolbox.export(provider);
            let exported = exported
                .or_else(|_| toolbox.export_with(provider, &ExportOptions::new().with_non_strict(["echo"])));
            exported.unwrap_or_else(|error| panic!("seed {seed}: {error}\n{source}"));
        }
        let schema = toolbox.contract("echo").unwrap().input_schema();
        assert_strict(schema.as_json());
        assert_eq!(schema.unchecked(), [], "seed {seed}: {source}");

        let oracle = jsonschema::options().should_validate_formats(true).build(&source).unwrap();
        let reached = reached(schema, seed);
        for arguments in &reached {
            assert!(oracle.is_valid(arguments), "seed {seed}: {arguments} breaks {source}");
        }
        for sent in sample_arguments(schema, seed) {
            let Ok(arguments) = schema.parse::<Value>(&sent.to_string(), &Limits::default()) else {
                continue;
            };
            let meant = meanings(schema.as_json(), &sent);
            assert!(
                matches!(&meant[..], [only] if is_same(only, &arguments)),
                "seed {seed}: {sent} arrived as {arguments}, but means {meant:?} in {}",
                schema.as_json()
            );
        }
        callable += u64::from(!reached.is_empty());
        calls += reached.len();
    }
    println!("{callable} of {seeds} schemas were called, {calls} times in all");
    assert!(callable * 10 > seeds * 8, "only {callable} of {seeds} schemas were called");
}

struct Generator {
    rng: Rng,
    /// 4, 7 or 2020.
    draft: u16,
}

impl Generator {
    fn root(seed: u64) -> Value {
        let (draft, address) = [
            (4, "http://json-schema.org/draft-04/schema#"),
            (7, "http://json-schema.org/draft-07/schema#"),
            (2020, "https://json-schema.org/draft/2020-12/schema"),
        ][usize::try_from(seed % 3).unwrap()];
        let mut generator = Self { rng: Rng::with_seed(seed), draft };
        let mut root = match generator.rng.u8(..6) {
            0 => {
                json!({generator.pick(&["oneOf", "anyOf", "allOf"]): [generator.object(1), generator.object(1)]})
            }
            _ => generator.object(2),
        };
        root["definitions"] = json!({"shared": generator.object(1)});
        root["$schema"] = address.into();
        root
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        self.rng.choice(choices).unwrap().clone()
    }

    fn schema(&mut self, depth: u8) -> Value {
        let Some(below) = depth.checked_sub(1).filter(|_| self.rng.u8(..4) > 0) else { return self.leaf() };
        match self.rng.u8(..11) {
            0..=2 => self.object(below),
            3 => json!({"type": "array", "items": self.schema(below), "uniqueItems": self.rng.bool()}),
            4 => {
                let (fixed, rest) =
                    if self.draft == 2020 { ("prefixItems", "items") } else { ("items", "additionalItems") };
                json!({"type": "array", fixed: [self.schema(below), self.schema(below)], rest: self.rng.bool()})
            }
            5 => {
                json!({"type": self.pick(&[json!("object"), json!(["object", "null"])]), "additionalProperties": self.schema(below)})
            }
            6 => {
                json!({"type": "object", "patternProperties": {"^[a-c]": self.schema(below)}, "additionalProperties": self.rng.bool()})
            }
            7 | 8 => json!({self.pick(&["anyOf", "oneOf"]): [self.schema(below), self.schema(below)]}),
            9 => json!({"allOf": [self.object(below), self.object(0)]}),
            _ => json!({"allOf": [self.schema(below), {"not": self.leaf()}]}),
        }
    }

    fn leaf(&mut self) -> Value {
        let above_one = if self.draft == 4 {
            json!({"type": "number", "minimum": 1, "exclusiveMinimum": true})
        } else {
            json!({"type": "number", "exclusiveMinimum": 1})
        };
        let mut leaf = self.pick(&[
            json!({}),
            json!({"type": "object"}),
            json!({"type": "array"}),
            json!({"type": "boolean"}),
            json!({"type": "string"}),
            json!({"type": ["string", "null"], "maxLength": 3}),
            json!({"type": ["integer", "string", "object"], "minimum": 0}),
            json!({"type": "string", "format": "email", "x-note": 1}),
            json!({"type": "string", "pattern": "^[a-c]+$"}),
            json!({"type": "integer", "format": "unix-time", "multipleOf": 2}),
            json!({"minLength": 2}),
            json!({"enum": ["a", 1, null]}),
            json!({"enum": [[], {"a": 1}]}),
            json!({"$ref": "#/definitions/shared"}),
            json!({"type": "array", "items": {"$ref": "#"}}),
            above_one,
        ]);
        if self.rng.u8(..5) == 0 {
            leaf["default"] =
                self.pick(&[json!(null), json!("a"), json!(2), json!({}), json!([]), json!(true)]);
        }
        leaf
    }

    fn object(&mut self, depth: u8) -> Value {
        let count = self.rng.usize(1..4);
        let names = self.rng.choose_multiple(NAMES, count);
        let properties: Map<_, _> = names.iter().map(|name| ((*name).into(), self.schema(depth))).collect();
        let mut object = json!({"type": "object", "properties": properties});
        let (one, other) = (names[0], self.pick(&NAMES));
        let dependent = if self.draft == 2020 { "dependentRequired" } else { "dependencies" };
        let mut rules = vec![
            json!({"required": [one]}),
            json!({"required": [other]}),
            json!({"additionalProperties": self.rng.bool()}),
            json!({"minProperties": 1}),
            json!({dependent: {one: [other]}}),
            json!({"oneOf": [{"required": [one]}, {"required": ["z"]}]}),
        ];
        if self.draft > 4 {
            rules.push(json!({"propertyNames": {"maxLength": 4}}));
            rules.push(json!({"if": {"required": [one]}, "then": {"properties": {"y": self.leaf()}, "required": ["y"]}}));
        }
        for rule in rules.into_iter().filter(|_| self.rng.u8(..5) == 0) {
            object.as_object_mut().unwrap().extend(rule.as_object().unwrap().clone());
        }
        object
    }
}
