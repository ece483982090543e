//! As much of HTTP as the API needs: one request for each connection, parsed by `httparse`.
//!
//! It shares the matches' thread, so it never blocks, and all that a client can cost is bounded.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

const MAX_CONNECTIONS: usize = 64;
const MAX_HEADERS: usize = 64;
/// Bytes. The body has room for the largest settings and seat data.
const MAX_HEAD: usize = 8 << 10;
const MAX_BODY: usize = 128 << 10;
/// Bytes read from one connection in one update.
const READ_CHUNK: usize = 16 << 10;
/// From accepting a connection to closing it.
const TIMEOUT: Duration = Duration::from_secs(5);

pub struct Head {
    pub method: String,
    /// Without any query.
    pub path: String,
    pub authorization: Vec<u8>,
    /// Where the body lies in the request.
    body: std::ops::Range<usize>,
}

pub struct Response {
    status: Status,
    content_type: &'static str,
    body: String,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Status(u16, &'static str);

impl Status {
    pub const OK: Self = Self(200, "OK");
    pub const CREATED: Self = Self(201, "Created");
    pub const BAD_REQUEST: Self = Self(400, "Bad Request");
    pub const UNAUTHORIZED: Self = Self(401, "Unauthorized");
    pub const NOT_FOUND: Self = Self(404, "Not Found");
    pub const CONFLICT: Self = Self(409, "Conflict");
    pub const UNAVAILABLE: Self = Self(503, "Service Unavailable");
    const LENGTH_REQUIRED: Self = Self(411, "Length Required");
    const TOO_LARGE: Self = Self(413, "Content Too Large");
    const HEAD_TOO_LARGE: Self = Self(431, "Request Header Fields Too Large");

    pub fn json(self, body: &Value) -> Response {
        Response { status: self, content_type: "application/json", body: format!("{body}\n") }
    }

    pub fn text(self, body: String) -> Response {
        Response { status: self, content_type: "text/plain; version=0.0.4", body }
    }

    pub fn error(self, cause: impl ToString) -> Response {
        self.json(&json!({ "error": cause.to_string() }))
    }
}

impl Response {
    fn to_bytes(&self) -> Vec<u8> {
        let Self { status: Status(code, phrase), content_type, body } = self;
        let challenge =
            if self.status == Status::UNAUTHORIZED { "WWW-Authenticate: Bearer\r\n" } else { "" };
        let text = format!(
            "HTTP/1.1 {code} {phrase}\r\nContent-Type: {content_type}\r\nContent-Length: {}\r\n\
             {challenge}Cache-Control: no-store\r\nConnection: close\r\n\r\n{body}",
            body.len()
        );
        text.into_bytes()
    }
}

pub struct Listener {
    listener: TcpListener,
    connections: Vec<Connection>,
}

struct Connection {
    stream: TcpStream,
    deadline: Instant,
    request: Vec<u8>,
    /// What is left to send, once there is an answer.
    response: Option<Vec<u8>>,
}

impl Listener {
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        Ok(Self { listener, connections: Vec::new() })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// `screen` may refuse a request before its body is read. `answer` gets the others.
    pub fn serve(
        &mut self,
        screen: impl Fn(&Head) -> Result<(), Response>,
        mut answer: impl FnMut(&Head, &[u8]) -> Response,
    ) {
        let now = Instant::now();
        let streams = self.listener.incoming().take(MAX_CONNECTIONS).map_while(Result::ok);
        for stream in streams.filter(|stream| stream.set_nonblocking(true).is_ok()) {
            // The oldest goes, so that idle connections cannot keep a health check out.
            if self.connections.len() == MAX_CONNECTIONS {
                self.connections.remove(0);
            }
            self.connections.push(Connection {
                stream,
                deadline: now + TIMEOUT,
                request: Vec::new(),
                response: None,
            });
        }
        self.connections.retain_mut(|connection| {
            let respond = |request: &[u8]| {
                let Some(head) = read_head(request)? else { return Ok(None) };
                screen(&head)?;
                Ok(request.get(head.body.clone()).map(|body| answer(&head, body)))
            };
            now < connection.deadline && connection.advance(respond).unwrap_or(false)
        });
    }
}

impl Connection {
    /// Whether it stays open. It reads on after answering, since closing a socket with unread
    /// bytes would reset it and could lose the answer.
    fn advance(
        &mut self,
        respond: impl FnOnce(&[u8]) -> Result<Option<Response>, Response>,
    ) -> io::Result<bool> {
        let mut chunk = [0; READ_CHUNK];
        let read = unless_blocked(self.stream.read(&mut chunk))?;
        if let (Some(length @ 1..), None) = (read, &self.response) {
            self.request.extend(&chunk[..length]);
            self.response = respond(&self.request).unwrap_or_else(Some).map(|it| it.to_bytes());
        }
        let Some(response) = self.response.as_mut().filter(|it| !it.is_empty()) else {
            return Ok(read != Some(0));
        };
        let written = unless_blocked(self.stream.write(response))?;
        response.drain(..written.unwrap_or(0));
        if response.is_empty() {
            self.stream.shutdown(Shutdown::Write)?;
        }
        Ok(true)
    }
}

fn unless_blocked(result: io::Result<usize>) -> io::Result<Option<usize>> {
    match result {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
        result => result.map(Some),
    }
}

/// `None` until the head is whole.
fn read_head(bytes: &[u8]) -> Result<Option<Head>, Response> {
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut request = httparse::Request::new(&mut headers);
    let start = match request.parse(&bytes[..bytes.len().min(MAX_HEAD)]) {
        Ok(httparse::Status::Complete(length)) => length,
        Ok(_) if bytes.len() < MAX_HEAD => return Ok(None),
        Ok(_) => {
            return Err(Status::HEAD_TOO_LARGE.error(format!("the head is over {MAX_HEAD} bytes")));
        }
        Err(error) => return Err(Status::BAD_REQUEST.error(format!("this is not HTTP: {error}"))),
    };
    let header = |name: &str| {
        request.headers.iter().find(|it| it.name.eq_ignore_ascii_case(name)).map(|it| it.value)
    };
    if header("transfer-encoding").is_some() {
        return Err(Status::LENGTH_REQUIRED.error("send the body with a Content-Length"));
    }
    let length: usize =
        String::from_utf8_lossy(header("content-length").unwrap_or(b"0"))
            .parse()
            .map_err(|_| Status::BAD_REQUEST.error("the Content-Length is not a number"))?;
    if length > MAX_BODY {
        return Err(Status::TOO_LARGE
            .error(format!("the body is {length} bytes long; it must be at most {MAX_BODY}")));
    }
    Ok(Some(Head {
        method: request.method.unwrap_or_default().into(),
        path: request.path.and_then(|it| it.split('?').next()).unwrap_or_default().into(),
        authorization: header("authorization").unwrap_or_default().into(),
        body: start..start + length,
    }))
}
