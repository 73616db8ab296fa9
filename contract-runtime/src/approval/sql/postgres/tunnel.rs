//! A connection to a server whose authority the URL names.
//!
//! sqlx always trusts the public authorities as well, and takes neither a verifier nor a socket. So the handshake is
//! made here, and sqlx reaches the result through a port on the loopback interface. Another local process could get
//! there first, so sqlx proves itself with a random word in its first message, and any other client is turned away.
//! The port stays ours until sqlx's attempt has ended. If it were freed sooner, another process could listen there
//! and ask sqlx for the password.

use std::{future, io, net::Ipv4Addr, sync::Arc, time::Duration};

use sqlx::{
    ConnectOptions, PgConnection,
    postgres::{PgConnectOptions, PgSslMode},
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, copy},
    net::{TcpListener, TcpStream},
    task::JoinSet,
    time::timeout,
};
use tokio_rustls::{TlsConnector, client::TlsStream, rustls::pki_types::ServerName};

use super::tls::Authority;
use crate::{
    approval::{backend::random, sql::common::Failure},
    tool::Digest,
};

/// The message `SSLRequest`.
const ASK_FOR_TLS: [u8; 8] = [0, 0, 0, 8, 4, 210, 22, 47];
/// PostgreSQL's own limit.
const LONGEST_GREETING: usize = 10_000;
const LONGEST_WAIT_FOR_GREETING: Duration = Duration::from_secs(30);
/// How many clients are heard at once. Any more wait their turn.
const MOST_CLIENTS: usize = 64;

pub(super) async fn connect(
    options: &PgConnectOptions,
    address: &str,
    authority: &Authority,
) -> Result<PgConnection, Failure> {
    let connector = TlsConnector::from(Arc::new(authority.config()?));
    let server = handshake(options, address, &connector).await.map_err(Failure::new)?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(Failure::new)?;
    let word = Digest::from_bytes(random().map_err(Failure::new)?).to_string();
    let local = options
        .clone()
        .hostaddr(Ipv4Addr::LOCALHOST)
        .port(listener.local_addr().map_err(Failure::new)?.port())
        .ssl_mode(PgSslMode::Disable)
        .application_name(&format!("{word}{}", options.get_application_name().unwrap_or_default()));
    let serve = async {
        match admit(&listener, &word).await {
            // Its failure closes the socket, which sqlx reports.
            Ok((client, greeting)) => drop(tokio::spawn(relay(client, greeting, server))),
            Err(error) => return Failure::new(error),
        }
        future::pending().await
    };
    tokio::select! {
        connection = local.connect() => Ok(connection?),
        failure = serve => Err(failure),
    }
}

async fn handshake(
    options: &PgConnectOptions,
    address: &str,
    connector: &TlsConnector,
) -> io::Result<TlsStream<TcpStream>> {
    let mut server = TcpStream::connect((address.trim_matches(['[', ']']), options.get_port())).await?;
    server.set_nodelay(true)?;
    server.write_all(&ASK_FOR_TLS).await?;
    if server.read_u8().await? != b'S' {
        return Err(io::Error::other("the server does not support TLS"));
    }
    let name = ServerName::try_from(options.get_host().trim_matches(['[', ']']).to_owned());
    connector.connect(name.map_err(io::Error::other)?, server).await
}

async fn relay(mut client: TcpStream, greeting: Vec<u8>, mut server: TlsStream<TcpStream>) -> io::Result<()> {
    server.write_all(&greeting).await?;
    server.flush().await?;
    // Either side's end is the end of both. A half-open tunnel to a silent server would never close.
    let (mut from_client, mut to_client) = client.split();
    let (mut from_server, mut to_server) = tokio::io::split(server);
    tokio::select! {
        ended = copy(&mut from_client, &mut to_server) => ended.map(drop),
        ended = copy(&mut from_server, &mut to_client) => ended.map(drop),
    }
}

/// Gives the client that shows the word. Clients are heard side by side, so that a silent one holds up no other.
async fn admit(listener: &TcpListener, word: &str) -> io::Result<(TcpStream, Vec<u8>)> {
    let mut clients = JoinSet::new();
    loop {
        tokio::select! {
            accepted = listener.accept(), if clients.len() < MOST_CLIENTS => match accepted {
                Ok((client, _)) => {
                    clients.spawn(timeout(LONGEST_WAIT_FOR_GREETING, hear(client, word.to_owned())));
                }
                Err(error) if has_left(&error) => {}
                Err(error) => return Err(error),
            },
            Some(heard) = clients.join_next() => {
                if let Ok(Ok(Ok(admitted))) = heard {
                    return Ok(admitted);
                }
            }
        }
    }
}

fn has_left(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::ConnectionAborted | io::ErrorKind::ConnectionReset)
}

/// Gives the client back with its first message, less the word.
async fn hear(mut client: TcpStream, word: String) -> io::Result<(TcpStream, Vec<u8>)> {
    client.set_nodelay(true)?;
    // The length counts its own four bytes.
    let length = client.read_u32().await? as usize;
    let mut body = vec![0; length.min(LONGEST_GREETING).saturating_sub(4)];
    client.read_exact(&mut body).await?;
    let start = memchr::memmem::find(&body, word.as_bytes()).ok_or(io::ErrorKind::PermissionDenied)?;
    body.drain(start..start + word.len());
    let length = u32::try_from(body.len() + 4).map_err(io::Error::other)?;
    Ok((client, [length.to_be_bytes().as_slice(), &body].concat()))
}

#[cfg(test)]
mod tests {
    use std::io;

    use tokio::{
        io::AsyncWriteExt,
        net::{TcpListener, TcpStream},
    };

    use super::admit;

    #[tokio::test]
    async fn only_the_client_with_the_word_is_admitted_whoever_comes_first() -> io::Result<()> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let mut clients = Vec::new();
        for greeting in ["", "\0\0\0\x09wrong", "\0\0\0\x0a<word>"] {
            let mut client = TcpStream::connect(listener.local_addr()?).await?;
            client.write_all(greeting.as_bytes()).await?;
            clients.push(client);
        }
        let (admitted, greeting) = admit(&listener, "word").await?;
        assert_eq!(admitted.peer_addr()?, clients[2].local_addr()?);
        assert_eq!(greeting, b"\0\0\0\x06<>");
        Ok(())
    }
}
