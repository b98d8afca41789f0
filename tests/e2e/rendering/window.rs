//! Rendering offscreen, in a real window, and without a display or an adapter.

use std::process::Command;

use crate::support::{Background, Game, Image, Rgb, Session, assert_mentions, plugin, run};

const RED: Rgb = [255, 0, 0];
const NAVY: Rgb = [0x20, 0x30, 0x60];

/// A red square on navy, in flat colors. The view is 10 units high, so a unit is a tenth of the image's height.
const FLAT_SCENE: &str = r##"
    [[layer]]
    name = "flat"
    camera = "2d"
    background = "#203060"

    [[object]]
    name = "camera"
    Transform.position = [0, 0, 10]
    Camera = { projection = "orthographic", height = 10 }

    [[object]]
    name = "square"
    Mesh.color = "#ff0000"
    game.Gadget = {}
"##;

/// Its screenshots are 300 by 200.
fn game(scene: &str) -> Game {
    let game = Game::new(scene, &[&plugin("game", "scene_fields", &[])]);
    game.configure("name = 'Red square'\nwindow = { width = 300, height = 200 }");
    game
}

fn picture_of(scene: &str) -> Image {
    game(scene).start().screenshot()
}

fn without_adapter(command: &mut Command) -> &mut Command {
    command.env("WGPU_BACKEND", "noop").env_remove("WGPU_ADAPTER_NAME")
}

#[test]
fn a_screenshot_has_the_windows_size_and_the_scenes_srgb_colors() {
    let picture = picture_of(FLAT_SCENE);
    assert_eq!((picture.width, picture.height), (300, 200));
    picture.assert_shows(150, 100, RED);
    picture.assert_shows(0, 0, NAVY);
    assert_eq!(picture.find(|pixel| pixel == RED).len(), 20 * 20);
}

#[test]
fn a_screenshot_shows_the_world_as_it_is_now_with_x_right_and_y_up() {
    let game = game(FLAT_SCENE);
    let mut session = game.start();
    session.tap("D");
    session.screenshot().assert_shows(218, 100, RED);
    session.set("square", "Transform.position", [-2, 3, 0]);
    let picture = session.screenshot();
    picture.assert_shows(110, 40, RED);
    picture.assert_shows(210, 100, NAVY);
}

#[test]
fn the_screenshot_flag_writes_the_last_frame_at_1280_by_720_by_default() {
    let game = Game::new(FLAT_SCENE, &[&plugin("game", "scene_fields", &[])]);
    game.write("script", "step 1\npress D\nstep 1\n");
    let flags = ["--headless", "--script", "script", "--screenshot", "last.png"];
    run(game.command("run", &flags).current_dir(game.path())).success();
    let picture = Image::from_png(&game.path().join("last.png"));
    assert_eq!((picture.width, picture.height), (1280, 720));
    picture.assert_shows(640 + 3 * 72, 360, RED);
}

#[test]
fn transparent_things_blend_from_far_to_near_in_linear_light() {
    let panes = r##"
        [[object]]
        Transform.position = [0, 0, 4]
        Mesh.color = "#0000ff80"

        [[object]]
        Transform.position = [0, 0, 2]
        Mesh.color = "#00ff0080"
    "##;
    // A quarter red, a quarter green and half blue.
    picture_of(&format!("{FLAT_SCENE}{panes}")).assert_shows(150, 100, [137, 137, 188]);
}

#[test]
fn without_a_camera_or_a_light_what_is_near_the_origin_is_shown_lit() {
    let picture = picture_of("[[object]]\nMesh = { shape = \"sphere\", color = \"#ff0000\" }\n");
    let ball = picture.find(|[red, green, blue]| red > 0 && green == 0 && blue == 0);
    let reds = ball.iter().map(|&(x, y)| picture.at(x, y)[0]);
    assert!(ball.len() > 100, "{} pixels", ball.len());
    assert!(reds.clone().max().unwrap() > 230 && reds.min().unwrap() < 180);
}

#[test]
fn the_sun_casts_shadows_that_only_the_ambient_light_reaches() {
    let game = game(
        r#"
        [[object]]
        Transform = { position = [0, 10, 0], rotation = [-90, 0, 0] }
        Camera = { projection = "orthographic", height = 10 }

        [[object]]
        name = "light"
        Transform.rotation = [-45, -90, 0]
        Sun.intensity = 1
        AmbientLight.intensity = 0.2

        [[object]]
        Transform.scale = [20, 1, 20]
        Mesh.shape = "plane"

        [[object]]
        Transform.position = [0, 3, 0]
        Mesh.shape = "cube"
        "#,
    );
    // Linear 0.2, and 0.2 + sin 45°.
    let (shaded, lit) = ([124; 3], [244; 3]);
    let mut session = game.start();
    let picture = session.screenshot();
    picture.assert_shows(210, 100, shaded);
    picture.assert_shows(90, 100, lit);
    session.set("light", "Sun.shadows", false);
    session.screenshot().assert_shows(210, 100, lit);
}

#[test]
fn a_screenshot_that_cannot_be_written_is_a_failure_that_names_the_file() {
    let game = game(FLAT_SCENE);
    let path = game.path().join("kumiki.toml").join("inside a file.png");
    assert_mentions(&game.start().error(&format!("screenshot {}", path.display())), &["inside a file.png"]);
    let outcome = run(game.command("run", &["--headless", "--frames", "1", "--screenshot"]).arg(path));
    assert_mentions(&outcome.exits_with(1).stderr, &["inside a file.png"]);
}

#[test]
fn headless_needs_no_adapter_until_a_screenshot_is_taken() {
    let game = game(FLAT_SCENE);
    let mut session = Session::spawn(without_adapter(game.command("run", &["--headless"]).current_dir(game.path())));
    session.step(1);
    assert_mentions(&session.error("screenshot shot.png"), &["no graphics adapter", "mesa-vulkan-drivers"]);
    assert_eq!(session.step(1), 2);
}

#[cfg(target_os = "linux")]
mod x11 {
    use super::*;
    use crate::support::Display;

    #[test]
    fn no_display_gives_a_plain_message_with_the_fix() {
        let game = game(FLAT_SCENE);
        let mut command = game.command("run", &[]);
        let outcome = run(command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET"));
        assert_mentions(&outcome.exits_with(1).stderr, &["no display", "--headless"]);
    }

    #[test]
    fn no_adapter_gives_a_plain_message_with_the_fix() {
        let (game, display) = (game(FLAT_SCENE), Display::start());
        let outcome = run(without_adapter(display.attach(&mut game.command("run", &[]))));
        assert_mentions(&outcome.exits_with(1).stderr, &["no graphics adapter", "mesa-vulkan-drivers"]);
    }

    #[test]
    fn a_real_window_shows_the_game_takes_keys_and_survives_shrinking_to_one_pixel() {
        let (game, display) = (game(FLAT_SCENE), Display::start());
        let mut running = Background::spawn(display.attach(&mut game.command("run", &[])));
        running.wait_until("the window", |_| display.find_window("Red square").is_some());
        let window = &display.find_window("Red square").unwrap();
        let shows = |square: (usize, usize), ground: (usize, usize)| {
            let screen = display.screen();
            screen.shows(square.0, square.1, RED) && screen.shows(ground.0, ground.1, NAVY)
        };
        display.xdotool(&["windowmove", window, "0", "0"]);
        running.wait_until("the square in the middle", |_| shows((150, 100), (210, 100)));

        display.xdotool(&["windowfocus", "--sync", window]);
        display.xdotool(&["key", "d"]);
        running.wait_until("the square on the right", |_| shows((210, 100), (150, 100)));

        display.xdotool(&["windowsize", window, "1", "1"]);
        running.wait_for_log("[game] window 1x1");
        display.xdotool(&["windowsize", window, "800", "400"]);
        running.wait_until("the square in the larger window", |_| shows((520, 200), (799, 399)));

        display.xdotool(&["key", "Escape"]);
        assert!(running.wait().success(), "{}", running.stderr());
        assert_mentions(&running.stderr(), &["[game] stop"]);
    }
}
