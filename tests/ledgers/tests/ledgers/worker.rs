use std::process::Stdio;

use anyhow::{Context, Result};
use contract_runtime::Token;
use futures_util::future::try_join_all;
use ledger_tests::{Effects, Point, Request};
use serde::{Serialize, de::DeserializeOwned};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStdin, ChildStdout, Command},
};

/// A process that is killed when this is dropped.
pub struct Worker {
    child: Child,
    requests: ChildStdin,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Worker {
    pub fn with_timeout(seconds: u32) -> Result<Self> {
        Self::with_variable("REFUND_TIMEOUT", seconds)
    }

    pub fn with_variable(name: &str, seconds: u32) -> Result<Self> {
        Self::start(Command::new(env!("CARGO_BIN_EXE_ledger-worker")).env(name, seconds.to_string()))
    }

    pub fn start(command: &mut Command) -> Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
        let (requests, answers) = child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        Ok(Self { child, requests, answers: BufReader::new(answers).lines() })
    }

    pub fn several(count: usize) -> Result<Vec<Self>> {
        (0..count).map(|_| Self::with_timeout(600)).collect()
    }

    pub async fn ask<T: DeserializeOwned>(&mut self, request: &impl Serialize) -> Result<T> {
        self.requests.write_all(format!("{}\n", serde_json::to_string(request)?).as_bytes()).await?;
        Ok(serde_json::from_str(&self.answers.next_line().await?.context("the worker has failed")?)?)
    }

    pub async fn open(&mut self, url: &str, effects: Effects) -> Result<()> {
        self.ask(&Request::Open { url: url.to_owned(), effects }).await
    }

    pub async fn execute(&mut self, order: &str, token: &Token, stop_at: Option<Point>) -> Result<String> {
        self.ask(&Request::Execute { order: order.to_owned(), token: token.expose().to_owned(), stop_at })
            .await
    }

    /// Sends SIGKILL, and waits for the process to end.
    pub async fn kill(mut self) -> Result<()> {
        Ok(self.child.kill().await?)
    }
}

/// Has them all open the ledger at once.
pub async fn open_all(workers: &mut [Worker], url: &str, effects: &Effects) -> Result<()> {
    try_join_all(workers.iter_mut().map(|worker| worker.open(url, effects.clone()))).await.map(drop)
}
