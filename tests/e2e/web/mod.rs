//! Games in real headless Chromium. `tests/fixtures/in_browser.rs` is the game.

#[path = "../../support/browser.rs"]
mod browser;
mod bundled;
mod dev;
mod input;
mod packed;
mod refusals;
mod storage;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use base64::Engine;
use browser::{Browser, StaticServer};
use serde_json::json;

use crate::support::{Game, Image, Project, kumiki, run, workspace};

const NAME: &str = "</title><script>document.title = 'run'</script> & co";
const SCENE: &str = r##"
[[layer]]
name = "main"
camera = "2d"
background = "#203040"

[[object]]
name = "hero"
Transform.position = [-200, 0, 0]
Rectangle = { size = [60, 60], color = "#ff8000" }
game.Hero = {}
"##;
const ORANGE: [u8; 3] = [255, 128, 0];

/// Cargo's target folder is shared, and a browser takes both cores, so these tests take turns.
fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    // The engine is built in a step of its own, so that no step is so long as to look like a hang.
    static ENGINE: LazyLock<()> = LazyLock::new(|| {
        let game = Game::new("", &[]);
        let mut pack = kumiki();
        pack.args(["pack", "--web", "--out", "site"]).current_dir(game.path());
        run(pack.env("XDG_CACHE_HOME", temporary("cache"))).success();
    });
    LazyLock::force(&ENGINE);
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn temporary(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

/// The engine for browsers is cached with the tests' other builds.
fn kumiki_in(project: &Project, arguments: &[&str]) -> Command {
    let mut command = project.kumiki(arguments);
    command.env("XDG_CACHE_HOME", temporary("cache"));
    command
}

fn project() -> Project {
    let (project, fixtures) = (Project::new(), workspace().join("tests/fixtures"));
    fs::copy(fixtures.join("in_browser.rs"), project.path("plugins/game/src/lib.rs")).unwrap();
    fs::copy(fixtures.join("tone.ogg"), project.path("assets/tone.ogg")).unwrap();
    fs::write(project.path("assets/scenes/main.toml"), SCENE).unwrap();
    let settings = format!("name = {NAME:?}\nid = 'test'\nscene = 'main'\n[window]\nwidth = 640\nheight = 360\n");
    fs::write(project.path("kumiki.toml"), settings).unwrap();
    project
}

/// The fixture's game, packed into a sub-folder of a server.
struct Packed {
    server: StaticServer,
    /// The same game with its library for this system.
    native: PathBuf,
    site: PathBuf,
}

static PACKED: LazyLock<Packed> = LazyLock::new(|| {
    let (project, root) = (project(), temporary("web-game"));
    _ = fs::remove_dir_all(&root);
    let (site, native) = (root.join("games/one"), root.join("native"));
    run(kumiki_in(&project, &["pack", "--web", "--out"]).arg(&site)).success();
    run(Command::new("cp").arg("-r").args([&project.path(""), &native])).success();
    Packed { server: StaticServer::start(&root), native, site }
});

impl Browser {
    fn play_packed(&mut self) {
        self.play(&PACKED.server.url("games/one/index.html"));
    }

    /// Presses and releases the key with this `code`, or the key of this letter.
    fn tap(&mut self, key: &str) {
        let code = if key.len() == 1 { format!("Key{}", key.to_uppercase()) } else { key.to_owned() };
        let text = if key.len() == 1 { key } else { "" };
        self.call("Input.dispatchKeyEvent", json!({ "type": "keyDown", "code": code, "key": key, "text": text }));
        self.call("Input.dispatchKeyEvent", json!({ "type": "keyUp", "code": code, "key": key }));
    }

    fn click(&mut self, x: u32, y: u32) {
        for kind in ["mousePressed", "mouseReleased"] {
            self.call(
                "Input.dispatchMouseEvent",
                json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 }),
            );
        }
    }

    /// The game's picture, without the page's buttons.
    fn picture(&mut self) -> Image {
        self.evaluate("tools.hidden = true");
        let answer = self.call("Page.captureScreenshot", json!({}));
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, base64::prelude::BASE64_STANDARD.decode(answer["data"].as_str().unwrap()).unwrap()).unwrap();
        Image::from_png(file.path())
    }

    #[track_caller]
    fn wait_for_pixel(&mut self, x: usize, y: usize, color: [u8; 3]) {
        let is_shown = (0..200).any(|_| self.picture().shows(x, y, color));
        assert!(is_shown, "({x}, {y}) is {:?}:\n{}", self.picture().at(x, y), self.console.join("\n"));
    }

    #[track_caller]
    fn assert_no_errors(&self) {
        assert!(!self.console.iter().any(|line| line.to_lowercase().contains("error")), "{}", self.console.join("\n"));
    }
}

/// The share of pixels that differ by more than two drivers' rounding.
fn difference(one: &Image, other: &Image) -> f32 {
    assert_eq!((one.width, one.height), (other.width, other.height));
    let differs = |(a, b): &(&[u8; 3], &[u8; 3])| a.iter().zip(*b).any(|(a, &b)| a.abs_diff(b) > 12);
    one.pixels.iter().zip(&other.pixels).filter(differs).count() as f32 / one.pixels.len() as f32
}
