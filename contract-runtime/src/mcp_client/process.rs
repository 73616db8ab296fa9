//! A server's process, which must not outlive this one.
//!
//! A launcher such as `npx` keeps the real server as its own child, and a process that is killed runs no destructor. So
//! on Unix the server joins the process group of a small shell, its guard, which only waits on a pipe from this process.
//! However that pipe closes, the guard ends its whole group.

use std::{io, process::Stdio, time::Duration};

use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStderr, ChildStdin, ChildStdout, Command},
    task::JoinHandle,
    time,
};

use super::endpoint::Program;
use crate::tool::visible;

/// How long a server has to exit once its input has ended.
const PATIENCE: Duration = Duration::from_secs(2);

/// A longer line of standard error is logged in pieces.
const LONGEST_LINE: u64 = 8 << 10;

pub(super) struct Process {
    server: Child,
    guard: Option<Child>,
    logging: JoinHandle<()>,
}

impl Process {
    pub(super) fn start(name: &str, program: &Program) -> io::Result<(Self, ChildStdout, ChildStdin)> {
        let mut command = Command::new(&program.path);
        command.args(&program.arguments).env_clear().envs(program.environment.iter().cloned());
        if let Some(folder) = &program.folder {
            command.current_dir(folder);
        }
        let guard = guard(&mut command);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut server = command.kill_on_drop(true).spawn()?;
        let (Some(input), Some(output), Some(errors)) =
            (server.stdin.take(), server.stdout.take(), server.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let logging = tokio::spawn(log_lines(visible(name), errors));
        Ok((Self { server, guard, logging }, output, input))
    }

    /// Waits for the server to exit, and says how it did.
    pub(super) async fn exited(&mut self) -> String {
        match self.server.wait().await {
            Ok(status) => format!("its process has ended with {status}"),
            Err(error) => format!("its process is lost: {error}"),
        }
    }

    /// Ends it and all that it has started. Close its input first. Says how it exited, if it did so by itself.
    pub(super) async fn stop(mut self) -> Option<String> {
        let exited = time::timeout(PATIENCE, self.exited()).await.ok();
        if let Some(mut guard) = self.guard.take() {
            if let Some(mut pipe) = guard.stdin.take()
                && exited.is_some()
            {
                let _ = pipe.write_all(b"\n").await;
            }
            let _ = time::timeout(PATIENCE, self.server.wait()).await;
            // The guard's end is the last thing that it brings about.
            let _ = time::timeout(PATIENCE, guard.wait()).await;
        }
        let _ = self.server.kill().await;
        // Its last lines often say why it has ended.
        let _ = time::timeout(PATIENCE, &mut self.logging).await;
        exited
    }
}

/// A server may echo what a model sent, so none of its bytes reaches a terminal as it is.
async fn log_lines(server: String, errors: ChildStderr) {
    let (mut errors, mut line) = (BufReader::new(errors), Vec::new());
    while let Ok(1..) = (&mut errors).take(LONGEST_LINE).read_until(b'\n', &mut line).await {
        if !line.trim_ascii().is_empty() {
            tracing::info!("{server}: {}", visible(&String::from_utf8_lossy(line.trim_ascii_end())));
        }
        line.clear();
    }
}

/// Starts a guard and puts `server` in its group. Where there is no shell, only the server itself is ended.
#[cfg(unix)]
fn guard(server: &mut Command) -> Option<Child> {
    // A line says that the server has exited, so that nothing needs the second in which to wind up.
    const SCRIPT: &str = "trap '' HUP INT TERM; read -r line || { kill -TERM 0; sleep 1; }; kill -KILL 0";

    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", SCRIPT]).env_clear().current_dir("/").process_group(0);
    let guard = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?;
    server.process_group(guard.id()?.try_into().ok()?);
    Some(guard)
}

#[cfg(not(unix))]
fn guard(_: &mut Command) -> Option<Child> {
    None
}
