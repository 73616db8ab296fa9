use std::collections::BTreeMap;

use contract_runtime::{
    lock::{
        Impact::{Breaking, Compatible, ProseOnly},
        Lock,
    },
    schema::OutputSchema,
};
use schemars::JsonSchema;
use serde_json::{Value, json};

use crate::support::{lock, tool, worst};

macro_rules! types {
    ($($item:item)*) => { $(#[derive(JsonSchema)] $item)* };
}

fn giving<T: JsonSchema>() -> Lock {
    let schema = OutputSchema::of::<T>().unwrap().as_json().clone();
    lock(tool("t", json!({"type": "object"})).output_schema(schema))
}

#[track_caller]
fn assert_widens<Narrow: JsonSchema, Wide: JsonSchema>(path: &str) {
    assert_eq!(worst(&giving::<Narrow>(), &giving::<Wide>()), (Breaking, path.into()));
    assert_eq!(worst(&giving::<Wide>(), &giving::<Narrow>()), (Compatible, path.into()));
}

#[test]
fn widening_breaks_and_narrowing_is_compatible() {
    types! {
        struct Row<T> { cell: T }
        struct Sometimes { #[serde(skip_serializing_if = "String::is_empty")] cell: String }
        struct Tree<T> { leaf: T, more: Vec<Tree<T>> }
    }
    assert_widens::<u32, u64>("result");
    assert_widens::<u32, f64>("result");
    assert_widens::<String, Value>("result");
    assert_widens::<Row<u8>, Option<Row<u8>>>("result");
    assert_widens::<Vec<Row<u8>>, Vec<Row<i32>>>("result[].cell");
    assert_widens::<Row<String>, Sometimes>("result.cell");
    assert_widens::<BTreeMap<String, u8>, BTreeMap<String, u16>>("result.*");
    assert_widens::<BTreeMap<u8, u8>, BTreeMap<u8, u16>>("result.*");
    assert_widens::<(bool, u8), (bool, u16)>("result[1]");
    assert_widens::<Tree<u8>, Tree<u16>>("result.leaf");
    assert_widens::<Result<u8, bool>, Result<u16, bool>>("result.Ok");
}

#[test]
fn a_new_variant_breaks_its_reader() {
    types! {
        enum Two { Open, Shut }
        enum Three {
            Open,
            /// Half way.
            Ajar,
            Shut,
        }
        #[serde(tag = "kind")]
        enum Dot { Dot }
        #[serde(tag = "kind")]
        enum Shape { Disc { r: f64 }, Dot }
    }
    assert_widens::<Two, Three>("result");
    assert_widens::<Dot, Shape>("result");
}

#[test]
fn a_field_may_be_added_but_not_removed() {
    types! {
        struct Short { id: u8 }
        struct Long { id: u8, note: Option<String> }
        #[serde(deny_unknown_fields)]
        struct Closed { id: u8 }
    }
    assert_widens::<Long, Short>("result.note");
    assert_eq!(worst(&giving::<Closed>(), &giving::<Long>()).0, Breaking);
}

#[test]
fn renaming_a_type_or_documenting_a_variant_is_prose() {
    types! {
        enum State { Open, Shut }
        enum Renamed {
            /// Not shut.
            Open,
            Shut,
        }
        struct Other { id: u8 }
        struct Same { id: u8 }
    }
    assert_eq!(worst(&giving::<Vec<State>>(), &giving::<Vec<Renamed>>()), (ProseOnly, "result[]".into()));
    assert_eq!(worst(&giving::<Vec<Other>>(), &giving::<Vec<Same>>()).0, ProseOnly);
}

#[test]
fn a_change_that_cannot_be_ranked_breaks() {
    let excluding = |word| {
        let schema =
            json!({"type": "string", "not": {"$ref": "#/$defs/no"}, "$defs": {"no": {"const": word}}});
        lock(tool("t", json!({"type": "object"})).output_schema(schema))
    };
    assert_eq!(worst(&excluding("a"), &excluding("b")), (Breaking, "result".into()));
}
