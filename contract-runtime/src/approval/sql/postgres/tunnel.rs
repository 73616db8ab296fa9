//! A connection to a server whose authority the URL names.
//!
//! sqlx always trusts the public authorities as well, and takes neither a verifier nor a socket. So the handshake is
//! made here, and sqlx reaches the result through a port on the loopback interface that accepts one connection. Another
//! local process could get there first, so sqlx proves itself with a random word in its first message.

use std::{io, net::Ipv4Addr, sync::Arc, time::Duration};

use sqlx::{
    ConnectOptions, PgConnection,
    postgres::{PgConnectOptions, PgSslMode},
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, copy},
    net::{TcpListener, TcpStream},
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
    // Its failure closes the socket, which sqlx reports.
    tokio::spawn(relay(listener, server, word));
    Ok(local.connect().await?)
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

async fn relay(listener: TcpListener, mut server: TlsStream<TcpStream>, word: String) -> io::Result<()> {
    let (mut client, greeting) = timeout(LONGEST_WAIT_FOR_GREETING, admit(listener, &word)).await??;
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

/// Gives the one client, and its first message without the word.
async fn admit(listener: TcpListener, word: &str) -> io::Result<(TcpStream, Vec<u8>)> {
    let (mut client, _) = listener.accept().await?;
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
