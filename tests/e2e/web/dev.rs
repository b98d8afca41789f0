//! `kumiki dev --web`.

use std::io::{Read, Write};
use std::net::TcpStream;

use super::*;
use crate::support::{Background, assert_mentions};

const SOURCE: &str = "plugins/game/src/lib.rs";
const SCENE_FILE: &str = "assets/scenes/main.toml";
const ERRORS: &str = "!errors.hidden && errors.textContent";

/// Returns the server and its address.
fn serve(project: &Project) -> (Background, String) {
    let mut server = Background::spawn(&mut kumiki_in(project, &["dev", "--web", "--port", "0"]));
    server.wait_for_log("Ctrl+C stops");
    let address = server.stderr().split_once("http://").unwrap().1.split_once('/').unwrap().0.to_owned();
    (server, address)
}

#[test]
fn a_changed_struct_and_coroutine_reload_in_the_running_page_and_errors_show_over_it() {
    let (_turn, project, mut browser) = (take_turn(), project(), Browser::start());
    let (_server, address) = serve(&project);
    browser.play(&format!("http://{address}/"));
    browser.hear("the quest begins");
    browser.tap("d");
    browser.hear("saved: None");

    project.edit(SOURCE, "self.steps += 1;", "self.stpes += 1; // <b>");
    assert_mentions(browser.until(ERRORS).as_str().unwrap(), &["plugin `game` does not compile", "stpes", "<b>"]);
    browser.tap("d");
    browser.hear("saved: None");

    let source = fs::read_to_string(project.path(SOURCE))
        .unwrap()
        .replace("stpes", "steps")
        .replace("with {prize} coins", "with {prize} gems");
    let source = source.replace(
        "    steps: u32,\n    trail: Vec<String>,",
        "    mood: f64,\n    trail: Vec<String>,\n    steps: u32,",
    );
    fs::write(
        project.path(SOURCE),
        source
            .replace(r#""steps {}, trail {:?}, most {}","#, r#""mood {}, steps {}, trail {:?}, most {}", self.mood,"#),
    )
    .unwrap();
    browser.hear("build 2");
    browser.until("errors.hidden");
    browser.tap("r");
    browser.hear(r#"mood 0, steps 2, trail ["step 1", "step 2"]"#);

    // A coroutine that cannot go on is held, which natively takes unwinding, and goes on once it can.
    project.edit(SOURCE, "7_u32", "\"seven\".to_owned()");
    assert_mentions(&browser.hear("is held"), &["game.quest"]);
    project.edit(SOURCE, "\"seven\".to_owned()", "7_u32");
    browser.hear("build 4");
    browser.tap("c");
    browser.hear("the quest ends with 7 gems");
    assert_eq!(browser.console.iter().filter(|line| line.contains("the quest begins")).count(), 1);

    browser.tap("p");
    assert_mentions(browser.until(ERRORS).as_str().unwrap(), &["`game.faults`", "the player pressed P"]);
    browser.tap("d");
    browser.hear("saved: None");
}

#[test]
fn scenes_and_shaders_reload_and_a_broken_one_leaves_the_game_as_it_is() {
    let (_turn, project, mut browser) = (take_turn(), project(), Browser::start());
    project.edit(SCENE_FILE, "[[layer]]", "[[layer]");
    let (_server, address) = serve(&project);
    browser.play(&format!("http://{address}/"));
    assert_mentions(browser.until(ERRORS).as_str().unwrap(), &["assets/scenes/main.toml:2"]);
    project.edit(SCENE_FILE, "[[layer]", "[[layer]]");
    browser.wait_for_pixel(120, 180, ORANGE);
    browser.tap("d");
    project.edit(SCENE_FILE, "#ff8000", "#00ff00");
    browser.wait_for_pixel(220, 180, [0, 255, 0]);

    // Browsers themselves refuse these operators without parentheses.
    let shader = |color: &str| {
        format!(
            "fn material(it: Surface) -> Surface {{ var out = it; out.color = vec4({color}, f32(1 | 0 << 1)); return out; }}"
        )
    };
    fs::write(project.path("assets/flat.wgsl"), shader("0.0, 0.0, 1.0")).unwrap();
    project.edit(SCENE_FILE, "game.Hero", "Material.shader = 'flat.wgsl'\ngame.Hero");
    browser.wait_for_pixel(220, 180, [0, 0, 255]);
    fs::write(project.path("assets/flat.wgsl"), shader("oops")).unwrap();
    assert_mentions(browser.until(ERRORS).as_str().unwrap(), &["flat.wgsl", "oops"]);
    fs::write(project.path("assets/flat.wgsl"), shader("1.0, 0.0, 1.0")).unwrap();
    browser.wait_for_pixel(220, 180, [255, 0, 255]);
    assert_eq!(browser.evaluate("errors.hidden"), true);
}

#[test]
fn plugins_and_mods_come_and_go_and_a_broken_manifest_stays_the_error() {
    let (_turn, project, mut browser) = (take_turn(), project(), Browser::start());
    let (_server, address) = serve(&project);
    browser.play(&format!("http://{address}/"));
    run(&mut project.kumiki(&["add", "extra"])).success();
    browser.hear("extra: build 1 loaded");
    fs::remove_dir_all(project.path("plugins/extra")).unwrap();
    browser.hear("extra: unloaded");
    assert_mentions(browser.until(ERRORS).as_str().unwrap(), &["`extra`", "has no source here"]);
    fs::remove_file(project.library("extra")).unwrap();
    browser.until("errors.hidden");

    // Errors cover the top of the page.
    project.edit(SCENE_FILE, "[-200, 0, 0]", "[-200, -120, 0]");
    let (blue, blue_file) =
        (SCENE.replace("0, 0]", "-120, 0]").replace("#ff8000", "#0000ff"), "mods/blue/assets/scenes/main.toml");
    fs::create_dir_all(project.path("mods/blue/assets/scenes")).unwrap();
    fs::write(project.path(blue_file), blue).unwrap();
    fs::write(project.path("mods/blue/mod.toml"), "name = 'blue'\nversion = '1.0.0'\n").unwrap();
    browser.wait_for_pixel(120, 300, [0, 0, 255]);
    project.edit("mods/blue/mod.toml", "'blue'", "'blue");
    browser.until("errors.textContent.includes('mod.toml')");
    project.edit(blue_file, "#0000ff", "#00ffff");
    browser.wait_for_pixel(120, 300, [0, 255, 255]);
    fs::remove_dir_all(project.path("mods")).unwrap();
    browser.wait_for_pixel(120, 300, ORANGE);

    project.edit("plugins/game/Cargo.toml", "[package]", "[package");
    browser.until("errors.textContent.includes('Cargo.toml')");
    project.edit(SCENE_FILE, "#ff8000", "#00ff00");
    browser.wait_for_pixel(120, 300, [0, 255, 0]);
    assert_mentions(browser.until(ERRORS).as_str().unwrap(), &["cargo cannot build"]);
}

#[test]
fn the_server_gives_only_the_game_and_only_to_its_own_pages() {
    let (_turn, project) = (take_turn(), project());
    let (_server, address) = serve(&project);
    assert!(address.starts_with("127.0.0.1:"));
    let status = |path: &str, headers: &str| {
        let (mut stream, mut answer) = (TcpStream::connect(&address).unwrap(), String::new());
        write!(stream, "GET {path} HTTP/1.1\r\nConnection: close\r\n{headers}\r\n\r\n").unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer[9..12].to_owned()
    };
    let own = format!("Host: {address}");
    assert_eq!(status("/", &own), "200");
    for path in ["/kumiki.toml", "/../kumiki.toml", "/plugins/game/src/lib.rs", "/%2e%2e/Cargo.toml"] {
        assert_eq!(status(path, &own), "404", "{path}");
    }
    assert_eq!(status("/changes", "Host: example.com"), "403");
    assert_eq!(status("/changes", &format!("{own}\r\nOrigin: http://example.com")), "403");
    let taken = run(&mut kumiki_in(&project, &["dev", "--web", "--port", address.rsplit(':').next().unwrap()]));
    assert_mentions(&taken.exits_with(1).stderr, &["cannot listen on port", "--port"]);
}
