//! Calls over MCP's stdio transport, to our server and to rmcp's. Each server is this program in a child process.
//!
//! With `--gateway PROGRAM` it compares the gateway with a bare relay, both in front of rmcp's server.

mod client;
mod relay;

use std::{env, fs, process::Command};

use anyhow::{Result, bail, ensure};
use client::Client;
use contract_benchmarks::{
    inputs,
    rmcp_server::RmcpServer,
    rounds::{Rounds, calling, print_heading},
    tools::{self, Arguments, Basket, Listing, Order},
};
use contract_runtime::mcp::Server;
use rmcp::{ServiceExt, transport::stdio_pipes};
use serde_json::json;

/// Where the system places a server's threads changes its speed for as long as it lives, so one pair says little.
const PAIRS: usize = 15;
const ROUNDS: usize = 9;
const SERVERS: [&str; 2] = ["ours", "rmcp"];

#[tokio::main]
async fn serve(name: &str) -> Result<()> {
    match name {
        "ours" => Server::new("benchmark", "1", tools::builder().build()?).serve_stdio(()).await?,
        "rmcp" => drop(RmcpServer::default().serve(stdio_pipes()).await?.waiting().await?),
        "relay" => relay::serve("rmcp").await?,
        _ => bail!("there is no server `{name}`"),
    }
    Ok(())
}

fn params<A: Arguments>(arguments: &str) -> String {
    format!(r#"{{"name":"{}","arguments":{arguments}}}"#, A::TOOL)
}

/// The calls per second of a fresh pair of servers, and ours as a share of rmcp's.
fn speeds(servers: &mut [Command; 2], params: &str, calls: u32, in_flight: u32) -> Result<[f64; 3]> {
    let [ours, rmcp] = servers.each_mut().map(Client::start);
    let mut clients = [ours?, rmcp?];
    let [ours, rmcp] = clients.each_mut().map(|client| client.result_of(params));
    let (ours, rmcp) = (ours?, rmcp?);
    ensure!(ours == rmcp, "the results differ: {ours} and {rmcp}");

    let contenders = clients.each_mut().map(|client| calling(move || client.call(params, calls, in_flight)));
    let rounds = Rounds::run(ROUNDS, contenders)?;
    clients.into_iter().try_for_each(Client::finish)?;
    let [ours, rmcp] = [0, 1].map(|index| rounds.median(|round| f64::from(calls) / round[index]));
    Ok([ours, rmcp, rounds.median(|[ours, rmcp]| rmcp / ours)])
}

fn print_speed(
    servers: &mut [Command; 2],
    label: &str,
    params: &str,
    calls: u32,
    in_flight: u32,
) -> Result<()> {
    let pairs = (0..PAIRS).map(|_| speeds(servers, params, calls, in_flight)).collect::<Result<Vec<_>>>()?;
    let [ours, rmcp, share] = [0, 1, 2].map(|index| {
        let mut figures: Vec<_> = pairs.iter().map(|pair| pair[index]).collect();
        figures.sort_by(f64::total_cmp);
        figures
    });
    let (middle, least, most) = (PAIRS / 2, share[0], share[PAIRS - 1]);
    println!(
        "| {label} | {in_flight} | {:.0} | {:.0} | **{:.2}** | {least:.2} to {most:.2} |",
        ours[middle], rmcp[middle], share[middle]
    );
    Ok(())
}

fn print_memory(name: &str, server: &mut Command, params: &str) -> Result<()> {
    let (mut client, mut made) = (Client::start(server)?, 0);
    print!("| {name} |");
    for calls in [1_000, 10_000, 50_000, 100_000] {
        client.call(params, calls - made, 16)?;
        made = calls;
        print!(" {} |", client.resident_memory()?);
    }
    println!();
    client.finish()
}

fn compare(servers: &mut [Command; 2]) -> Result<()> {
    let (order, basket) = (params::<Order>(inputs::ORDER), params::<Basket>(&inputs::basket(5)?));
    print_heading(&["Call", "In flight", "Ours, calls/s", "rmcp, calls/s", "Ours / rmcp", "Range"]);
    for in_flight in [1, 16] {
        print_speed(servers, "24 B", &order, 500, in_flight)?;
        print_speed(servers, "250 B", &basket, 500, in_flight)?;
    }
    print_speed(servers, "33 kB of rows", &params::<Basket>(&inputs::basket(inputs::ROWS_IN_33_KB)?), 10, 1)?;
    print_speed(servers, "A result of 33 kB", &params::<Listing>(inputs::ORDER), 10, 1)?;

    print_heading(&["Resident memory after", "1,000 calls", "10,000", "50,000", "100,000"]);
    SERVERS.into_iter().zip(servers).try_for_each(|(name, server)| print_memory(name, server, &basket))
}

fn this_program_as(name: &str) -> Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.arg(name);
    Ok(command)
}

/// Puts rmcp's server behind the gateway at `program`, and behind the relay.
fn compare_gateway(program: &str) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let config = folder.path().join("mcp.json");
    let tools = json!({Order::TOOL: "read", Basket::TOOL: "read", Listing::TOOL: "read"});
    let server = json!({"command": env::current_exe()?, "args": ["rmcp"], "tools": tools});
    fs::write(&config, json!({"mcpServers": {"shop": server}}).to_string())?;
    let gateway = |arguments: &[&str]| {
        let mut command = Command::new(program);
        command.arg("--config").arg(&config).args(arguments);
        command
    };
    let pinned = gateway(&["pin", "--yes"]).output()?;
    ensure!(pinned.status.success(), "{}", String::from_utf8_lossy(&pinned.stderr));
    compare(&mut [gateway(&["mcp"]), this_program_as("relay")?])
}

fn main() -> Result<()> {
    match &env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => compare(&mut [this_program_as("ours")?, this_program_as("rmcp")?]),
        [name] => serve(name),
        [flag, program] if flag == "--gateway" => compare_gateway(program),
        _ => bail!("the only option is --gateway PROGRAM"),
    }
}
