//! A server's process, which must not outlive this one.
//!
//! A launcher such as `npx` keeps the real server as its own child, and a process that is killed runs no destructor. So
//! on Unix the server joins the process group of a small shell, its guard, which only waits on a pipe from this process.
//! However that pipe closes, the guard ends its whole group.

use std::{io, process::Stdio, time::Duration};

use tokio::{
    io::AsyncWriteExt,
    process::{Child, ChildStdin, ChildStdout, Command},
    time,
};

use super::endpoint::Program;

/// How long a server has to exit once its input has ended.
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Process {
    server: Child,
    guard: Option<Child>,
}

impl Process {
    pub(super) fn start(program: &Program) -> io::Result<(Self, ChildStdout, ChildStdin)> {
        let mut command = Command::new(&program.path);
        command.args(&program.arguments).env_clear().envs(program.environment.iter().cloned());
        if let Some(folder) = &program.folder {
            command.current_dir(folder);
        }
        let guard = guard(&mut command);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
        let (output, input) =
            server.stdout.take().zip(server.stdin.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok((Self { server, guard }, output, input))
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
        exited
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
