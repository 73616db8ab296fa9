//! Ctrl-C and SIGTERM, which would otherwise kill a write halfway and leave it uncertain.

use std::io;

use contract_runtime::Cancellation;

/// Listens from now on. The switch is cancelled when either signal comes.
pub fn on_signal() -> io::Result<Cancellation> {
    let (signal, stop) = (signal()?, Cancellation::new());
    let switch = stop.clone();
    tokio::spawn(async move {
        signal.await;
        switch.cancel();
    });
    Ok(stop)
}

#[cfg(unix)]
fn signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}
