//! Amounts of `rust_decimal` and `bigdecimal`. `tests/interop/schema` runs this file with their serde features on.

use std::borrow::Cow;

use bigdecimal::BigDecimal;
use contract_runtime::{
    Approved, Limits, Provider, Toolbox,
    agent::{Agent, Answer},
    schema::{InputSchema, OutputSchema},
    testing::{Harness, ScriptedModel, assert_contracts},
    tool,
};
use rust_decimal::Decimal;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

#[derive(Debug, Deserialize, JsonSchema)]
struct One<T> {
    v: T,
}

/// Reads values of one type. A write runs from the canonical form, so that must give the same.
fn reader<T: JsonSchema + DeserializeOwned + PartialEq>() -> impl Fn(&str) -> Result<T, String> {
    let (schema, limits) = (InputSchema::of::<One<T>>().unwrap(), Limits::default());
    move |value| {
        let text = format!(r#"{{"v": {value}}}"#);
        let read = schema.parse::<One<T>>(&text, &limits).map_err(|problems| problems.to_string())?;
        let canonical = schema.canonical(&text, &limits).unwrap();
        assert!(schema.parse::<One<T>>(&canonical, &limits).unwrap().v == read.v, "{text} and {canonical}");
        Ok(read.v)
    }
}

fn big(digits: &str) -> BigDecimal {
    digits.parse().unwrap()
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Price(#[schemars(range(min = 0.01))] Decimal);

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Bounded {
    Plain(#[schemars(range(min = 0.01, max = 500))] Decimal),
    Big(#[schemars(range(min = 0.01, max = 500))] BigDecimal),
    Optional(#[schemars(range(min = 0.01, max = 500))] Option<Decimal>),
    Newtype(#[schemars(range(max = 500))] Option<Price>),
    List(#[schemars(inner(range(min = 0.01, max = 500)))] Vec<Price>),
}

#[test]
fn a_range_holds_for_both_spellings_wherever_the_amount_stands() {
    let read = reader::<Bounded>();
    for place in ["plain", "big", "optional", "newtype", "list"] {
        let send = |amount: &str| match place {
            "list" => read(&format!(r#"{{"list": [1, {amount}]}}"#)),
            _ => read(&format!(r#"{{"{place}": {amount}}}"#)),
        };
        for inside in ["0.01", "19.99", "500", "5e2"] {
            assert_eq!(send(inside).unwrap(), send(&format!("\"{inside}\"")).unwrap(), "{place}");
        }
        for outside in ["9999", "-5", "0", "0.009", "500.0000000000000000001", "1e3"] {
            assert!(send(outside).is_err() && send(&format!("\"{outside}\"")).is_err(), "{place}: {outside}");
        }
    }
    assert_eq!(
        read(r#"{"plain": "09999"}"#).unwrap_err(),
        r#"- `v.plain`: expected a number from 0.01 to 500, got the string "09999""#
    );
}

#[test]
fn a_step_a_pattern_and_a_length_hold_for_both_spellings() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    enum Cents {
        Step(#[schemars(extend("multipleOf" = 0.01))] Decimal),
        Pattern(#[schemars(regex(pattern = r"^\d+(\.\d\d?)?$"))] BigDecimal),
        Length(#[schemars(length(max = 5))] Decimal),
    }
    let read = reader::<Cents>();
    for rule in ["Step", "Pattern", "Length"] {
        let send = |amount: &str| read(&format!(r#"{{"{rule}": {amount}}}"#));
        assert_eq!(send("19.99").unwrap(), send(r#""19.99""#).unwrap(), "{rule}");
        assert!(send("19.999").is_err() && send(r#""19.999""#).is_err(), "{rule}");
    }
}

#[test]
fn an_amount_is_exact_or_refused() {
    let (fixed, unlimited) = (reader::<Decimal>(), reader::<BigDecimal>());
    assert!(fixed("12345678901234567.89").unwrap_err().ends_with("send it as a string"));
    assert_eq!(fixed(r#""12345678901234567.89""#).unwrap().to_string(), "12345678901234567.89");
    assert!(fixed("1e-40").unwrap_err().contains("28 digits"));
    assert_eq!(fixed(r#""79228162514264337593543950335""#), Ok(Decimal::MAX));
    assert!(fixed(r#""0.00000000000000000000000000001e5""#).is_err());
    assert_eq!(unlimited("0.1"), Ok(big("0.1")));
    assert_eq!(unlimited("1e-40"), Ok(big("1e-40")));
    assert!(unlimited(r#""1e999999999""#).is_err());

    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let mut digits = |most| {
            (0..rng.usize(1..most)).map(|_| rng.choice(['0', '0', '7', '9']).unwrap()).collect::<String>()
        };
        let (whole, fraction, exponent) = (digits(24), digits(33), digits(3));
        let whole = whole.trim_start_matches('0');
        let mut literal = format!("{}.{fraction}", if whole.is_empty() { "0" } else { whole });
        if rng.u8(..4) == 0 {
            literal = format!("-{literal}e{exponent}");
        }
        let (value, quoted) = (big(&literal), format!("\"{literal}\""));
        assert_eq!(unlimited(&quoted), Ok(value.clone()));
        assert!(unlimited(&literal).ok().is_none_or(|got| got == value), "{literal}");
        for got in [fixed(&literal), fixed(&quoted)].into_iter().flatten() {
            assert_eq!(big(&got.to_string()), value, "{literal}");
        }
        assert!(Decimal::from_str_exact(&literal).is_err() || fixed(&quoted).is_ok(), "{literal}");
    }
}

#[test]
fn amounts_are_exact_behind_serdes_buffer_and_beside_defaults() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    #[serde(tag = "kind")]
    enum Payment {
        Card {
            fee: Decimal,
            #[serde(default)]
            retries: u8,
            amount: BigDecimal,
            rate: f64,
        },
    }
    let read = reader::<Payment>();
    let send = |fee| {
        read(&format!(r#"{{"fee": {fee}, "retries": null, "amount": 0.1, "rate": 0.5, "kind": "Card"}}"#))
    };
    assert_eq!(
        send("0.3"),
        Ok(Payment::Card { fee: Decimal::new(3, 1), retries: 0, amount: big("0.1"), rate: 0.5 })
    );
    assert!(send(r#""0.12345678901234567890123456789""#).is_err());
}

#[test]
fn a_decimal_with_another_schema_is_still_exact() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    enum Described {
        Number(#[schemars(with = "f64")] BigDecimal),
        Text(#[schemars(with = "String")] Decimal),
    }
    let read = reader::<Described>();
    assert_eq!(read(r#"{"Number": 0.1}"#), Ok(Described::Number(big("0.1"))));
    assert!(read(r#"{"Number": 12345678901234567.89}"#).is_err());
    assert_eq!(read(r#"{"Text": "0.1"}"#), Ok(Described::Text(Decimal::new(1, 1))));
    assert!(read(r#"{"Text": "0.12345678901234567890123456789"}"#).is_err());
}

#[test]
fn a_type_of_ones_own_with_two_spellings_keeps_its_bounds_and_its_words() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Page<const WITH_UNIT: bool>(Value);

    impl<const WITH_UNIT: bool> JsonSchema for Page<WITH_UNIT> {
        fn schema_name() -> Cow<'static, str> {
            "Page".into()
        }

        fn json_schema(_: &mut SchemaGenerator) -> Schema {
            let pattern = if WITH_UNIT { r"^\d+%$" } else { "." };
            json_schema!({"type": ["string", "integer"], "maximum": 9, "pattern": pattern})
        }
    }
    let read = reader::<Page<false>>();
    for fine in [json!(9), json!("9"), json!("last")] {
        assert_eq!(read(&fine.to_string()), Ok(Page(fine)));
    }
    for over in ["10", r#""10""#, r#""1_0""#, r#"" 10""#, r#""inf""#] {
        assert!(read(over).is_err(), "{over}");
    }
    // No string of this one is a number, so each of its spellings has its own rules.
    let read = reader::<Page<true>>();
    assert!(read("9").is_ok() && read(r#""50%""#).is_ok());
}

#[test]
fn a_result_has_its_amounts_as_plain_strings() {
    type Amounts = (Vec<Option<BigDecimal>>, Decimal);
    let (schema, limits) = (OutputSchema::of::<Amounts>().unwrap(), Limits::default());
    let amounts = (vec![Some(big("1e-9")), None, Some(big("-12e20"))], Decimal::new(1999, 2));
    assert_eq!(
        schema.encode(&amounts, &limits).unwrap(),
        r#"[["0.000000001",null,"-1200000000000000000000"],"19.99"]"#
    );
    assert!(schema.encode(&(vec![Some(big("1e999999999"))], Decimal::ONE), &limits).is_err());
}

/// Pay an amount.
#[tool(write, preview = format!("Pay {amount} and {tip}"))]
async fn pay(
    _: &Approved,
    #[schemars(range(min = 0.01, max = 500))] amount: Decimal,
    tip: BigDecimal,
) -> BigDecimal {
    big(&amount.to_string()) + tip
}

#[tokio::test]
async fn a_write_runs_with_the_amount_that_was_shown() {
    let desk = Harness::new((), |approvals| Toolbox::builder().approvals(approvals).tool::<pay>().build());
    assert_contracts(desk.toolbox());
    assert!(!desk.toolbox().export(Provider::OpenAiChat).unwrap().to_string().contains("x-amount"));
    assert_eq!(desk.call("pay", r#"{"amount": "9999", "tip": 0}"#).await.code(), "invalid_arguments");

    let held = desk.call("pay", r#"{"amount": "19.90", "tip": 0.10}"#).await;
    let shown = held.proposal().unwrap().preview().to_string();
    assert!(shown.starts_with("Pay 19.90 and 0.1\n"), "{shown}");
    desk.approve(&held).await;
    assert_eq!(desk.resume(&held).await.json(), Some(r#""20.00""#));
}

#[tokio::test]
async fn a_structured_answer_with_an_amount_out_of_range_is_repaired() {
    let model = ScriptedModel::new().text(r#"{"v": "-5"}"#).text(r#"{"v": 19.99}"#);
    let agent = Agent::builder(model).answer(Answer::new()).build().unwrap();
    let answer: One<Price> = agent.run(&(), "What is the total?").await.into_value().unwrap();
    assert_eq!(answer.v, Price(Decimal::new(1999, 2)));
}
