//! The quality of the window's picture.

use crate::support::system::eventually;
use crate::support::{Display, Game, Image, Rgb, Session, plugin_from_source};

const RED: Rgb = [255, 0, 0];
const BLUE: Rgb = [0, 0, 255];
const GREEN: Rgb = [0, 255, 0];

/// A tilted red square on blue, with a green bar two pixels wide anchored over it, and a white square that the
/// camera does not see. The window has bars at its sides.
const SCENE: &str = r##"
    [[layer]]
    name = "world"
    background = "#0000ff"

    [[object]]
    Transform.position = [0, 0, 10]
    Camera = { projection = "orthographic", height = 10, groups = 1 }
    AmbientLight = { color = "#ffffff", intensity = 1 }
    ToneMapping.curve = "clip"

    [[object]]
    Transform = { rotation = [0, 0, 20], scale = [4, 4, 1] }
    Mesh.color = "#ff0000"

    [[object]]
    Anchor.to = "center"
    Rectangle = { size = [2, 40], color = "#00ff00" }

    [[object]]
    Anchor.to = "center"
    Rectangle.size = [60, 60]
    RenderGroups.mask = 2
"##;

const CHOOSER: &str = "use kumiki::prelude::*;
    kumiki::plugin!();
    #[processor]
    fn choose(cx: &Context) {
        if cx.input().pressed(Key::Q) {
            info!(\"was {:?}\", cx.quality());
            cx.set_quality(kumiki::Quality::Lowest);
        }
    }";

/// The number of pixels that blend the square with the background.
fn blended(picture: &Image) -> usize {
    picture.find(|[red, green, blue]| green == 0 && red > 40 && blue > 40).len()
}

#[test]
#[cfg(target_os = "linux")]
fn the_game_and_then_the_player_set_it_and_anchored_items_and_screenshots_stay_sharp() {
    let (game, display) = (Game::new(SCENE, &[&plugin_from_source("game", CHOOSER)]), Display::start());
    game.configure("window = { width = 400, height = 240, resolution = [300, 240] }\ngraphics.quality = 'medium'");
    let start =
        || Session::spawn(display.attach(&mut game.command("run", &[])).env("XDG_DATA_HOME", game.path().join("data")));
    let shown = |session: &mut Session, is_expected: &dyn Fn(usize) -> bool| {
        eventually("the picture", || {
            session.step(1);
            let screen = display.screen();
            screen.shows(215, 120, RED) && is_expected(blended(&screen))
        });
        let screen = display.screen();
        assert_eq!(
            [20, 60, 198, 199, 200, 201, 380].map(|x| screen.at(x, 120)),
            [[0; 3], BLUE, RED, GREEN, GREEN, RED, [0; 3]]
        );
    };
    let mut session = start();
    shown(&mut session, &|count| count == 0);
    let antialiased = blended(&session.screenshot());
    assert!(antialiased > 100, "{antialiased}");

    session.tap("Q");
    shown(&mut session, &|count| count > 2 * antialiased);
    assert_eq!(blended(&session.screenshot()), antialiased);
    session.finish();

    let mut session = start();
    shown(&mut session, &|count| count > 2 * antialiased);
    session.tap("Q");
    assert_eq!(session.take_log(), ["[game] was Lowest"]);
}
