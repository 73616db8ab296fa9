//! A folder with a configuration, and a host that talks to the gateway.

use std::{
    fs,
    path::PathBuf,
    process::{Output, Stdio},
    time::Duration,
};

use mcp_tests::Scripted;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStdout, Command},
    time,
};

pub struct Site {
    folder: TempDir,
    pub server: Scripted,
}

impl Site {
    pub async fn new() -> Self {
        // These characters mean something in a URL or to a shell.
        Self { folder: TempDir::with_prefix("it's 100%3F #").unwrap(), server: Scripted::start().await }
    }

    /// With these `tools` for the server `files`, pinned.
    pub async fn pinned(tools: Value) -> Self {
        let site = Self::new().await;
        site.configure(json!({"mcpServers": {"files": {"url": site.server.url, "tools": tools}}}));
        site.text(&["pin", "--yes"]).await;
        site
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn configure(&self, text: impl std::fmt::Display) {
        fs::write(self.file("mcp.json"), text.to_string()).unwrap();
    }

    pub fn spawn(&self, arguments: &[&str]) -> Child {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gateway"));
        command.args(arguments).arg("--config").arg(self.file("mcp.json")).current_dir("/");
        command.env_clear().env("URL", &self.server.url).env("KEY", "hunter2").kill_on_drop(true);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    pub async fn run(&self, arguments: &[&str], input: &str) -> Output {
        let mut child = self.spawn(arguments);
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes()).await;
        soon(child.wait_with_output()).await.unwrap()
    }

    /// The output of a command that must succeed.
    pub async fn text(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments, "").await;
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The message of a command that must fail, and not by a panic.
    pub async fn failure(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments, "").await;
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    pub async fn state(&self, id: &str) -> Value {
        serde_json::from_str::<Value>(&self.text(&["approvals", "show", id, "--json"]).await).unwrap()["state"].take()
    }

    pub async fn host(&self) -> Host {
        Host::of(self.spawn(&["mcp"])).await
    }
}

pub struct Host {
    gateway: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Host {
    pub async fn of(mut gateway: Child) -> Self {
        let mut host = Self { lines: BufReader::new(gateway.stdout.take().unwrap()).lines(), gateway };
        let info = json!({"name": "test", "version": "1"});
        host.request(
            "initialize",
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info}),
        )
        .await;
        host.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).await;
        host
    }

    async fn send(&mut self, message: Value) {
        self.gateway.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).await.unwrap();
    }

    async fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})).await;
        loop {
            let line = soon(self.lines.next_line()).await.unwrap().expect("the gateway has left");
            let mut message: Value = serde_json::from_str(&line).unwrap();
            if message.get("id").is_some() {
                return message["result"].take();
            }
        }
    }

    pub async fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": tool, "arguments": arguments})).await
    }

    pub async fn tools(&mut self) -> Vec<String> {
        let listed = self.request("tools/list", json!({})).await;
        listed["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
    }

    pub async fn until_told_of_a_change(&mut self) {
        while !soon(self.lines.next_line()).await.unwrap().unwrap().contains("tools/list_changed") {}
    }

    pub async fn until_tools_are(&mut self, names: &[&str]) {
        soon(async {
            while self.tools().await != names {
                time::sleep(Duration::from_millis(50)).await;
            }
        })
        .await;
    }

    /// Ends its input, and gives what the gateway has logged.
    pub async fn leave(self) -> String {
        let output = soon(self.gateway.wait_with_output()).await.unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }
}

/// Only a test that has failed waits this long.
pub async fn soon<T>(future: impl Future<Output = T>) -> T {
    time::timeout(Duration::from_mins(2), future).await.expect("it never happened")
}

pub fn code(result: &Value) -> &str {
    if result["isError"] == false { "ok" } else { result["_meta"]["contract-runtime/code"].as_str().unwrap() }
}

pub fn proposal(result: &Value) -> String {
    result["_meta"]["contract-runtime/proposal"].as_str().unwrap_or_else(|| panic!("{result}")).to_owned()
}

pub fn path(path: &str) -> Value {
    json!({"path": path})
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
}
