use serde_json::json;

use crate::support::{assert_refused, closed, exact, names, parse, types};

types! {
    /// Which way to sort.
    enum Dir {
        /// Smallest first.
        Up,
        /// Largest first.
        Down,
    }
    enum Bare { Up, Down }
    struct Disc { r: f64 }
}

#[test]
fn each_tagging_becomes_any_of_closed_objects() {
    types! {
        #[serde(tag = "kind")]
        enum Internal { Dot, Disc { r: f64 } }
        enum External { Dot, Disc { r: f64 } }
        #[serde(tag = "kind", content = "of")]
        enum Adjacent { Dot, Disc { r: f64 } }
    }
    let (dot, disc, r) = (names(&["Dot"]), names(&["Disc"]), json!({"type": "number"}));
    let (tagged_dot, fields) = (closed(json!({"kind": dot})), closed(json!({"r": r})));
    assert_eq!(exact::<Internal>(), json!({"anyOf": [tagged_dot, closed(json!({"kind": disc, "r": r}))]}));
    assert_eq!(exact::<External>(), json!({"anyOf": [dot, closed(json!({"Disc": fields}))]}));
    assert_eq!(
        exact::<Adjacent>(),
        json!({"anyOf": [tagged_dot, closed(json!({"kind": disc, "of": fields}))]})
    );

    assert_eq!(parse(json!({"r": 2, "kind": "Disc"})), Some(Internal::Disc { r: 2.0 }));
    assert_eq!(parse::<Internal>(json!({"kind": "Dot", "r": 2})), None);
    assert_eq!(parse::<Internal>(json!(["Disc", 2])), None);
    assert_eq!(parse::<External>(json!({"Dot": null})), None);
}

#[test]
fn documented_unit_variants_become_one_enum_with_their_comments() {
    let description = "Which way to sort.\n\n- \"Up\": Smallest first.\n- \"Down\": Largest first.";
    assert_eq!(exact::<Dir>(), json!({"type": "string", "description": description, "enum": ["Up", "Down"]}));
}

#[test]
fn an_optional_enum_is_any_of_the_enum_and_null() {
    let expected = json!({"anyOf": [names(&["Up", "Down"]), {"type": "null"}]});
    assert_eq!(exact::<Option<Bare>>(), expected);
    assert_eq!(exact::<Option<Option<Box<Bare>>>>(), expected);
    assert_eq!(exact::<Option<Dir>>()["anyOf"], expected["anyOf"]);
    assert_eq!(exact::<Option<Dir>>()["description"], exact::<Dir>()["description"]);
}

#[test]
fn newtype_and_tuple_variants_work_in_each_tagging() {
    types! {
        #[serde(tag = "kind")]
        enum Internal { Disc(Disc), Sorted(Dir), Nested(External) }
        enum External { Disc(Disc), At(u8, u8), Count(u8), Empty {}, Nothing }
        #[serde(tag = "t", content = "c")]
        enum Adjacent { Disc(Disc), At(u8, u8), Maybe(Option<u8>) }
    }
    exact::<(Internal,)>();
    exact::<Adjacent>();
    assert_eq!(parse(json!({"kind": "Disc", "r": 1.5})), Some(Internal::Disc(Disc { r: 1.5 })));
    assert_eq!(parse(json!({"kind": "Sorted", "Down": null})), Some(Internal::Sorted(Dir::Down)));
}

#[test]
fn an_unknown_name_does_not_fall_to_other() {
    types! {
        #[serde(tag = "kind")]
        enum Event { Start, #[serde(other)] Unknown }
    }
    assert_eq!(parse(json!({"kind": "Unknown"})), Some(Event::Unknown));
    assert_eq!(parse::<Event>(json!({"kind": "Stop"})), None);
}

#[test]
fn a_field_named_like_the_tag_is_refused() {
    types! {
        #[serde(tag = "r")]
        enum Shape { Disc(Disc) }
    }
    assert_refused::<Shape>("v.r", "rename one");
}

#[test]
fn an_enum_without_variants_is_refused() {
    types! { enum Never {} }
    assert_refused::<Never>("v", "no value");
}

#[test]
fn a_128_bit_integer_is_refused_where_serde_buffers() {
    types! {
        #[serde(tag = "kind")]
        enum Internal { Big { n: u128 } }
        #[serde(tag = "t", content = "c")]
        enum Adjacent { Big(i128) }
        #[serde(untagged)]
        enum Untagged { Text(String), Big(Vec<i128>) }
        #[serde(untagged)]
        enum FallsThrough { Big(i128), Float(f64) }
        struct Big { n: i128 }
        struct Flat { id: u8, #[serde(flatten)] big: Big }
        enum External { Big(i128) }
    }
    assert_refused::<Internal>("v.n", "128-bit");
    assert_refused::<Adjacent>("v.c", "128-bit");
    assert_refused::<Untagged>("v[]", "128-bit");
    assert_refused::<FallsThrough>("v", "128-bit");
    assert_refused::<Flat>("v.n", "128-bit");
    exact::<External>();
}

#[test]
fn a_tag_cannot_stand_inside_a_scalar_or_a_list() {
    types! {
        #[serde(tag = "kind")]
        enum Holds<T> { Nothing, Value(T) }
        struct Id(String);
        struct Pair { first: Holds<Disc>, second: Holds<bool> }
    }
    macro_rules! refused {
        ($($name:ty),*) => { $(assert_refused::<Holds<$name>>("v", "variant \"Value\" holds no struct");)* };
    }
    refused!(String, bool, u8, f64, char, Vec<u8>, (u8, u8), Id, Option<String>, uuid::Uuid);
    assert_refused::<Pair>("v.second", "`content");
    exact::<Holds<()>>();
}
