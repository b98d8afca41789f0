//! The bundled plugins for 2D games, and what they need of the host.

mod aseprite;
mod ldtk;
mod navigation;
mod particles;
mod screens;
mod sprites;
mod tiled;
mod tiles;
mod widgets;

use crate::support::stage::Stage;
use crate::support::{Game, bundled, plugin};

/// A game with these plugins and the fixture `uses_bundled`. `files` are in `assets`.
fn stage(plugins: &[&str], scene: &[String], files: &[(&str, &[u8])]) -> Stage {
    stage_with("window = { width = 200, height = 100 }", plugins, scene, files)
}

fn stage_with(settings: &str, plugins: &[&str], scene: &[String], files: &[(&str, &[u8])]) -> Stage {
    let user = plugin(
        "game",
        "uses_bundled",
        &Vec::from_iter(["aseprite", "ui"].into_iter().filter(|it| plugins.contains(it))),
    );
    let libraries: Vec<_> = plugins.iter().map(|name| bundled(name).unwrap()).chain([&*user]).collect();
    let game = Game::new(&scene.concat(), &libraries);
    game.configure(&format!("name = 'Test'\n{settings}"));
    files.iter().for_each(|(name, content)| _ = game.write(format!("assets/{name}"), content));
    Stage::start(game, "uses_bundled")
}

impl Stage {
    /// Has the fixture call something in the next frame, and gives the result as text.
    #[track_caller]
    fn ask(&mut self, words: &str) -> String {
        self.set("-", "game.Question.words", words);
        self.step(1);
        self.get("-", "game.Question.answer").as_str().unwrap().to_owned()
    }

    /// The messages that the fixture has got since the last call.
    #[track_caller]
    fn heard(&mut self) -> Vec<String> {
        let lines = serde_json::from_value(self.get("-", "game.Heard.lines")).unwrap();
        self.ok("set - game.Heard.lines []");
        lines
    }

    #[track_caller]
    fn number(&mut self, object: &str, path: &str) -> f64 {
        self.get(object, path).as_f64().unwrap()
    }

    #[track_caller]
    fn keys(&mut self, keys: &str) {
        for key in keys.split(' ') {
            self.tap(key);
            self.step(1);
        }
    }

    #[track_caller]
    fn click(&mut self, object: &str) {
        self.ok(&format!("click {object:?}"));
        self.step(3);
    }
}
