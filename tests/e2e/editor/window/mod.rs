//! The editor in a real window, driven by a real mouse and keyboard.

mod building;
mod editing;
mod extensions;
mod playing;
mod view;

use std::process::Command;

use serde_json::Value;

use crate::support::system::eventually;
use crate::support::{Display, Game, Rgb, Session, plugin};

const RED: Rgb = [255, 0, 0];
const GREEN: Rgb = [0, 255, 0];

/// A game whose window is at the corner of its own display, and has the focus.
struct Desk {
    session: Session,
    display: Display,
}

fn game(scene: &str, (width, height): (u32, u32)) -> Game {
    let game = Game::new(scene, &[&plugin("inspected", "all_field_kinds", &[])]);
    game.configure(&format!("name = 'Test'\nwindow = {{ width = {width}, height = {height} }}"));
    game
}

impl Desk {
    fn start(mut command: Command, scale: &str) -> Self {
        let display = Display::start();
        let mut session = Session::spawn(display.attach(&mut command).env("WINIT_X11_SCALE_FACTOR", scale));
        session.step(1);
        display.take_window("Test");
        let mut desk = Self { session, display };
        desk.settle();
        desk
    }

    fn report(&mut self) -> Value {
        self.session.stats()["inspector"].take()
    }

    /// Returns once the window has taken the input so far, and has shown what came of it.
    fn settle(&mut self) {
        let mut pictures = || self.report()["updates"].as_u64().unwrap();
        let start = pictures();
        eventually("more pictures", || pictures() >= start + 3);
    }

    /// Runs xdotool with these space-separated arguments.
    fn work(&mut self, words: &str) {
        self.display.xdotool(&words.split(' ').collect::<Vec<_>>());
        self.settle();
    }

    fn shows(&mut self, widget: &str) -> bool {
        self.report()["widgets"][widget].is_array()
    }

    /// A point this share of the way across a widget.
    #[track_caller]
    fn across(&mut self, widget: &str, share: f64) -> (i32, i32) {
        let mut rect = Value::Null;
        eventually(&format!("the widget `{widget}`"), || {
            rect = self.report()["widgets"][widget].take();
            rect.is_array()
        });
        let [x, y, width, height] = [0, 1, 2, 3].map(|index| rect[index].as_f64().unwrap());
        ((x + width * share) as i32, (y + height / 2.0) as i32)
    }

    /// A point of the view, in pixels from its middle.
    fn in_view(&mut self, right: i32, down: i32) -> (i32, i32) {
        let (x, y) = self.across("view", 0.5);
        (x + right, y + down)
    }

    #[track_caller]
    fn click(&mut self, widget: &str) {
        let point = self.across(widget, 0.5);
        self.click_at(point);
    }

    fn click_at(&mut self, (x, y): (i32, i32)) {
        self.work(&format!("mousemove {x} {y} click 1"));
    }

    /// The keys follow the click at once, as a quick hand's would on a slow machine.
    #[track_caller]
    fn enter(&mut self, widget: &str, text: &str) {
        let (x, y) = self.across(widget, 0.5);
        self.display.xdotool(&["mousemove", &x.to_string(), &y.to_string(), "click", "1", "key", "ctrl+a"]);
        self.display.xdotool(&["type", "--delay", "0", &format!("{text}\r")]);
        self.settle();
    }

    /// Drags in two moves, with rendered frames between them.
    fn drag(&mut self, button: u8, (x, y): (i32, i32), (right, down): (i32, i32)) {
        self.work(&format!("mousemove {x} {y} mousedown {button} mousemove {} {}", x + right / 2, y + down / 2));
        self.work(&format!("mousemove {} {} mouseup {button}", x + right, y + down));
    }

    #[track_caller]
    fn await_color(&mut self, (x, y): (i32, i32), color: Rgb) {
        eventually(&format!("{color:?} at ({x}, {y})"), || self.display.screen().shows(x as usize, y as usize, color));
    }

    fn is_cursor_free(&mut self) -> bool {
        self.display.xdotool(&["mousemove", "1270", "790", "getmouselocation"]).starts_with("x:1270 y:790")
    }
}
