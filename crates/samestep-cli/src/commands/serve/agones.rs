//! Speaks to the Agones sidecar, through the REST form of its SDK on loopback.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tracing::warn;

const PORT_VARIABLE: &str = "AGONES_SDK_HTTP_PORT";
/// Between two calls. Agones expects a health ping every 5 s by default.
const INTERVAL: Duration = Duration::from_secs(1);
const CALL_TIMEOUT: Duration = Duration::from_secs(2);
/// How long the sidecar may take to start, and to learn the server's address.
const START_TIMEOUT: Duration = Duration::from_secs(30);
/// Bytes read of an answer.
const MAX_ANSWER: u64 = 1 << 20;

pub struct Agones {
    sidecar: SocketAddr,
    /// The thread that reports, so that a slow sidecar holds no match up, and its sign of life.
    reporter: Option<(SyncSender<()>, JoinHandle<()>)>,
}

impl Agones {
    pub fn from_environment() -> Result<Self> {
        let port = std::env::var(PORT_VARIABLE).ok().and_then(|port| port.parse().ok());
        let port: u16 = port.with_context(|| {
            format!("--agones needs a port in {PORT_VARIABLE}, which Agones sets")
        })?;
        Ok(Self { sidecar: (Ipv4Addr::LOCALHOST, port).into(), reporter: None })
    }

    /// The node's address, with the game server's first port.
    pub fn public_address(&self) -> Result<String> {
        let ask = || {
            let answer: Value = serde_json::from_str(&call(self.sidecar, "GET", "/gameserver")?)?;
            let status = &answer["status"];
            let host = status["address"].as_str().filter(|it| !it.is_empty());
            let (host, port) =
                host.zip(status["ports"][0]["port"].as_u64()).context("it has none yet")?;
            anyhow::Ok(if host.contains(':') {
                format!("[{host}]:{port}")
            } else {
                format!("{host}:{port}")
            })
        };
        let deadline = Instant::now() + START_TIMEOUT;
        loop {
            match ask() {
                Err(_) if Instant::now() < deadline => thread::sleep(INTERVAL),
                result => return result.context("Agones gave no public address; give --public"),
            }
        }
    }

    /// Says "ready" until that is heard, and then "healthy" for as long as there is progress.
    pub fn report_ready(&mut self) {
        let (sidecar, (progress, signs)) = (self.sidecar, mpsc::sync_channel(0));
        let reporter = thread::spawn(move || {
            let mut is_ready = false;
            for () in signs {
                is_ready |= post(sidecar, if is_ready { "/health" } else { "/ready" });
                thread::sleep(INTERVAL);
            }
            post(sidecar, "/shutdown");
        });
        self.reporter = Some((progress, reporter));
    }

    pub fn note_progress(&self) {
        if let Some((progress, _)) = &self.reporter {
            progress.try_send(()).ok();
        }
    }

    pub fn shut_down(self) {
        if let Some((progress, reporter)) = self.reporter {
            drop(progress);
            reporter.join().ok();
        }
    }
}

/// Whether the sidecar took it.
fn post(sidecar: SocketAddr, path: &str) -> bool {
    call(sidecar, "POST", path)
        .inspect_err(|error| warn!("Agones did not take {path}: {error}"))
        .is_ok()
}

/// The answer's body. In HTTP/1.0 it simply ends with the connection.
fn call(sidecar: SocketAddr, method: &str, path: &str) -> Result<String> {
    let mut stream = TcpStream::connect_timeout(&sidecar, CALL_TIMEOUT)?;
    stream.set_read_timeout(Some(CALL_TIMEOUT))?;
    let body = if method == "POST" { "{}" } else { "" };
    let request = format!(
        "{method} {path} HTTP/1.0\r\nHost: {sidecar}\r\nContent-Type: application/json\r\n\
         Content-Length: {}\r\n\r\n{body}",
        body.len()
    );
    stream.write_all(request.as_bytes())?;
    let mut answer = String::new();
    stream.take(MAX_ANSWER).read_to_string(&mut answer)?;
    let (head, body) = answer.split_once("\r\n\r\n").context("its answer is not HTTP")?;
    let status = head.split(' ').nth(1).unwrap_or_default();
    ensure!(status == "200", "it answered with status {status:?}");
    Ok(body.to_owned())
}
