//! Stands between a ledger and the test's PostgreSQL, and loses the reply to a chosen commit.

use std::sync::{Arc, Mutex};

use anyhow::Result;
use ledger_tests::{Database, setting};
use tokio::{
    io::{self, AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

/// `ReadyForQuery`, outside a transaction: the server has committed.
const READY: &[u8] = b"Z\0\0\0\x05I";

/// What the client sees in place of the reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Loss {
    /// Its connection closes.
    Hangup,
    /// Nothing, ever.
    Silence,
    /// Its connection closes, and so do all others until [`Proxy::restore`].
    Outage,
}

#[derive(Default)]
struct Plan {
    next: Option<(Vec<u8>, Loss)>,
    lost: usize,
    is_down: bool,
}

pub struct Proxy {
    pub url: String,
    plan: Arc<Mutex<Plan>>,
}

impl Proxy {
    pub async fn before(database: &Database) -> Result<Self> {
        let server = format!("127.0.0.1:{}", setting("CONTRACT_TEST_POSTGRES_PORT")?);
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let url = database.url.replace(&server, &listener.local_addr()?.to_string());
        let plan = Arc::<Mutex<Plan>>::default();
        let shared = Arc::clone(&plan);
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(relay(client, server.clone(), Arc::clone(&shared)));
            }
        });
        Ok(Self { url, plan })
    }

    /// Loses the reply to the next statement that stores a row in this state.
    pub fn lose(&self, state: &str, loss: Loss) {
        // A bound value follows its length, which tells it from the same word in a statement's text.
        let value = [&u32::try_from(state.len()).unwrap().to_be_bytes(), state.as_bytes()].concat();
        self.plan.lock().unwrap().next = Some((value, loss));
    }

    pub fn lost(&self) -> usize {
        self.plan.lock().unwrap().lost
    }

    pub fn restore(&self) {
        self.plan.lock().unwrap().is_down = false;
    }
}

async fn relay(mut client: TcpStream, server: String, plan: Arc<Mutex<Plan>>) -> io::Result<()> {
    let mut server = TcpStream::connect(server).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let (mut request, mut reply) = (Vec::with_capacity(1 << 16), Vec::with_capacity(1 << 16));
    let loss = loop {
        let read = tokio::select! {
            read = client.read_buf(&mut request) => read?,
            read = server.read_buf(&mut reply) => read?,
        };
        if read == 0 || plan.lock().unwrap().is_down {
            return Ok(());
        }
        server.write_all(&request).await?;
        client.write_all(&reply).await?;
        reply.clear();
        let is_sent = |value: &[u8]| request.windows(value.len()).any(|window| window == value);
        if let Some((_, loss)) = plan.lock().unwrap().next.take_if(|(value, _)| is_sent(value)) {
            break loss;
        }
        request.clear();
    };

    while !reply.ends_with(READY) && server.read_buf(&mut reply).await? > 0 {}
    {
        let mut plan = plan.lock().unwrap();
        plan.lost += 1;
        plan.is_down = loss == Loss::Outage;
    }
    if loss == Loss::Silence {
        io::copy(&mut client, &mut io::sink()).await?;
    }
    Ok(())
}
