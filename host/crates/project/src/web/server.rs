//! `kumiki dev --web`: serves the site from memory, to this computer's own pages only.

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::time::Duration;

use kumiki_assets::Settings;
use kumiki_base::{Context, Diagnostic, Result, diagnostic};
use kumiki_native::watch::{FolderWatch, StopSignal};
use serde_json::json;
use tiny_http::{Header, Method, Request, Response, Server};

use super::site::{INDEX, Site};
use super::watching::SiteWatcher;
use super::{Engine, Purpose, SiteBuilder, short_hash};

/// The browser keeps saves by port, so it is the same one whenever that is free.
const PORTS: std::ops::Range<u16> = 8770..8790;

/// Runs until the process is ended.
pub fn serve(dir: &Path, port: Option<u16>, scene: Option<String>, seed: Option<u64>) -> Result<()> {
    Settings::read(dir).map_err(Diagnostic::join)?;
    let addresses = Vec::from_iter(PORTS.map(|usual| (Ipv4Addr::LOCALHOST, port.unwrap_or(usual)).into()));
    let listener = TcpListener::bind(&addresses[..]).map_err(|error| {
        diagnostic!("cannot listen on port {}: {error}", port.unwrap_or(PORTS.start)).help("name another with --port")
    })?;
    let port = listener.local_addr()?.port();
    let server =
        Server::from_listener(listener, None).map_err(|error| diagnostic!("cannot start the server: {error}"))?;

    let builder = SiteBuilder::new(dir, Purpose::Dev { scene, seed }, &[])?;
    let watcher = SiteWatcher { builder, engine: Engine::cached(&StopSignal::default())?, errors: Vec::new() };
    let watch = FolderWatch::start("site builder", watcher).context("cannot watch the game's files")?;
    let mut site = watch.scan_now().pop().context("the game was not built")??;
    tracing::info!("play at http://127.0.0.1:{port}/ and save a file to see it change; Ctrl+C stops");
    loop {
        let request = server.recv_timeout(Duration::from_secs(1)).context("the server has stopped")?;
        while let Some(outcome) = watch.poll() {
            match outcome {
                Ok(new) => site = new,
                Err(error) => {
                    let errors = json!([error.to_string()]);
                    (site.manifest["dev"]["errors"] != errors).then(|| tracing::error!("error: {error}"));
                    site.manifest["dev"]["errors"] = errors;
                }
            }
        }
        if let Some(request) = request {
            let response = answer(&request, port, &site);
            // A tab that does not read its answer must not hold up the others.
            _ = std::thread::Builder::new().spawn(move || request.respond(response));
        }
    }
}

fn answer(request: &Request, port: u16, site: &Site) -> Response<std::io::Cursor<Vec<u8>>> {
    let header = |name| request.headers().iter().find(|it| it.field.equiv(name)).map(|it| it.value.as_str());
    let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
    let name = if path == "/" { INDEX } else { path.trim_start_matches('/') };
    let (status, body) = if !is_allowed(header, port) {
        (403, b"This server answers only its own pages.".to_vec())
    } else if !matches!(request.method(), Method::Get | Method::Head) {
        (405, Vec::new())
    } else if name == "changes" {
        let version = short_hash(site.manifest.to_string().as_bytes());
        let news = || json!({ "version": version, "manifest": site.manifest }).to_string().into_bytes();
        if query == version { (204, Vec::new()) } else { (200, news()) }
    } else {
        site.files.get(name).map_or((404, Vec::new()), |bytes| (200, bytes.to_vec()))
    };
    let content_type = match name.rsplit('.').next().filter(|_| status == 200) {
        Some("html") => "text/html",
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        Some(_) => "application/octet-stream",
        None => "text/plain",
    };
    let headers = [
        ("Content-Type", content_type),
        ("Cache-Control", "no-store"),
        ("Cross-Origin-Resource-Policy", "same-origin"),
        ("X-Content-Type-Options", "nosniff"),
        ("X-Frame-Options", "SAMEORIGIN"),
    ];
    let headers = headers.map(|(name, value)| Header::from_bytes(name, value).expect("it is ASCII"));
    headers.into_iter().fold(Response::from_data(body).with_status_code(status), Response::with_header)
}

/// Another site can make a browser call this port, and can even point its own name at this computer.
fn is_allowed<'a>(header: impl Fn(&'static str) -> Option<&'a str>, port: u16) -> bool {
    let is_own = |host: &&str| ["127.0.0.1", "localhost"].iter().any(|name| *host == format!("{name}:{port}"));
    let Some(host) = header("Host").filter(is_own) else { return false };
    // A link to the game may be followed from anywhere.
    let is_link = header("Sec-Fetch-Dest") == Some("document");
    header("Origin").is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
        && (is_link || matches!(header("Sec-Fetch-Site"), None | Some("none" | "same-origin")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_computers_own_pages_are_answered() {
        let allows = |headers: &[(&str, &'static str)]| {
            is_allowed(|name| headers.iter().find(|it| it.0 == name).map(|it| it.1), 8770)
        };
        let own = ("Host", "localhost:8770");
        assert!(
            allows(&[own]) && allows(&[own, ("Origin", "http://localhost:8770"), ("Sec-Fetch-Site", "same-origin")])
        );
        assert!(allows(&[own, ("Sec-Fetch-Site", "cross-site"), ("Sec-Fetch-Dest", "document")]));
        for other in ["example.com:8770", "localhost.example.com:8770", "localhost:87701", "localhost"] {
            assert!(!allows(&[("Host", other)]), "{other}");
        }
        for other in [("Origin", "null"), ("Origin", "http://localhost:9"), ("Sec-Fetch-Site", "same-site")] {
            assert!(!allows(&[own, other]), "{other:?}");
        }
        assert!(!allows(&[]));
    }
}
