//! A window under a headless sway, on an output of scale 2.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::support::system::{eventually, signal};
use crate::support::{Background, Game, plugin_from_source, run};

const NOBODY: u32 = 65_534;

const SOURCE: &str = r#"use kumiki::prelude::*;
    kumiki::plugin!();
    #[behavior]
    #[derive(Default)]
    struct Witness;
    impl Behavior for Witness {
        fn start(&mut self, cx: &Context, _: Object) -> Result { info!("scale {}", cx.input().scale_factor()); Ok(()) }
        fn update(&mut self, _: &Context, _: Object) -> Result { info!("frame"); Ok(()) }
        fn stop(&mut self, _: &Context, _: Object) -> Result { info!("stopped"); Ok(()) }
    }"#;

struct Sway {
    _server: Background,
    folder: TempDir,
}

impl Sway {
    fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::set_permissions(&folder, Permissions::from_mode(0o777)).unwrap();
        fs::write(folder.path().join("config"), "xwayland disable\noutput * mode 640x480@144Hz scale 2").unwrap();
        let mut command = Command::new("sway");
        command.args(["-c", "config"]).current_dir(&folder).env_clear().env("XDG_RUNTIME_DIR", folder.path());
        command.envs([("PATH", "/usr/bin:/bin"), ("WLR_BACKENDS", "headless"), ("WLR_RENDERER", "pixman")]);
        // sway refuses to run as root.
        if folder.path().metadata().unwrap().uid() == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        let mut server = Background::spawn(command.env("SWAYSOCK", folder.path().join("control")));
        server.wait_until("its sockets", |_| ["wayland-1", "control"].iter().all(|it| folder.path().join(it).exists()));
        Self { _server: server, folder }
    }

    fn socket(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn tell(&self, words: &[&str]) -> String {
        run(Command::new("swaymsg").args(words).env("SWAYSOCK", self.socket("control"))).success().stdout
    }
}

#[test]
fn the_first_scene_knows_the_scale_and_a_hidden_window_runs_on_and_closes() {
    let sway = Sway::start();
    let game = Game::new("[[object]]\ngame.Witness = {}", &[&plugin_from_source("game", SOURCE)]);
    let mut command = game.command("run", &["--profile", &game.path().join("profile").to_string_lossy()]);
    command.env("WAYLAND_DISPLAY", sway.socket("wayland-1")).env("XDG_RUNTIME_DIR", sway.folder.path());
    let mut process = Background::spawn(command.env_remove("DISPLAY"));
    process.wait_for_log("[game] frame");
    assert!(process.stderr().contains("[game] scale 2\n"), "{}", process.stderr());
    eventually("the window", || sway.tell(&["-t", "get_tree"]).contains("\"Test\""));
    sway.tell(&["workspace", "elsewhere"]);
    let frames = || process.stderr().matches("[game] frame").count();
    let hidden_at = frames();
    eventually("more frames", || frames() > hidden_at + 60);
    signal("TERM", process.process_id());
    assert!(process.wait().success());
    assert!(process.stderr().contains("[game] stopped"));
}
