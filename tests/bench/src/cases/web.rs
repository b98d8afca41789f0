//! A game in headless Chromium.

#[path = "../../../support/browser.rs"]
mod browser;

use std::fs;
use std::path::Path;
use std::process::Command;

use browser::{Browser, StaticServer};

use crate::harness::{Harness, artifact, own_executable};
use crate::peers::VELOCITY;
use crate::table::{Row, Target};
use crate::timing::best_times;

const OBJECTS: usize = 100_000;
const MOTION: &str = include_str!("../../plugins/motion/src/lib.rs");
const REPORT: &str = "
#[processor]
fn report(cx: &Context, moving: Query<(&Transform, &Velocity)>) {
    if cx.frame() == 1000 {
        info!(\"moved {}\", moving.iter().filter(|it| it.0.position.x > 16.0).count());
    }
}";
/// Takes the game from the page's next frame, and gives the best time of a frame in runs of 120, in nanoseconds.
const TIME_FRAMES: &str = r#"(async () => {
    const { engine } = JSON.parse(manifest.textContent);
    const { Game } = await import("./" + engine.url.replace(".bin", ".js"));
    const advance = Game.prototype.advance;
    const game = await new Promise((found) => { Game.prototype.advance = function () { found(this); return true; }; });
    Game.prototype.draw = () => true;
    let best = Infinity;
    for (let run = 0; run < 60; run++) {
        await new Promise((next) => setTimeout(next, 20));
        const start = performance.now();
        for (let call = 0; call < 10; call++) advance.call(game, 0.2);
        best = Math.min(best, performance.now() - start);
    }
    return best * 1e6 / 120;
})()"#;

pub fn new_game() -> Vec<Row> {
    let folder = tempfile::tempdir().unwrap();
    let (game, site) = (folder.path().join("game"), folder.path().join("site"));
    let kumiki = |arguments: &[&str]| {
        let mut command = Command::new(own_executable());
        let output = command
            .args(arguments)
            .current_dir(&folder)
            .env("CARGO_TARGET_DIR", artifact("new-game"))
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    };
    kumiki(&["new", "game"]);
    kumiki(&["pack", "game", "--web", "--out", "site"]);
    let (server, megabytes) = (StaticServer::start(&site), size_of_download(&site) as f64 / 1e6);
    let starts = [(); 3].map(|()| Browser::start().play(&server.url("index.html")) / 1000.0);

    let spawner = format!("drifters = {OBJECTS}, velocity = {VELOCITY}");
    fs::write(game.join("plugins/game/src/lib.rs"), [MOTION, REPORT].concat()).unwrap();
    let scene = format!("[[layer]]\nname = 'world'\n[[object]]\ngame.Spawner = {{ {spawner} }}\n");
    fs::write(game.join("assets/scenes/main.toml"), scene).unwrap();
    kumiki(&["pack", "game", "--web", "--out", "site"]);
    let mut browser = Browser::start();
    browser.play(&server.url("index.html"));
    let in_browser = browser.evaluate(TIME_FRAMES).as_f64().unwrap();
    browser.hear(&format!("moved {OBJECTS}"));
    drop(browser);
    let mut native = Harness::new("motion", &spawner);
    let [native] = best_times(2000, [&mut || native.step()]);

    let detail =
        format!("the first picture after {:.2} s, from loopback", starts.into_iter().fold(f64::INFINITY, f64::min));
    vec![
        Row { what: "a new game's download", target: Target::AtMost(4.0), measured: megabytes, unit: " MB", detail },
        Row::against_best("a processor in a browser, against native", 2.0, OBJECTS, in_browser, &[("native", native)]),
    ]
}

/// All but the licenses. The scripts count uncompressed, as a plain server sends them.
fn size_of_download(path: &Path) -> u64 {
    match path.read_dir() {
        _ if path.ends_with("licenses") => 0,
        Ok(entries) => entries.map(|entry| size_of_download(&entry.unwrap().path())).sum(),
        Err(_) => path.metadata().unwrap().len(),
    }
}
