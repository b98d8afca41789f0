//! Sprites, 2D shapes, text, anchors, buttons and the cursor.

mod buttons;
mod fonts;
mod screen;
mod shapes;
mod sprites;
mod text;

use crate::support::{Game, Image, Rgb, Session, layer, object, plugin};

const BLACK: Rgb = [0, 0, 0];
const WHITE: Rgb = [255, 255, 255];
const RED: Rgb = [255, 0, 0];
const GREEN: Rgb = [0, 255, 0];
const BLUE: Rgb = [0, 0, 255];
const YELLOW: Rgb = [255, 255, 0];

/// The cells of `sheet.png`, which are 8 pixels square, two to a row.
const CELLS: [Rgb; 4] = [RED, GREEN, BLUE, YELLOW];

/// A black 2D layer in a window of 160 by 90, so the origin is at pixel (80, 45).
fn game(objects: &[String]) -> Game {
    game_in("2d", objects)
}

fn game_in(camera: &str, objects: &[String]) -> Game {
    let scene = layer("main", &[&format!("camera = '{camera}'"), "background = '#000000'"]) + &objects.concat();
    let game = Game::new(&scene, &[&plugin("flat", "uses_2d", &[])]);
    set_window(&game, "width = 160\nheight = 90");
    game.write("assets/sheet.png", png(16, 16, |x, y| opaque(CELLS[x / 8 + y / 8 * 2])));
    game
}

fn set_window(game: &Game, keys: &str) {
    game.configure(&format!("[window]\n{keys}"));
}

/// A screenshot of one object.
#[track_caller]
fn screenshot_of(keys: &[&str]) -> Image {
    let mut session = game(&[object("it", keys)]).start();
    let image = session.screenshot();
    session.assert_no_problems();
    image
}

fn opaque([r, g, b]: Rgb) -> [u8; 4] {
    [r, g, b, 255]
}

fn png(width: usize, height: usize, pixel: impl Fn(usize, usize) -> [u8; 4]) -> Vec<u8> {
    let pixels: Vec<_> = (0..width * height).map(|index| pixel(index % width, index / width)).collect();
    crate::support::png(width, &pixels)
}

/// The left, top, right and bottom edges around the pixels that pass `test`.
#[track_caller]
fn edges(image: &Image, test: impl Fn(Rgb) -> bool) -> [usize; 4] {
    let (xs, ys): (Vec<_>, Vec<_>) = image.find(test).into_iter().unzip();
    assert!(!xs.is_empty(), "there is no such pixel");
    [*xs.iter().min().unwrap(), *ys.iter().min().unwrap(), xs.iter().max().unwrap() + 1, ys.iter().max().unwrap() + 1]
}

/// The edges around all that is not black.
#[track_caller]
fn ink(image: &Image) -> [usize; 4] {
    edges(image, |pixel| pixel.iter().any(|&part| part > 24))
}

/// Has the object's `flat.Errand` do something, in one frame.
#[track_caller]
fn order(session: &mut Session, name: &str, order: &str) {
    session.set(name, "flat.Errand.order", order);
    session.step(1);
}
