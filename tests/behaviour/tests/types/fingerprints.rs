//! The fingerprints of the first release. One changed byte makes stored approvals stale, so the file never changes.

use std::{
    collections::{BTreeSet, HashSet, VecDeque},
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    num::{NonZeroI8, NonZeroU32},
    path::PathBuf,
    time::{Duration, SystemTime},
};

use contract_runtime::{Approvals, Approved, Call, DynamicTool, Entries, ToolError, Toolbox, tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::defaults::present;

macro_rules! stored {
    ($($item:item)*) => { $(#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)] $item)* };
}

stored! {
    #[derive(Default)]
    #[serde(rename_all = "snake_case")]
    enum Direction { /** Towards the top. */ #[default] Up, Down, /** To the side. */ FarLeft }
    enum External { Nothing, Text(String), Pair(u8, u8), Span { from: u8, to: u8 } }
    #[serde(tag = "kind")]
    enum Internal { Dot, Disc { radius: f64 }, Paged(Page) }
    #[serde(tag = "type", content = "value")]
    enum Adjacent { Off, Level(i16), At { x: f32 } }
    #[serde(untagged)]
    enum Untagged { Id(u32), Name(String), Point { x: i8, note: Option<String> } }
    struct Code(#[schemars(length(min = 2, max = 8), regex(pattern = "^[A-Z]+$"))] String);
    struct Percent(#[schemars(range(max = 100))] u8);
    #[serde(deny_unknown_fields, rename_all = "camelCase")]
    struct Bounded {
        #[schemars(range(min = 1, max = 50_000))] whole_cents: u32,
        #[schemars(range(min = 0.5, max = 9.5))] ratio: f64,
        #[schemars(range(min = 10))] share: Option<Percent>,
        #[schemars(length(max = 4))] code: Code,
        #[schemars(length(min = 1, max = 3), inner(length(max = 8)))] tags: Vec<String>,
        #[schemars(email)] mail: String,
        #[schemars(url)] link: Option<String>,
    }
    struct Page { #[serde(default = "ten")] limit: u32, after: Option<String> }
    struct Flattened { id: u8, #[serde(flatten)] page: Page }
    struct FlattenedEnum { id: u8, #[serde(flatten)] shape: Internal }
    struct Task { title: String, subtasks: Vec<Task>, next: Option<Box<Task>> }
    struct Folder { files: Vec<File> }
    struct File { unpacked: Option<Folder> }
    enum Expression { Number(i32), Sum(Vec<Expression>), Negative(Box<Expression>) }
    #[serde(default)]
    struct Options { ratio: f32, cap: Option<u32>, none: Option<u32>, way: Direction, name: String, on: bool }
    struct Defaults {
        #[serde(default)] count: i64,
        #[serde(default)] list: Vec<String>,
        #[serde(default)] options: Options,
        #[serde(default = "digits")] set: HashSet<u8>,
        #[serde(default = "new_year")] day: chrono::NaiveDate,
        #[serde(default = "disc")] shape: Internal,
        #[serde(default, skip_serializing_if = "Option::is_none")] note: Option<String>,
        #[serde(default, deserialize_with = "present")] hidden: Option<String>,
    }
    struct Keywords { minimum: u8, default: bool, items: Vec<u8>, properties: String, #[serde(rename = "$ref")] to: u8 }
}

impl Default for Options {
    fn default() -> Self {
        Self { ratio: 0.1, cap: Some(5), none: None, way: Direction::Down, name: "é\"".into(), on: true }
    }
}

fn ten() -> u32 {
    10
}

fn digits() -> HashSet<u8> {
    (1..=12).collect()
}

fn new_year() -> chrono::NaiveDate {
    "2030-01-01".parse().unwrap()
}

fn disc() -> Internal {
    Internal::Disc { radius: 1.0 }
}

/// A write for each type. It takes a list of them, so that one call fits all.
macro_rules! writes {
    ($($name:ident: $type:ty,)*) => {
        $(
            /// Takes one type.
            #[tool(write)]
            async fn $name(_: &Approved, v: Vec<$type>) -> usize {
                v.len()
            }
        )*
        fn typed() -> Toolbox {
            Toolbox::builder().approvals(Approvals::in_memory().0)$(.tool::<$name>())*.build().unwrap()
        }
    };
}

writes! {
    boolean: bool, unit: (), text: String, letter: char, path: PathBuf,
    byte: u8, short: i16, word: u32, long: i64, unsigned_long: u64, wide: i128, unsigned_wide: u128,
    single: f32, double: f64, positive: NonZeroU32, nonzero: NonZeroI8,
    optional: Option<u16>, optional_enum: Option<Direction>, optional_union: Option<Adjacent>,
    pair: (u32, u32), array: [u8; 4], set: BTreeSet<String>, queue: VecDeque<Option<bool>>,
    entries: Entries<String, u32>,
    id: uuid::Uuid, address: IpAddr, address_4: Ipv4Addr, address_6: Ipv6Addr,
    duration: Duration, system_time: SystemTime,
    instant: chrono::DateTime<chrono::Utc>, day: chrono::NaiveDate, time: chrono::NaiveTime,
    local: chrono::NaiveDateTime, timestamp: jiff::Timestamp, civil_day: jiff::civil::Date,
    signed_duration: jiff::SignedDuration,
    plain: Direction, external: External, internal: Internal, adjacent: Adjacent, untagged: Untagged,
    result: Result<u8, String>, range: std::ops::Range<u8>,
    newtype: Code, bounded: Bounded, flattened: Flattened, flattened_enum: FlattenedEnum,
    recursive: Task, mutual: Folder, expression: Expression,
    options: Options, defaults: Defaults, keywords: Keywords,
}

async fn fingerprint(toolbox: &Toolbox, tool: &str, arguments: &str) -> Value {
    let outcome = toolbox.dispatch(&(), &Call::new("1", tool, arguments)).await;
    let proposal = outcome.proposal().unwrap_or_else(|| panic!("{tool}: {}", outcome.model_text()));
    proposal.fingerprint().to_string().into()
}

fn golden() -> Value {
    serde_json::from_str(include_str!("fingerprints-1.json")).unwrap()
}

#[tokio::test]
async fn derived_types_keep_their_fingerprints() {
    let (toolbox, mut found) = (typed(), Map::new());
    for contract in toolbox.contracts() {
        found.insert(contract.name().into(), fingerprint(&toolbox, contract.name(), r#"{"v":[]}"#).await);
    }
    assert_eq!(Value::from(found), golden()["typed"]);
}

#[tokio::test]
async fn parameters_and_the_version_keep_their_fingerprint() {
    /// Has constraints and defaults on its own parameters.
    #[tool(write, version = "2")]
    async fn refund(
        _: &Approved,
        #[schemars(regex(pattern = r"^order-\d+$"))] order: String,
        #[schemars(range(min = 1))] share: Percent,
        #[serde(default = "ten")] cents: u32,
        note: Option<String>,
    ) -> String {
        format!("{order} {share:?} {cents} {note:?}")
    }
    let toolbox = Toolbox::builder().approvals(Approvals::in_memory().0).tool::<refund>().build().unwrap();
    let arguments = json!({"order": "order-1", "share": 1, "cents": null, "note": null}).to_string();
    assert_eq!(fingerprint(&toolbox, "refund", &arguments).await, golden()["parameters"]);
}

/// Each of these schemas has the one optional property `v`.
#[tokio::test]
async fn run_time_schemas_keep_their_fingerprints() {
    for case in golden()["run_time"].as_array().unwrap() {
        let tool = DynamicTool::write("tool", "Takes one schema.", case["schema"].clone(), |_, _| {
            Box::pin(async { Ok::<_, ToolError>(Value::Null) })
        });
        let toolbox = Toolbox::builder().approvals(Approvals::in_memory().0).tools(tool).build().unwrap();
        assert_eq!(
            fingerprint(&toolbox, "tool", r#"{"v":null}"#).await,
            case["fingerprint"],
            "{}",
            case["schema"]
        );
    }
}
