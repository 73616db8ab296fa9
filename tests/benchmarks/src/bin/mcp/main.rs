//! Calls over MCP's stdio transport, to our server and to rmcp's. Each server is this program in a child process.

mod client;

use std::env;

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

/// Where the system places a server's threads changes its speed for as long as it lives, so one pair says little.
const PAIRS: usize = 15;
const ROUNDS: usize = 9;
const SERVERS: [&str; 2] = ["ours", "rmcp"];

#[tokio::main]
async fn serve(name: &str) -> Result<()> {
    match name {
        "ours" => Server::new("benchmark", "1", tools::builder().build()?).serve_stdio(()).await?,
        "rmcp" => drop(RmcpServer::default().serve(stdio_pipes()).await?.waiting().await?),
        _ => bail!("the servers are {SERVERS:?}"),
    }
    Ok(())
}

fn params<A: Arguments>(arguments: &str) -> String {
    format!(r#"{{"name":"{}","arguments":{arguments}}}"#, A::TOOL)
}

/// The calls per second of a fresh pair of servers, and ours as a share of rmcp's.
fn speeds(params: &str, calls: u32, in_flight: u32) -> Result<[f64; 3]> {
    let [ours, rmcp] = SERVERS.map(Client::start);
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

fn print_speed(label: &str, params: &str, calls: u32, in_flight: u32) -> Result<()> {
    let pairs = (0..PAIRS).map(|_| speeds(params, calls, in_flight)).collect::<Result<Vec<_>>>()?;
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

fn print_memory(server: &str, params: &str) -> Result<()> {
    let (mut client, mut made) = (Client::start(server)?, 0);
    print!("| {server} |");
    for calls in [1_000, 10_000, 50_000, 100_000] {
        client.call(params, calls - made, 16)?;
        made = calls;
        print!(" {} |", client.resident_memory()?);
    }
    println!();
    client.finish()
}

fn main() -> Result<()> {
    if let Some(name) = env::args().nth(1) {
        return serve(&name);
    }
    let (order, basket) = (params::<Order>(inputs::ORDER), params::<Basket>(&inputs::basket(5)?));
    print_heading(&["Call", "In flight", "Ours, calls/s", "rmcp, calls/s", "Ours / rmcp", "Range"]);
    for in_flight in [1, 16] {
        print_speed("24 B", &order, 500, in_flight)?;
        print_speed("250 B", &basket, 500, in_flight)?;
    }
    print_speed("33 kB of rows", &params::<Basket>(&inputs::basket(inputs::ROWS_IN_33_KB)?), 10, 1)?;
    print_speed("A result of 33 kB", &params::<Listing>(inputs::ORDER), 10, 1)?;

    print_heading(&["Resident memory after", "1,000 calls", "10,000", "50,000", "100,000"]);
    SERVERS.into_iter().try_for_each(|server| print_memory(server, &basket))
}
