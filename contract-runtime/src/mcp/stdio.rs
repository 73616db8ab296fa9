//! One client on a pair of byte streams.

use std::{io, sync::Arc};

use rmcp::{
    serve_server,
    service::{QuitReason, ServerInitializeError},
    transport::stdio_pipes,
};
use tokio::io::{AsyncRead, AsyncWrite};

use super::{
    controls::Writes,
    handler::{Handler, Stream},
    server::Server,
    shortcut::Shortcut,
    verbatim::{Mark, Verbatim},
};

impl<C: Send + Sync + 'static> Server<C> {
    /// Serves standard input and output until the input ends. Every call gets `context`.
    ///
    /// Calls under way then have five seconds to answer, and are cancelled after that. It returns only when every
    /// write that has started is recorded. Nothing else may print to standard output, so log to standard error.
    ///
    /// # Errors
    /// When the client's opening is not MCP, or cannot be answered.
    ///
    /// # Panics
    /// On a Tokio runtime without its I/O driver.
    pub async fn serve_stdio(self, context: C) -> io::Result<()> {
        let (input, output) = stdio_pipes();
        self.serve_streams(context, input, output).await
    }

    /// [`serve_stdio`](Self::serve_stdio) on other streams, such as the halves of a socket or of a pipe in a test.
    ///
    /// # Errors
    /// When the client's opening is not MCP, or cannot be answered.
    pub async fn serve_streams(
        self,
        context: C,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> io::Result<()> {
        let mark = Mark::random()?;
        let transport = Shortcut::new(input, Verbatim::new(output, &mark), self.message_bytes);
        let writes = Writes::default();
        let handler = Handler::new(Arc::new(self), writes.clone(), Some(Stream { context, mark }));
        let running = match serve_server(handler, transport).await {
            Ok(running) => running,
            // A client may leave after `server/discover`, or without a word.
            Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
            Err(error) => return Err(io::Error::other(error.to_string())),
        };
        let ended = running.waiting().await;
        writes.finish().await;
        match ended {
            Ok(QuitReason::JoinError(error)) | Err(error) => Err(io::Error::other(error)),
            Ok(_) => Ok(()),
        }
    }
}
