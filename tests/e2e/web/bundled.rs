//! The bundled plugins, and the pictures of real scenes.

use super::*;

const LIT: &str = r##"
[[layer]]
name = "main"
background = "#a9cfe8"

[[object]]
Transform = { position = [0, 3, 6], rotation = [-25, 0, 0] }
Camera.fov = 45
post.Vignette = {}

[[object]]
Transform.rotation = [-50, -40, 0]
Sun.intensity = 0.9

[[object]]
Transform = { position = [0, -0.25, 0], scale = [8, 0.5, 6] }
Mesh = { shape = "cube", color = "#7fa868" }
physics.Collider = {}

[[object]]
Transform.position = [0, 2, 0]
Mesh = { shape = "sphere", color = "#e0903a" }
physics.RigidBody = {}
physics.Collider = {}
"##;

#[test]
fn a_game_with_every_bundled_plugin_looks_as_it_does_natively_in_2d_and_3d() {
    let (_turn, project, mut browser) =
        (take_turn(), Project::made_with("hop", &["--template", "2d"]), Browser::start());
    for plugin in ["aseprite", "navigation", "particles", "physics", "post", "tilemap", "ui"] {
        (!project.path("plugins").join(plugin).exists()).then(|| run(&mut project.kumiki(&["add", plugin])).success());
    }
    let (server, settings) =
        (StaticServer::start(&project.path("")), fs::read_to_string(project.path("kumiki.toml")).unwrap());
    fs::write(project.path("assets/scenes/lit.toml"), LIT).unwrap();
    let lit = "name = 'lit'\nscene = 'lit'\n".to_owned() + &settings[settings.find("[actions]").unwrap()..];
    for settings in [settings, lit] {
        fs::write(project.path("kumiki.toml"), settings + "\n[graphics]\nquality = 'high'\n").unwrap();
        run(&mut kumiki_in(&project, &["pack", "--web", "--out", "site"])).success();
        fs::write(project.path("settle.txt"), "window 640 360\nstep 180\n").unwrap();
        run(&mut project.kumiki(&["run", "--headless", "--script", "settle.txt", "--screenshot", "native.png"]))
            .success();
        let native = Image::from_png(&project.path("native.png"));
        assert!(std::collections::BTreeSet::from_iter(&native.pixels).len() > 8);

        browser.play(&server.url("site/index.html"));
        // The bodies fall and come to rest meanwhile.
        let is_alike = (0..100).any(|_| difference(&browser.picture(), &native) < 0.005);
        assert!(is_alike, "{} differs:\n{}", difference(&browser.picture(), &native), browser.console.join("\n"));
        browser.assert_no_errors();
    }
    assert_eq!(browser.console.iter().filter(|line| line.starts_with("navigation: build 1 loaded")).count(), 2);
}
