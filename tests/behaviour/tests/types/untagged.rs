use serde_json::json;

use crate::support::{assert_refused, exact, parse, types};

macro_rules! untagged {
    ($($name:ident $variants:tt)*) => { types! { $(#[serde(untagged)] enum $name $variants)* } };
}

types! {
    struct Point { x: u8, y: u8 }
    enum Mode { Auto }
}

#[test]
fn variants_that_serde_would_confuse_are_refused() {
    untagged! {
        IgnoresKey { A { x: u8 }, B { x: u8, y: u8 } }
        FillsOption { B { x: u8, y: Option<u8> }, A { x: u8 } }
        FillsDefault { B { x: u8, #[serde(default)] y: u8 }, A { x: u8 } }
        ReadsArray { Point(Point), List(Vec<u8>) }
        IgnoresRange { Small(#[schemars(range(max = 9))] u32), Large(u32) }
        IgnoresPattern { Id(#[schemars(regex(pattern = "^a"))] String), Name(String) }
        IgnoresFormat { Mail(#[schemars(email)] String), Name(String) }
        IgnoresRepeats { Set(std::collections::BTreeSet<u8>), List(Vec<u16>) }
        Overflows { Narrow(f32), Wide(f64) }
        ReadsUnit { Mode(Mode), Other { #[serde(rename = "Auto")] auto: Option<u8> } }
        Same { Name(String), Title(String) }
        Shadowed { Float(f64), Whole(i32) }
        Cautious { Letter(char), Word(String) }
        TwoUnits { Yes, No }
        Nested { A(Vec<Point>), B(Vec<Point3>) }
    }
    types! { struct Point3 { x: u8, y: u8, z: u8 } }
    macro_rules! refused {
        ($($name:ty),*) => { $(assert_refused::<$name>("v", "variant 2 as variant 1");)* };
    }
    refused!(IgnoresKey, FillsOption, FillsDefault, ReadsArray, IgnoresRange, IgnoresPattern, IgnoresFormat);
    refused!(IgnoresRepeats, Overflows, ReadsUnit, Same, Shadowed, Cautious, TwoUnits, Nested);
}

#[test]
fn the_more_specific_variant_first_is_exact() {
    untagged! { E { B { x: u8, y: u8 }, A { x: u8 } } }
    exact::<E>();
    assert_eq!(parse(json!({"x": 1, "y": 2})), Some(E::B { x: 1, y: 2 }));
    assert_eq!(parse(json!({"x": 1})), Some(E::A { x: 1 }));
    assert_eq!(parse::<E>(json!({"x": 1, "y": 300})), None);
}

#[test]
fn denying_unknown_fields_is_exact() {
    types! {
        #[serde(untagged, deny_unknown_fields)]
        enum E { A { x: u8 }, B { x: u8, y: u8 } }
    }
    exact::<E>();
    assert_eq!(parse(json!({"x": 1, "y": 2})), Some(E::B { x: 1, y: 2 }));
}

#[test]
fn variants_of_different_shapes_work() {
    untagged! {
        Scalar { Nothing, Flag(bool), Small(u8), Whole(i64), Float(f64), Mode(Mode), Text(String) }
        OneOrMany { One(Point), Many(Vec<Point>) }
        Tuples { Two(u8, u8), Three(u8, u8, u8) }
    }
    exact::<Option<Scalar>>();
    exact::<OneOrMany>();
    exact::<Tuples>();
    assert_eq!(parse(json!(250.0)), Some(Scalar::Small(250)));
    assert_eq!(parse(json!(256)), Some(Scalar::Whole(256)));
    assert_eq!(parse(json!([])), Some(OneOrMany::Many(vec![])));
}

#[test]
fn one_untagged_variant_among_tagged_ones_is_checked_too() {
    types! {
        enum Fine { Auto, #[serde(untagged)] Named(String) }
        #[serde(tag = "kind")]
        enum Confused { Dot, #[serde(untagged)] Any { kind: String, size: u8 } }
    }
    exact::<Fine>();
    assert_eq!(parse(json!("Auto")), Some(Fine::Auto));
    assert_refused::<Confused>("v", "untagged variant 2");
}

#[test]
fn serde_does_not_hold_a_variant_to_a_required_option() {
    untagged! {
        Missing { B { x: u8, #[schemars(required)] y: Option<u8> }, A { x: u8 } }
        Null { Set { #[schemars(required)] y: Option<u8> }, Clear { y: () } }
        Content { Tagged(Adjacent), Plain { t: String } }
        Apart { B { x: u8, #[schemars(required)] y: Option<u8> }, A { z: u8 } }
    }
    types! {
        #[serde(tag = "t", content = "c")]
        enum Adjacent { Limit(Option<u8>) }
    }
    assert_refused::<Missing>("v", "variant 2 as variant 1");
    assert_refused::<Null>("v", "variant 2 as variant 1");
    assert_refused::<Content>("v", "variant 2 as variant 1");
    exact::<Apart>();
}

#[test]
fn the_unit_variant_of_a_tagged_enum_takes_more_than_its_schema() {
    types! {
        #[serde(tag = "kind", deny_unknown_fields)]
        enum Shape { Dot }
    }
    untagged! {
        IgnoresKey { Shape(Shape), Other { kind: String, size: u8 } }
        ReadsIndex { Shape(Shape), Other { kind: u8 } }
        ReadsArray { Shape(Shape), List(Vec<u8>) }
        OneOrMany { One(Shape), Many(Vec<Shape>) }
    }
    assert_eq!(serde_json::from_str(r#"{"kind":"Dot","size":1}"#).ok(), Some(IgnoresKey::Shape(Shape::Dot)));
    assert_eq!(serde_json::from_str(r#"{"kind":0}"#).ok(), Some(ReadsIndex::Shape(Shape::Dot)));
    assert_eq!(serde_json::from_str("[0]").ok(), Some(ReadsArray::Shape(Shape::Dot)));
    assert_refused::<IgnoresKey>("v", "variant 2 as variant 1");
    assert_refused::<ReadsIndex>("v", "variant 2 as variant 1");
    assert_refused::<ReadsArray>("v", "variant 2 as variant 1");
    exact::<OneOrMany>();
}
