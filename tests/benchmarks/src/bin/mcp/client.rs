//! An MCP client that does as little as it can, so that the server's cost shows.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdin, ChildStdout, Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

pub struct Client {
    server: Child,
    requests: ChildStdin,
    responses: BufReader<ChildStdout>,
    last_id: u64,
    line: String,
}

impl Client {
    /// Starts a server, and opens a session with it.
    pub fn start(server: &mut Command) -> Result<Self> {
        let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let requests = server.stdin.take().context("no pipe to the server")?;
        let responses = BufReader::new(server.stdout.take().context("no pipe from the server")?);
        let mut client = Self { server, requests, responses, last_id: 0, line: String::new() };

        let info = json!({"name": "benchmark", "version": "1"});
        let opening = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info});
        client.send("initialize", &opening.to_string())?;
        client.receive()?;
        writeln!(client.requests, r#"{{"jsonrpc":"2.0","method":"notifications/initialized"}}"#)?;
        Ok(client)
    }

    /// Makes one call, and gives its result.
    pub fn result_of(&mut self, params: &str) -> Result<Value> {
        self.send("tools/call", params)?;
        Ok(serde_json::from_str::<Value>(self.receive()?)?["result"].take())
    }

    /// Makes `count` calls, of which up to `in_flight` wait for an answer at once. Each must succeed.
    pub fn call(&mut self, params: &str, count: u32, in_flight: u32) -> Result<()> {
        for step in 0..count + in_flight {
            if step >= in_flight {
                let response = self.receive()?;
                ensure!(response.contains(r#""structuredContent":"#), "a call failed: {response}");
            }
            if step < count {
                self.send("tools/call", params)?;
            }
        }
        Ok(())
    }

    /// The server's resident memory as Linux words it, such as `4096 kB`.
    pub fn resident_memory(&self) -> Result<String> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.server.id()))?;
        Ok(status.lines().find_map(|line| line.strip_prefix("VmRSS:")).context("no VmRSS")?.trim().into())
    }

    /// Ends the session, and with it the server.
    pub fn finish(mut self) -> Result<()> {
        drop(self.requests);
        ensure!(self.server.wait()?.success(), "the server failed");
        Ok(())
    }

    fn send(&mut self, method: &str, params: &str) -> Result<()> {
        self.last_id += 1;
        let id = self.last_id;
        let request =
            format!("{{\"jsonrpc\":\"2.0\",\"id\":{id},\"method\":\"{method}\",\"params\":{params}}}\n");
        Ok(self.requests.write_all(request.as_bytes())?)
    }

    fn receive(&mut self) -> Result<&str> {
        self.line.clear();
        ensure!(self.responses.read_line(&mut self.line)? > 0, "the server has left");
        Ok(&self.line)
    }
}
