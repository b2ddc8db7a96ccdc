//! A running `buildprof` that serves a recording, and plain HTTP to talk to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

/// Only a hung test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// Polls until `look` finds something.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

/// A child that does not outlive its test.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}")))
    }

    /// Waits for the end, and returns what came on standard error if that was piped.
    pub fn finish(mut self) -> (ExitStatus, String) {
        let status = eventually("the command to end", || self.0.try_wait().unwrap());
        let mut said = String::new();
        self.0.stderr.take().map(|mut pipe| pipe.read_to_string(&mut said).unwrap());
        (status, said)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Starts `buildprof open`, and returns the first line that it prints.
pub fn open(command: &mut Command) -> (Running, String) {
    let mut running = Running::start(command.stdout(Stdio::piped()).stderr(Stdio::piped()));
    let mut lines = BufReader::new(running.0.stdout.take().unwrap()).lines();
    match lines.next() {
        Some(url) => (running, url.unwrap()),
        None => panic!("{command:?} printed no URL: {:?}", running.finish()),
    }
}

/// A listener on a port that was free.
pub fn occupy_port() -> (TcpListener, u16) {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

/// Something on a server on loopback.
#[derive(Clone)]
pub struct Address {
    pub port: u16,
    pub path: String,
}

impl Address {
    #[track_caller]
    pub fn parse(url: &str) -> Self {
        let rest = url.strip_prefix("http://127.0.0.1:").unwrap_or_else(|| panic!("{url}"));
        let (port, path) = rest.split('#').next().unwrap().split_once('/').unwrap();
        Self { port: port.parse().unwrap(), path: format!("/{path}") }
    }

    /// The recording that a page's URL asks for.
    pub fn of_recording(page_url: &str) -> Self {
        let (page, target) = page_url.split_once("#!/?url=").unwrap();
        let base = if target.starts_with("http") { "" } else { page };
        Self::parse(&format!("{base}{target}"))
    }

    pub fn with_path(&self, path: impl Into<String>) -> Self {
        Self { port: self.port, path: path.into() }
    }

    pub fn get(&self) -> Answer {
        self.request("GET", &[])
    }

    /// Headers are whole lines. `Host` is added unless it is among them.
    pub fn request(&self, method: &str, headers: &[&str]) -> Answer {
        let mut request = format!("{method} {} HTTP/1.1\r\nConnection: close\r\n", self.path);
        if !headers.iter().any(|header| header.starts_with("Host:")) {
            request += &format!("Host: 127.0.0.1:{}\r\n", self.port);
        }
        request.extend(headers.iter().map(|header| format!("{header}\r\n")));
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all((request + "\r\n").as_bytes()).unwrap();
        let mut reader = BufReader::new(stream);
        let lines = reader.by_ref().lines().map(Result::unwrap);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let mut body = Vec::new();
        reader.read_to_end(&mut body).unwrap();
        Answer { status: head[0].split(' ').nth(1).unwrap().parse().unwrap(), head, body }
    }
}

pub struct Answer {
    pub status: u16,
    pub body: Vec<u8>,
    head: Vec<String>,
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.iter().filter_map(|line| line.split_once(": "));
        headers.find(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }
}

/// Loads a URL in Chromium, checks that the page gets ready, and returns its text.
#[track_caller]
pub fn page_text(url: &str) -> String {
    let mut node = Command::new("node");
    node.arg("tests/page-text.mjs").env("PAGE_URL", url).current_dir(crate::repository());
    crate::text(&crate::succeed(&mut node).stdout)
}
