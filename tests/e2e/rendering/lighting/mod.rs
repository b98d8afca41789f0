//! Lights, sky, fog, materials, debug lines and the cost of drawing, checked in screenshots.

mod batches;
mod environments;
mod lights;
mod lines;
mod materials;
mod reference;
mod shaders;
mod sky_and_fog;

use crate::support::{Game, Image, Rgb, Session, acts_as_its_session, layer, object, plugin};

const BLACK: Rgb = [0; 3];
const WHITE: Rgb = [255; 3];
const RED: Rgb = [255, 0, 0];
const GREEN: Rgb = [0, 255, 0];
const BLUE: Rgb = [0, 0, 255];
const MAGENTA: Rgb = [255, 0, 255];

/// Under this light, a matte surface shows its own color.
const EVEN_LIGHT: &str = "AmbientLight.intensity = 1";
const NO_LIGHT: &str = "AmbientLight.intensity = 0";
/// From the left at 45 degrees, so a shadow lies as far to the right as its caster is before the wall.
const SLANTING_SUN: &str = "Sun.intensity = 1.414\nAmbientLight.intensity = 0\nTransform.rotation = [0, -45, 0]";

/// A running game whose screenshots are 160 × 120.
struct Set {
    game: Game,
    session: Session,
}

impl Set {
    /// On black, with `light` on an object of that name. The camera `eye` shows X from −4 to 4 and Y from −3 to 3.
    fn new(light: &str, objects: &[String], files: &[(&str, &[u8])]) -> Self {
        let eye =
            object("eye", &["Camera = { projection = 'orthographic', height = 6 }", "Transform.position = [0, 0, 10]"]);
        let scene = [layer("world", &["background = '#000000'"]), eye, object("light", &[light]), objects.concat()];
        Self::of(&scene.concat(), files)
    }

    fn of(scene: &str, files: &[(&str, &[u8])]) -> Self {
        let game = Game::new(scene, &[]);
        if scene.contains("painter.Painter") {
            game.install(&plugin("painter", "draws_debug_lines", &[]));
        }
        game.configure("frame_rate = 10\n[window]\nwidth = 160\nheight = 120");
        for (path, bytes) in files {
            game.write(format!("assets/{path}"), bytes);
        }
        Self { session: game.start(), game }
    }

    #[track_caller]
    fn save(&mut self, path: &str, bytes: impl AsRef<[u8]>) {
        self.game.write(format!("assets/{path}"), bytes);
        self.rescan();
    }

    /// Runs a frame in which the object `painter` performs the instructions in `cue`.
    #[track_caller]
    fn queue(&mut self, cue: &str) -> &mut Self {
        self.set("painter", "painter.Painter.cue", cue);
        self.step(1);
        self
    }

    #[track_caller]
    fn color_at(&mut self, x: f32, y: f32) -> Rgb {
        at(&self.screenshot(), x, y)
    }

    /// Takes a screenshot, and checks the color at each X along its middle row.
    #[track_caller]
    fn expect_colors(&mut self, expected: &[(f32, Rgb)]) {
        let image = self.screenshot();
        expected.iter().for_each(|&(x, color)| image.assert_shows((80.0 + 20.0 * x) as usize, 60, color));
    }

    /// A number in `stats`, after a screenshot.
    #[track_caller]
    fn count(&mut self, what: &str) -> u64 {
        self.screenshot();
        self.stats()[what].as_u64().unwrap()
    }
}

acts_as_its_session!(Set);

fn at(image: &Image, x: f32, y: f32) -> Rgb {
    image.at((80.0 + 20.0 * x) as usize, (60.0 - 20.0 * y) as usize)
}

fn placed(name: &str, [x, y, z]: [f32; 3], keys: &[&str]) -> String {
    object(name, &[&format!("Transform.position = [{x}, {y}, {z}]"), &keys.join("\n")])
}

/// Fills the view at Z = 0.
fn wall(color: &str) -> String {
    let mesh = format!("Mesh = {{ shape = 'plane', color = '{color}' }}");
    object("wall", &[&mesh, "Transform = { rotation = [90, 0, 0], scale = [20, 1, 20] }"])
}

fn painter() -> String {
    object("painter", &["painter.Painter = {}"])
}
