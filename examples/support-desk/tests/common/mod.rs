//! Runs the real program in a folder of its own.

use std::{
    io::Write,
    path::Path,
    process::{Command, Output, Stdio},
};

use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Office(TempDir);

impl Office {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_support-desk"));
        command.args(arguments).current_dir(self.path()).env_clear();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
        let mut child = self.command(arguments).spawn().unwrap();
        // The program may refuse its input without reading all of it.
        let _ = child.stdin.take().unwrap().write_all(input.as_ref());
        child.wait_with_output().unwrap()
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn text(&self, arguments: &[&str]) -> String {
        succeeded(self.run(arguments, ""))
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.text(arguments)).unwrap()
    }

    /// What the model is told when it makes this call for `user`.
    #[track_caller]
    pub fn call(&self, user: &str, tool: &str, arguments: &Value) -> String {
        let call = json!({"type": "tool_use", "id": "1", "name": tool, "input": arguments});
        let reply =
            json!({"type": "message", "role": "assistant", "content": [call], "stop_reason": "tool_use"});
        let printed =
            succeeded(self.run(&["answer", "--provider", "anthropic", "--user", user], reply.to_string()));
        serde_json::from_str::<Value>(&printed).unwrap()[0]["content"][0]["content"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// The id of the newest proposal.
    #[track_caller]
    pub fn newest(&self) -> String {
        self.json(&["approvals", "list", "--json"])["proposals"][0]["id"].as_str().unwrap().to_owned()
    }

    /// What is left to refund on order-1.
    #[track_caller]
    pub fn refundable(&self) -> u64 {
        let order = self.call("user-a", "get_order_status", &json!({"order_id": "order-1"}));
        serde_json::from_str::<Value>(&order).unwrap()["refundable_cents"].as_u64().unwrap()
    }
}

#[track_caller]
pub fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The message of a command that must fail, and not by a panic.
#[track_caller]
pub fn failed(output: Output) -> String {
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(matches!(output.status.code(), Some(1 | 2)), "{}: {message}", output.status);
    message
}
