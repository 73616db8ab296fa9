//! Tools with every kind of argument. The `sdk_samples` example shows them to the vendors' SDKs too.
#![expect(dead_code, unused_variables, reason = "only the schemas of these tools matter")]

use std::{
    collections::BTreeSet,
    net::Ipv4Addr,
    num::{NonZeroI8, NonZeroU8},
};

use contract_runtime::{Entries, Toolbox, tool};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Direction {
    /// Towards the top.
    Up,
    /// Towards the bottom.
    Down,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "kind")]
enum Internal {
    Dot,
    Disc { radius: f64 },
}

#[derive(Deserialize, JsonSchema)]
enum External {
    Nothing,
    Text(String),
    Span { from: u8, to: u8 },
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type", content = "value")]
enum Adjacent {
    Off,
    Level(i16),
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Untagged {
    Id(u32),
    Name(String),
}

/// Where a parcel goes.
#[derive(Deserialize, JsonSchema)]
struct Address {
    #[schemars(length(min = 1, max = 80))]
    street: String,
    floor: Option<i8>,
}

/// Its fields are named like keywords, which export must not take them for.
#[derive(Deserialize, JsonSchema)]
struct Keywords {
    minimum: u8,
    pattern: String,
    default: bool,
    format: String,
    items: Vec<u8>,
    properties: String,
    description: String,
    r#const: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Task {
    title: String,
    /// What must be done first.
    subtasks: Vec<Task>,
}

#[derive(Deserialize, JsonSchema)]
struct Folder {
    files: Vec<File>,
}

#[derive(Deserialize, JsonSchema)]
struct File {
    /// Its contents, if it is an archive.
    unpacked: Option<Folder>,
}

/// The class of a ticket.
#[derive(Deserialize, JsonSchema)]
pub struct Verdict {
    trend: Direction,
    /// How sure you are.
    #[schemars(range(min = 0, max = 100))]
    percent: u8,
    note: Option<String>,
}

fn ten() -> u32 {
    10
}

/// Take nothing.
#[tool(read)]
async fn nothing() {}

/// Take numbers.
#[tool(read)]
async fn numbers(
    small: u32,
    signed: i64,
    large: u64,
    single: f32,
    double: f64,
    positive: NonZeroU8,
    nonzero: NonZeroI8,
    huge: u128,
) {
}

/// Take bounded values.
#[tool(read)]
async fn bounded(
    /// The amount.
    #[schemars(range(min = 1, max = 50_000))]
    cents: u32,
    #[schemars(range(max = 5))] stars: Option<u8>,
    #[schemars(length(min = 1, max = 3), inner(length(max = 8)))] tags: Vec<String>,
    #[schemars(regex(pattern = r"^order-\d+$"))] id: String,
    #[serde(default = "ten")] limit: u32,
) {
}

/// Take strings with a format.
#[tool(read)]
async fn formats(
    id: uuid::Uuid,
    at: chrono::DateTime<chrono::Utc>,
    instant: jiff::Timestamp,
    day: chrono::NaiveDate,
    address: Ipv4Addr,
    #[schemars(url)] link: String,
    #[schemars(email)] mail: String,
    letter: char,
) {
}

/// Take collections.
#[tool(read)]
async fn collections(pair: (u32, u32), bytes: [u8; 4], set: BTreeSet<u32>, map: Entries<String, bool>) {}

/// Take enums.
#[tool(read)]
async fn enums(
    plain: Direction,
    optional: Option<Direction>,
    internal: Internal,
    external: Vec<External>,
    adjacent: Option<Adjacent>,
    untagged: Untagged,
) {
}

/// Take structs.
#[tool(read)]
async fn structs(
    /// The buyer's address.
    home: Address,
    stops: Vec<Address>,
    keywords: Keywords,
) {
}

/// Take a type that holds itself.
#[tool(read)]
async fn plan(
    /// The whole job.
    task: Task,
) {
}

/// Take two types that hold each other.
#[tool(read)]
async fn archive(root: Folder) {}

/// Tools that every provider takes.
pub fn portable() -> Toolbox {
    let builder = Toolbox::builder().tool::<nothing>().tool::<numbers>().tool::<bounded>().tool::<formats>();
    builder.tool::<collections>().tool::<enums>().tool::<structs>().build().unwrap()
}

pub fn recursive() -> Toolbox {
    Toolbox::builder().tool::<plan>().tool::<archive>().build().unwrap()
}

/// Valid arguments for each tool, with their keys in the schema's order.
pub fn arguments() -> Value {
    json!({
        "nothing": {},
        "numbers": {"small": u32::MAX, "signed": i64::MIN, "large": u64::MAX, "single": 0.5, "double": -2.25, "positive": 1, "nonzero": -1, "huge": 1},
        "bounded": {"cents": 50_000, "stars": null, "tags": ["a", "b"], "id": "order-1", "limit": null},
        "formats": {
            "id": "67e55044-10b1-426f-9247-bb680e5fe0c8",
            "at": "2030-01-31T09:30:00Z",
            "instant": "2030-01-31T09:30:00Z",
            "day": "2030-01-31",
            "address": "192.0.2.1",
            "link": "https://example.com/a",
            "mail": "ada@example.com",
            "letter": "é",
        },
        "collections": {"pair": [1, 2], "bytes": [0, 1, 2, 255], "set": [3, 1], "map": [{"key": "a", "value": true}]},
        "enums": {
            "plain": "up",
            "optional": null,
            "internal": {"kind": "Dot"},
            "external": ["Nothing", {"Text": "a"}, {"Span": {"from": 1, "to": 2}}],
            "adjacent": {"type": "Level", "value": -3},
            "untagged": 7,
        },
        "structs": {
            "home": {"street": "High Street", "floor": -1},
            "stops": [{"street": "Low Road", "floor": null}],
            "keywords": {
                "minimum": 1, "pattern": "", "default": true, "format": "", "items": [], "properties": "",
                "description": "", "const": "",
            },
        },
        "plan": {"task": {"title": "a", "subtasks": [{"title": "b", "subtasks": []}]}},
        "archive": {"root": {"files": [{"unpacked": {"files": [{"unpacked": null}]}}]}},
    })
}

/// Patterns, and whether OpenAI and Anthropic are sent each.
pub const PATTERNS: &[(&str, bool, bool)] = &[
    (r"^order-\d+$", true, true),
    (r"\S", true, true),
    (r"^(?:[a-z]{2,8}|[^\s.]+?)(-\w*)?$", true, true),
    (r"^$|^(a|b$)", true, true),
    (r"^a\\b\.\u00e9$", true, true),
    (r"^a{1,100}$", true, true),
    (r"^a{1,101}$", true, false),
    (r"^a{500,}$", true, false),
    (r"^(a{1,20}-){1,20}$", true, false),
    (r"\bword\b", false, false),
    (r"a\B", false, false),
    (r"^\p{L}+$", false, false),
    (r"^[\p{Lu}_]$", false, false),
    (r"^(?<year>\d{4})$", false, false),
    (r"^a(/|$).*", false, false),
    (r"^(a,|b$)+", false, false),
];
