//! The time and heap that `build()` takes, for schemas of each shape at growing sizes.

use std::time::{Duration, Instant};

use contract_runtime::{DynamicTool, Toolbox};
use peak_alloc::PeakAlloc;
use serde_json::{Map, Value, json};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// The bytes of the largest schema among 238 tools of public MCP servers, GitHub's `projects_write`.
const LARGEST_REAL: usize = 7012;

/// Where the schema goes.
#[derive(Clone, Copy)]
enum Role {
    Input,
    Adapted,
    Output,
}

/// Makes a schema with so many parts.
type Shape = fn(usize) -> Value;

const CASES: [(&str, Role, Shape); 12] = [
    ("Fields like a real tool's", Role::Input, realistic),
    ("The same, with `adapt`", Role::Adapted, realistic),
    ("Maps and `not`, with `adapt`", Role::Adapted, open),
    ("One enum", Role::Input, |parts| only_field(json!({"enum": names(parts).collect::<Vec<_>>()}))),
    ("`oneOf` of constants", Role::Input, |parts| one_of(parts, |name| json!({"const": name}))),
    ("`oneOf` of tagged objects", Role::Input, |parts| one_of(parts, tagged)),
    ("Different patterns", Role::Input, |parts| patterns(parts, |name| format!(r"^{name}-\d{{1,8}}$"))),
    ("Copies of a large pattern", Role::Input, |parts| patterns(parts, |_| r"^\p{L}{1,100}$".into())),
    ("Different large patterns", Role::Input, |parts| {
        patterns(parts, |name| format!(r"^\p{{L}}{{1,100}}{name}$"))
    }),
    ("A chain of `$ref`s, as a result", Role::Output, |parts| chain(parts, 1)),
    ("The same, as arguments", Role::Input, |parts| chain(parts, 1)),
    ("Two `$ref`s in each link, with `adapt`", Role::Adapted, |parts| chain(parts, 2)),
];

fn main() {
    println!("\n| Schema | 7 kB | 70 kB | 700 kB |\n|---|---|---|---|");
    let mut refusals = Vec::new();
    for (label, role, shape) in CASES {
        print!("| {label} |");
        let mut last_refusal = None;
        for times in [1, 10, 100] {
            let schema = of_size(shape, times * LARGEST_REAL);
            let (time, heap, refusal) = measure(role, &schema);
            let verdict = if refusal.is_some() { "Refused: " } else { "" };
            print!(" {verdict}{:.1} ms, {} kB |", time.as_secs_f64() * 1e3, heap / 1000);
            last_refusal = refusal.or(last_refusal);
        }
        println!();
        refusals.extend(last_refusal.map(|refusal| format!("{label}: {refusal}")));
    }
    println!("\n{}", refusals.join("\n"));
}

/// The least time of three builds, the most heap, and the refusal if there is one.
fn measure(role: Role, schema: &Value) -> (Duration, usize, Option<String>) {
    let (mut least, mut heap, mut refusal) = (Duration::MAX, 0, None);
    for _ in 0..3 {
        let tool = |input| {
            DynamicTool::<()>::read("tool", "Does nothing.", input, |_| Box::pin(async { Ok(Value::Null) }))
        };
        let schema = schema.clone();
        HEAP.reset_peak_usage();
        let (before, started) = (HEAP.current_usage(), Instant::now());
        let tool = match role {
            Role::Input => tool(schema),
            Role::Adapted => tool(schema).adapt(),
            Role::Output => tool(object(Map::new())).output_schema(schema),
        };
        let built = Toolbox::builder().tools(tool).build();
        least = least.min(started.elapsed());
        heap = HEAP.peak_usage() - before;
        refusal = built.err().map(|error| error.to_string());
    }
    (least, heap, refusal)
}

fn of_size(shape: Shape, bytes: usize) -> Value {
    let bytes_of_100 = shape(100).to_string().len();
    shape(bytes * 100 / bytes_of_100)
}

fn names(count: usize) -> impl Iterator<Item = String> {
    (0..count).map(|n| format!("name_{n:05}"))
}

fn object(properties: Map<String, Value>) -> Value {
    let mut schema = json!({"type": "object"});
    schema["properties"] = properties.into();
    schema
}

fn fields(count: usize, field: impl Fn(&str) -> Value) -> Value {
    object(names(count).map(|name| (name.clone(), field(&name))).collect())
}

fn only_field(schema: Value) -> Value {
    object(Map::from_iter([("value".to_owned(), schema)]))
}

fn realistic(parts: usize) -> Value {
    fields(parts, |name| {
        json!({"type": "object", "description": format!("The settings of {name}."), "required": ["id"], "properties": {
            "id": {"type": "string", "minLength": 1, "description": "The id, as the listing gives it."},
            "state": {"type": "string", "enum": ["open", "closed", "all"], "default": "open"},
            "page": {"type": "integer", "minimum": 1, "maximum": 100},
            "labels": {"type": "array", "items": {"anyOf": [{"type": "string"}, {"type": "number"}]}},
        }})
    })
}

fn open(parts: usize) -> Value {
    fields(
        parts,
        |name| json!({"type": "object", "additionalProperties": {"type": "string", "not": {"const": name}}}),
    )
}

fn one_of(parts: usize, branch: fn(&str) -> Value) -> Value {
    only_field(json!({"oneOf": names(parts).map(|name| branch(&name)).collect::<Vec<_>>()}))
}

fn tagged(name: &str) -> Value {
    json!({"type": "object", "required": ["kind"], "properties": {"kind": {"const": name}, "id": {"type": "string"}}})
}

fn patterns(parts: usize, pattern: fn(&str) -> String) -> Value {
    fields(parts, |name| json!({"type": "string", "pattern": pattern(name)}))
}

/// Each link has `width` fields that refer to the next one.
fn chain(links: usize, width: usize) -> Value {
    let link = |next: usize| fields(width, |_| json!({"$ref": format!("#/$defs/{next:05}")}));
    let mut definitions: Map<_, _> = (0..links).map(|n| (format!("{n:05}"), link(n + 1))).collect();
    definitions.insert(format!("{links:05}"), json!({"type": "string"}));
    let mut schema = link(0);
    schema["$defs"] = definitions.into();
    schema
}
