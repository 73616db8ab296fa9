//! Prints exports and whole requests as JSON lines, for the vendors' SDKs to judge in `tests/interop/sdks`.

#[path = "../../tests/wire/hostile.rs"]
mod hostile;
mod replies;
mod requests;
#[path = "../../tests/export/zoo.rs"]
mod zoo;

use anyhow::Result;
use contract_runtime::{DynamicTool, Provider, Toolbox, provider::ExportOptions, schema::InputSchema};
use serde_json::{Map, Value, json};

#[tokio::main]
async fn main() -> Result<()> {
    let patterns = patterns()?;
    for &provider in Provider::ALL {
        let print = |name: &str, kind: &str, value: Value| {
            println!("{}", json!({"provider": provider, "name": name, kind: value}));
        };
        print("every portable type", "tools", zoo::portable().export(provider)?);
        print("patterns", "tools", patterns.export(provider)?);
        print(
            "a verdict",
            "output_format",
            provider.output_format("verdict", &InputSchema::of::<zoo::Verdict>()?)?,
        );

        let options = ExportOptions::new().with_non_strict(["bounded", "enums"]);
        print("some not strict", "tools", zoo::portable().export_with(provider, &options)?);

        for (name, request) in requests::second_turns(provider).await? {
            print(name, "request", request);
        }

        match provider {
            Provider::OpenAiChat | Provider::OpenAiResponses => {
                print("recursion", "tools", zoo::recursive().export(provider)?);
                print(
                    "a task",
                    "output_format",
                    provider.output_format("task", &InputSchema::of::<zoo::Task>()?)?,
                );
            }
            Provider::Anthropic | Provider::Bedrock => {
                let options = ExportOptions::new().with_non_strict(["plan", "archive"]);
                print("recursion, not strict", "tools", zoo::recursive().export_with(provider, &options)?);
            }
            _ => {}
        }
    }
    for (provider, _, request) in (0..hostile::SEEDS).flat_map(hostile::requests) {
        println!("{}", json!({"provider": provider, "history": request}));
    }
    println!("{}", json!({"arguments": zoo::arguments()}));
    Ok(())
}

/// One tool with the zoo's patterns, and with random ones that the checker takes.
fn patterns() -> Result<Toolbox> {
    let mut random = fastrand::Rng::with_seed(7);
    let made_up = (0..300).map(|_| random_pattern(&mut random, 2));
    let listed = zoo::PATTERNS.iter().map(|(pattern, ..)| (*pattern).to_owned());
    let strings = listed.chain(made_up).map(|pattern| json!({"type": "string", "pattern": pattern}));
    let enforced = strings.filter(|string| InputSchema::from_json(object([string.clone()])).is_ok());
    let tool =
        DynamicTool::read("patterns", "Take patterns.", object(enforced), |_| Box::pin(async { Ok(true) }));
    Ok(Toolbox::builder().tools(tool).build()?)
}

fn object(fields: impl IntoIterator<Item = Value>) -> Value {
    let fields: Map<_, _> = (0..).map(|index| format!("text_{index}")).zip(fields).collect();
    json!({"type": "object", "properties": fields, "required": fields.keys().collect::<Vec<_>>()})
}

fn random_pattern(random: &mut fastrand::Rng, depth: u8) -> String {
    const ATOMS: &[&str] =
        &["a", "é", ".", r"\d", r"\W", r"\.", r"\n", "[a-f_]", r"[^\s/]", r"[\w-]", r"\x41"];
    const MARKS: &[&str] = &["^", "$", "|", r"\b"];
    const COUNTS: &[&str] = &["", "", "", "*", "+", "?", "+?", "{2}", "{0,3}", "{2,}"];
    let mut pattern = String::new();
    for _ in 0..random.usize(1..5) {
        match random.u8(..6) {
            0 => {
                pattern.extend(random.choice(MARKS).copied());
                continue;
            }
            1 if depth > 0 => pattern.extend(["(", &random_pattern(random, depth - 1), ")"]),
            _ => pattern.extend(random.choice(ATOMS).copied()),
        }
        pattern.extend(random.choice(COUNTS).copied());
    }
    pattern
}
