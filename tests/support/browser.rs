//! Headless Chromium, driven through its debugging pipe, and a plain web server for it.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;
use tiny_http::{Header, Response, Server};

/// It is there only to turn a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);
/// Chromium refuses to run as root with its sandbox. The pipe is descriptors 3 and 4.
const LAUNCH: &str = r#"[ "$(id -u)" = 0 ] && set -- --no-sandbox "$@"; exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1"#;
/// The browser reaches nothing but this computer.
const FLAGS: &str = "--headless --remote-debugging-pipe --no-first-run --disable-quic --disable-sync \
    --disable-background-networking --disable-component-update --disable-dev-shm-usage";
const ONLY_LOOPBACK: &str = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost";
/// With the first alone, the device is lost at once.
const WEBGPU: &str = "--enable-unsafe-webgpu --enable-features=Vulkan --use-vulkan=swiftshader --use-angle=swiftshader";

/// One tab, of 640 by 360 pixels at first.
pub struct Browser {
    process: Child,
    messages: Receiver<Value>,
    last_id: u64,
    session: Value,
    /// All that the page has logged, and how much of it has been waited for.
    pub console: Vec<String>,
    heard: usize,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        Self::with_flags(WEBGPU)
    }

    pub fn with_flags(flags: &str) -> Self {
        let (profile, mut command) = (tempfile::tempdir().unwrap(), Command::new("sh"));
        command.args(["-c", LAUNCH, "sh", ONLY_LOOPBACK]);
        command.args(FLAGS.split_whitespace().chain(flags.split_whitespace()));
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let ((sender, messages), pipe) = (channel(), BufReader::new(process.stdout.take().unwrap()));
        thread::spawn(move || {
            pipe.split(0).map_while(Result::ok).try_for_each(|it| sender.send(serde_json::from_slice(&it).unwrap()))
        });
        let (last_id, session, console, heard) = Default::default();
        let mut browser = Self { process, messages, last_id, session, console, heard, _profile: profile };
        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        browser.session =
            browser.call("Target.attachToTarget", json!({ "targetId": tab, "flatten": true }))["sessionId"].take();
        browser.call("Runtime.enable", json!({}));
        browser.call("Page.enable", json!({}));
        browser.resize(640, 360, 1);
        browser
    }

    /// A method of the Chrome DevTools Protocol.
    #[track_caller]
    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.last_id += 1;
        let mut request = json!({ "id": self.last_id, "method": method, "params": parameters });
        if !self.session.is_null() {
            request["sessionId"] = self.session.clone();
        }
        write!(self.process.stdin.as_ref().unwrap(), "{request}\0").expect("chromium is installed, and running");
        loop {
            let mut message = self.next_message(method);
            if message["id"] == self.last_id {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
        }
    }

    #[track_caller]
    fn next_message(&mut self, awaited: &str) -> Value {
        let Ok(message) = self.messages.recv_timeout(PATIENCE) else {
            panic!("chromium has not given {awaited}:\n{}", self.console.join("\n"))
        };
        let logged = match message["method"].as_str() {
            Some("Runtime.consoleAPICalled") => &message["params"]["args"][0],
            Some("Runtime.exceptionThrown") => &message["params"]["exceptionDetails"]["exception"],
            _ => &Value::Null,
        };
        self.console.extend(logged["value"].as_str().or(logged["description"].as_str()).map(str::to_owned));
        message
    }

    #[track_caller]
    pub fn evaluate(&mut self, script: &str) -> Value {
        let mut answer =
            self.call("Runtime.evaluate", json!({ "expression": script, "awaitPromise": true, "returnByValue": true }));
        assert!(answer["exceptionDetails"].is_null(), "{answer}");
        answer["result"]["value"].take()
    }

    /// Waits for the script to give something that JavaScript takes for true.
    #[track_caller]
    pub fn until(&mut self, script: &str) -> Value {
        let started = Instant::now();
        loop {
            match self.evaluate(&format!("({script}) || null")) {
                Value::Null => assert!(started.elapsed() < PATIENCE, "never {script}:\n{}", self.console.join("\n")),
                value => return value,
            }
            thread::sleep(Duration::from_millis(20));
        }
    }

    /// Waits for the next line of the console that has this text, and returns it.
    #[track_caller]
    pub fn hear(&mut self, text: &str) -> String {
        let started = Instant::now();
        loop {
            if let Some(found) = self.console[self.heard..].iter().position(|line| line.contains(text)) {
                self.heard += found + 1;
                return self.console[self.heard - 1].clone();
            }
            assert!(started.elapsed() < PATIENCE, "never heard {text:?}:\n{}", self.console.join("\n"));
            self.next_message(text);
        }
    }

    #[track_caller]
    pub fn open(&mut self, url: &str) {
        self.call("Page.navigate", json!({ "url": url }));
        while self.next_message("the page")["method"] != "Page.loadEventFired" {}
    }

    /// Opens a game, and returns the milliseconds to its first picture.
    #[track_caller]
    pub fn play(&mut self, url: &str) -> f64 {
        self.open(url);
        let outcome = self.until(r#"performance.getEntriesByName("first picture")[0]?.startTime ?? message.innerText"#);
        outcome.as_f64().unwrap_or_else(|| panic!("{outcome}\n{}", self.console.join("\n")))
    }

    pub fn resize(&mut self, width: u32, height: u32, scale: u32) {
        let metrics = json!({ "width": width, "height": height, "deviceScaleFactor": scale, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It ends, with its helper processes, when the pipe is closed.
        _ = self.process.wait();
    }
}

/// Serves a folder on loopback, with no special headers.
pub struct StaticServer(Arc<Server>);

impl StaticServer {
    pub fn start(folder: &Path) -> Self {
        let (server, folder) = (Arc::new(Server::http("127.0.0.1:0").unwrap()), folder.to_owned());
        let own = Arc::clone(&server);
        thread::spawn(move || {
            for request in own.incoming_requests() {
                let (file, kind) = (folder.join(&request.url()[1..]), request.url().rsplit('.').next());
                let kind = kind.map(|it| if it == "js" { "text/javascript" } else { "text/html" }).unwrap_or_default();
                let content = std::fs::read(file).ok().filter(|_| !request.url().contains(".."));
                let status = if content.is_some() { 200 } else { 404 };
                let response = Response::from_data(content.unwrap_or_default()).with_status_code(status);
                _ = request.respond(response.with_header(Header::from_bytes("Content-Type", kind).unwrap()));
            }
        });
        Self(server)
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.0.server_addr())
    }
}

impl Drop for StaticServer {
    fn drop(&mut self) {
        self.0.unblock();
    }
}
