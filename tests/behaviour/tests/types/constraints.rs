use contract_runtime::{Toolbox, tool};
use serde_json::json;

use crate::support::{assert_refused, exact, parse, types};

types! {
    struct Code(#[schemars(length(min = 2, max = 4))] String);
    struct Codes(Vec<Code>);
    struct Cents(u32);
}

#[test]
fn each_validation_attribute_is_enforced() {
    types! {
        struct All {
            #[schemars(range(min = 1, max = 50))] range: u32,
            #[schemars(length(equal = 2), inner(range(min = -1.5)))] list: Vec<f64>,
            #[schemars(regex(pattern = r"^[a-z]{2}-\d+$"), length(max = 8))] pattern: Option<String>,
            #[schemars(contains(pattern = "a.b"))] contains: String,
            #[schemars(email)] email: String,
            #[schemars(url)] url: String,
            #[schemars(ip)] ip: String,
            #[validate(range(max = 3))] validator: i8,
            #[garde(length(min = 1))] garde: String,
            #[schemars(required)] required: Option<bool>,
            #[schemars(extend("multipleOf" = 5))] step: u8,
        }
    }
    exact::<All>();
    let good = json!({
        "range": 50, "list": [0, -1.5], "pattern": "ab-1", "contains": "xa.by", "email": "a@example.com",
        "url": "https://example.com", "ip": "::1", "validator": 3, "garde": "x", "required": true, "step": 10,
    });
    let bad = json!({
        "range": 51, "list": [0, -2], "pattern": "ab-", "contains": "axb", "email": "a",
        "url": "example", "ip": "1", "validator": 4, "garde": "", "required": null, "step": 11,
    });
    assert!(parse::<All>(good.clone()).is_some());
    for (name, value) in bad.as_object().unwrap() {
        let mut arguments = good.clone();
        arguments[name] = value.clone();
        assert_eq!(parse::<All>(arguments), None, "{name}");
    }
}

#[test]
fn a_constraint_on_a_named_type_holds_beside_the_types_own() {
    types! {
        struct Order {
            #[schemars(range(max = 9))] cents: Option<Cents>,
            #[schemars(length(max = 9))] looser: Code,
            #[schemars(length(max = 1), inner(length(max = 3)))] codes: Codes,
            other: Codes,
        }
    }
    let fields = &exact::<Order>()["properties"];
    let code = |max| json!({"type": "string", "minLength": 2, "maxLength": max});
    assert_eq!(fields["cents"]["anyOf"][0], json!({"type": "integer", "minimum": 0, "maximum": 9}));
    assert_eq!(fields["looser"], code(4));
    assert_eq!(fields["codes"], json!({"type": "array", "items": code(3), "maxItems": 1}));
    assert_eq!(fields["other"], json!({"type": "array", "items": code(4)}));
}

#[test]
fn a_constraint_holds_inside_variants_options_and_recursive_types() {
    types! {
        #[serde(tag = "op")]
        enum Step { Pay(Payment), Then { next: Option<Box<Step>> } }
        struct Payment { #[schemars(range(max = 9))] cents: Cents }
    }
    exact::<Option<Step>>();
    let pay = |cents| json!({"op": "Then", "next": {"op": "Pay", "cents": cents}});
    assert!(parse::<Option<Step>>(pay(9)).is_some());
    assert_eq!(parse::<Option<Step>>(pay(10)), None);
}

#[test]
fn a_constraint_that_cannot_hold_is_refused() {
    types! {
        struct Id(#[schemars(regex(pattern = "^a"))] String);
        struct TwoPatterns(#[schemars(regex(pattern = "z$"))] Id);
        struct Backwards(#[schemars(range(min = 5, max = 1))] u8);
        struct BeyondType(#[schemars(range(min = 300))] u8);
        struct MailList(#[schemars(email)] Vec<String>);
        struct Unknown(#[schemars(extend("contains" = {"const": 1}))] Vec<u8>);
        struct Idle(#[schemars(extend("minimum" = 1))] String);
    }
    assert_refused::<TwoPatterns>("v", "covers both");
    assert_refused::<Backwards>("v", "correct the bounds");
    assert_refused::<BeyondType>("v", "correct the bounds");
    assert_refused::<MailList>("v", "inner(..)");
    assert_refused::<Unknown>("v", "`contains`");
    assert_refused::<Idle>("v", "only to numbers");
}

#[test]
fn a_parameter_constraint_that_schemars_would_drop_is_refused() {
    /// Misplaces a range.
    #[tool(read)]
    async fn misplaced(#[schemars(range(max = 9))] amounts: Vec<u32>) -> usize {
        amounts.len()
    }
    /// Places a range well.
    #[tool(read)]
    async fn placed(#[schemars(inner(range(max = 9)))] amounts: Option<Vec<Cents>>) -> bool {
        amounts.is_some()
    }
    let error = Toolbox::<()>::builder().tool::<misplaced>().build().unwrap_err().to_string();
    assert!(error.contains("`amounts`") && error.contains("inner(range(..))"), "{error}");
    Toolbox::<()>::builder().tool::<placed>().build().unwrap();
}
