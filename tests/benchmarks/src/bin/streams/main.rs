//! Parsing a streamed reply that arrives in small chunks, beside parsing each of its events with `serde_json`.

mod formats;

use std::hint::black_box;

use anyhow::{Context, Result, ensure};
use contract_benchmarks::rounds::{Rounds, calling, print_heading};
use contract_runtime::{
    Provider,
    provider::{Reply, StreamParser},
};
use serde_json::Value;

const ROUNDS: usize = 7;
const STREAM_BYTES: [u32; 3] = [100_000, 1_000_000, 10_000_000];
const CHUNK_BYTES: usize = 64;
/// What one delta carries: about two tokens.
const PIECE: &str = "a parcel ";

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Text,
    Arguments,
    /// All the text in one delta, which shows whether an unfinished event is read again for each chunk.
    OneEvent,
}

struct Stream {
    provider: Provider,
    bytes: String,
    events: Vec<String>,
}

impl Stream {
    /// A stream of about `size` bytes that is known to parse, or `None` if the format has no such shape.
    fn new(provider: Provider, shape: Shape, size: u32) -> Result<Option<Self>> {
        let script = |whole: &str| match shape {
            Shape::Text | Shape::OneEvent => formats::text(provider, whole).map(Some),
            Shape::Arguments => formats::call(provider, whole),
        };
        let Some(empty) = script("")? else { return Ok(None) };
        let deltas = size as usize / formats::framed(provider, &(empty.delta)(PIECE)).len();
        let long = PIECE.repeat(size as usize / PIECE.len());
        let pieces = match shape {
            Shape::Text => vec![PIECE; deltas],
            Shape::Arguments => [&[r#"{"text":""#][..], &vec![PIECE; deltas], &[r#""}"#]].concat(),
            Shape::OneEvent => vec![long.as_str()],
        };
        let whole = pieces.concat();
        let formats::Script { opening, delta, closing } = script(&whole)?.context("the script is gone")?;

        let mut stream = Self { provider, bytes: String::new(), events: Vec::new() };
        for event in opening.into_iter().chain(pieces.into_iter().map(delta)).chain(closing) {
            stream.bytes.push_str(&formats::framed(provider, &event));
            stream.events.push(event.to_string());
        }
        let reply = stream.parse()?;
        let received = reply.calls().first().map_or(reply.text(), |call| call.arguments());
        ensure!(received == whole, "{provider} gave another reply than was sent");
        Ok(Some(stream))
    }

    fn parse(&self) -> Result<Reply> {
        let mut parser = StreamParser::new(self.provider);
        let on_text = |text: &str| _ = black_box(text);
        for chunk in self.bytes.as_bytes().chunks(CHUNK_BYTES) {
            parser.push(chunk, on_text)?;
        }
        Ok(parser.finish(on_text)?)
    }

    /// The baseline is handed whole events, and assembles nothing.
    fn parse_events(&self) -> Result<()> {
        for event in &self.events {
            black_box(serde_json::from_str::<Value>(event)?);
        }
        Ok(())
    }
}

fn print_row(provider: Provider, shape: Shape, label: &str) -> Result<()> {
    let [small, medium, large] = STREAM_BYTES.map(|size| Stream::new(provider, shape, size));
    let (Some(small), Some(medium), Some(large)) = (small?, medium?, large?) else { return Ok(()) };
    let streams = [&small, &medium, &large];
    let [first, second, third] = streams.map(|stream| calling(|| stream.parse()));
    let rounds = Rounds::run(ROUNDS, [first, second, third, calling(|| large.parse_events())])?;

    print!("| `{provider}` | {label} |");
    for (index, stream) in streams.into_iter().enumerate() {
        let bytes = f64::from(u32::try_from(stream.bytes.len())?);
        print!(" {:.1} |", rounds.median(|round| round[index]) * 1e9 / bytes);
    }
    println!(" {:.2} |", rounds.median(|[.., ours, baseline]| ours / baseline));
    Ok(())
}

fn main() -> Result<()> {
    print_heading(&["Format", "Stream", "ns/B at 100 kB", "at 1 MB", "at 10 MB", "Ours / `serde_json`"]);
    for (shape, label) in
        [(Shape::Text, "text"), (Shape::Arguments, "arguments"), (Shape::OneEvent, "one event")]
    {
        for &provider in Provider::ALL {
            print_row(provider, shape, label)?;
        }
    }
    Ok(())
}
