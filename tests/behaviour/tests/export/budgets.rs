//! Anthropic's limits for a whole request, which hold on Bedrock too.

use contract_runtime::{Provider, provider::ExportOptions};
use serde_json::json;

use crate::support::*;

#[test]
fn six_tools_with_three_options_each_are_two_unions_too_many() {
    let toolbox = numbered(vec![unions(3); 6]);
    assert_eq!(
        toolbox.export(Provider::Anthropic).unwrap_err().to_string(),
        "cannot export for anthropic: the request has 18 unions, and the limit is 16 (each `Option`, field with a \
         default and enum with data is one): 3 in `t0`, 3 in `t1`, 3 in `t2`, 3 in `t3`, 3 in `t4`, 3 in `t5`; send \
         one tool without the strict flag, by giving `export_with` or an agent's `export_options` the option \
         `ExportOptions::new().with_strict_where_possible()` or `.with_non_strict([\"t5\"])` (calls are checked all the same)"
    );
    for provider in everyone() {
        assert_eq!(toolbox.export(provider).is_err(), CLAUDE.contains(&provider));
        toolbox.export_with(provider, &ExportOptions::new().with_non_strict(["t5"])).unwrap();
    }
}

#[test]
fn unions_count_at_every_depth() {
    let choice = json!({"anyOf": [unions(2), {"type": "string"}, {"type": "null"}]});
    let five = object([("list", json!({"type": "array", "items": choice})), ("inner", unions(2))]);
    for provider in CLAUDE {
        numbered([five.clone(), unions(11)]).export(provider).unwrap();
        let error = numbered([five.clone(), unions(12)]).export(provider).unwrap_err();
        assert_mentions(&error, &["17 unions", "12 in `t1`, 5 in `t0`"]);
    }
}

#[test]
fn twenty_tools_can_be_strict() {
    for provider in CLAUDE {
        numbered(vec![unions(0); 20]).export(provider).unwrap();
        let error = numbered(vec![unions(0); 22]).export(provider).unwrap_err();
        assert_mentions(
            &error,
            &["22 strict tools, and the limit is 20", r#"with_non_strict(["t20", "t21"])"#],
        );
    }
}

#[test]
fn the_tools_that_an_error_names_are_enough_and_none_is_spare() {
    let mut random = fastrand::Rng::with_seed(16);
    let mut refusals = 0;
    for _ in 0..60 {
        let most = random.usize(0..6);
        let toolbox = numbered((0..random.usize(1..28)).map(|_| unions(random.usize(0..=most))));
        let Err(error) = toolbox.export(Provider::Anthropic) else { continue };
        refusals += 1;
        let fits = |options| toolbox.export_with(Provider::Anthropic, &options).is_ok();
        assert!(fits(ExportOptions::new().with_non_strict(error.tools())), "{error}");
        for spared in error.tools() {
            let others = error.tools().filter(|name| *name != spared);
            assert!(!fits(ExportOptions::new().with_non_strict(others)), "{spared} in {error}");
        }
    }
    assert!(refusals > 20);
}

#[test]
fn one_option_sends_as_many_tools_strictly_as_fit() {
    let options = ExportOptions::new().with_strict_where_possible();
    let output = contract_runtime::schema::InputSchema::from_json(unions(5)).unwrap();
    for provider in CLAUDE {
        for toolbox in [numbered([4, 3, 3, 3, 2, 2].map(unions)), numbered(vec![unions(1); 200])] {
            let error = toolbox.export(provider).unwrap_err();
            assert_mentions(&error, &["with_strict_where_possible()", "`export_options`"]);
            assert!(error.to_string().len() < 600, "{error}");
            let by_name = ExportOptions::new().with_non_strict(error.tools());
            assert_eq!(
                toolbox.export_with(provider, &options).unwrap(),
                toolbox.export_with(provider, &by_name).unwrap()
            );
            toolbox.export_with_output(provider, &options, "answer", &output).unwrap();
        }
        let recursive = ExportOptions::new().with_non_strict(["plan", "archive"]);
        let toolbox = crate::zoo::recursive();
        assert_eq!(
            toolbox.export_with(provider, &options).unwrap(),
            toolbox.export_with(provider, &recursive).unwrap()
        );
    }
}
