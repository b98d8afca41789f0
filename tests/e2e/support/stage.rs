//! A small running game for tests that look at pixels.

use std::path::{Path, PathBuf};

use super::{Game, Rgb, Session, acts_as_its_session, layer, object, plugin, png};

pub const BLACK: Rgb = [0; 3];
pub const WHITE: Rgb = [255; 3];
pub const RED: Rgb = [255, 0, 0];
pub const GREEN: Rgb = [0, 255, 0];
pub const BLUE: Rgb = [0, 0, 255];

/// A game under `dev` with a picture of 200 by 100 pixels, whose one plugin `game` is built from a fixture.
pub struct Stage {
    pub game: Game,
    pub session: Session,
    fixture: &'static str,
}

acts_as_its_session!(Stage);

impl Stage {
    pub fn new(fixture: &'static str, scene: &[String], files: &[(&str, &str)]) -> Self {
        let library = (!fixture.is_empty()).then(|| plugin("game", fixture, &[]));
        Self::with(fixture, Vec::from_iter(library.as_deref()), scene, files)
    }

    pub fn with(fixture: &'static str, libraries: Vec<&Path>, scene: &[String], files: &[(&str, &str)]) -> Self {
        let game = Game::new(&scene.concat(), &libraries);
        game.configure("name = 'Test'\nwindow = { width = 200, height = 100 }");
        game.write("assets/white.png", png(1, &[[255; 4]]));
        files.iter().for_each(|(name, text)| _ = game.write(format!("assets/{name}"), text));
        Self::start(game, fixture)
    }

    pub fn start(game: Game, fixture: &'static str) -> Self {
        let mut session = game.start_with("dev", &[]);
        session.step(1);
        Self { game, session, fixture }
    }

    /// Saves an asset, and runs the frame that sees it.
    pub fn save(&mut self, name: &str, content: impl AsRef<[u8]>) {
        self.game.write(format!("assets/{name}"), content);
        self.rescan();
        self.step(1);
    }

    pub fn reload_changed(&mut self) {
        self.game.install(&plugin("game", self.fixture, &["v2"]));
        self.rescan();
    }

    pub fn save_game(&mut self) -> PathBuf {
        let file = self.game.path().join("kept.save");
        self.ok(&format!("save {}", file.display()));
        file
    }

    pub fn load_game(&mut self, file: &Path) {
        self.ok(&format!("load {}", file.display()));
    }

    /// Each place is in pixels from the picture's center, with Y up.
    #[track_caller]
    pub fn expect_colors(&mut self, expected: &[((i32, i32), Rgb)]) {
        let image = self.screenshot();
        expected.iter().for_each(|&((x, y), color)| image.assert_shows((100 + x) as usize, (50 - y) as usize, color));
    }

    #[track_caller]
    pub fn last_problem(&mut self, code: &str) -> String {
        self.problems(code).pop().unwrap_or_else(|| panic!("no `{code}` among {:#?}", self.all_problems())).message
    }
}

/// A black 2D layer.
pub fn flat() -> String {
    layer("main", &["camera = '2d'", "background = '#000000'"])
}

/// A black 3D layer whose camera shows 10 pixels for each unit, with every surface in its own color.
pub fn space() -> String {
    let camera =
        ["Transform.position = [0, 0, 10]", "Camera.projection = 'orthographic'", "AmbientLight.intensity = 1"];
    layer("main", &["background = '#000000'"]) + &object("camera", &camera)
}
