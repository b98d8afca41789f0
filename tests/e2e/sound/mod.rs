//! Sound, judged by the mixed samples.

#[cfg(target_os = "linux")]
mod device;
mod files;
mod lifetime;
mod mixing;
mod spatial;
mod wave;

use serde_json::{Value, json};
use wave::{Wave, level, tone};

use crate::support::{Game, Session, acts_as_its_session, plugin};

/// The samples in a frame.
const FRAME: usize = 800;

const SCENE: &str = "[[layer]]\nname = 'world'\n[[layer]]\nname = 'kept'\npersistent = true\n\
    [[object]]\nname = 'performer'\njukebox.Performer = {}\n";

/// Each file lasts 30 frames. A steady level shows a volume at a glance, and a rising one a position.
fn game(objects: &str) -> Game {
    let game = Game::new(&format!("{SCENE}{objects}"), &[&plugin("jukebox", "plays_sounds", &[])]);
    game.write("assets/half.wav", level(0.5));
    game.write("assets/eighth.wav", level(0.125));
    game.write("assets/rise.wav", Wave::mono(48_000, (0..24_000).map(|at| at as f32 / 24_000.0)).pcm16());
    game.write("assets/tone.wav", Wave::mono(48_000, tone(48_000, 400.0)).pcm16());
    game
}

struct Studio {
    game: Game,
    session: Session,
}

impl Studio {
    fn new() -> Self {
        Self::of(game(""))
    }

    fn of(game: Game) -> Self {
        Self { session: game.start(), game }
    }

    /// For the next frame, in the layer `world`.
    #[track_caller]
    fn queue(&mut self, cue: &str) -> &mut Self {
        self.set("performer", "jukebox.Performer.cue", cue);
        self
    }

    /// For the next frame, without a layer.
    #[track_caller]
    fn cue_processor(&mut self, cue: &str) -> &mut Self {
        self.set("-", "jukebox.Desk.cue", cue);
        self
    }

    /// Plays a sound that has these fields, and the usual ones otherwise.
    #[track_caller]
    fn play(&mut self, fields: Value) -> &mut Self {
        let usual = json!({
            "volume": 1, "pitch": 1, "pan": 0, "fade_in": 0, "fade_out": 0, "group": "effects", "looping": false,
        });
        self.set("-", "jukebox.Desk.sound", usual);
        self.set("-", "jukebox.Desk.sound", fields);
        self.queue("play")
    }

    #[track_caller]
    fn listen(&mut self, frames: usize) -> Wave {
        let file = self.game.path().join("what was heard.wav");
        self.ok(&format!("listen {frames} {}", file.display()));
        Wave::read(&file)
    }

    /// Fails unless the next frame ends at this level on both sides.
    #[track_caller]
    fn hears(&mut self, level: f32) {
        self.listen(1).assert_at(FRAME - 1, [level; 2]);
    }

    #[track_caller]
    fn desk(&mut self, field: &str) -> Value {
        self.get("-", &format!("jukebox.Desk.{field}"))
    }

    #[track_caller]
    fn count(&mut self) -> u64 {
        self.stats()["sounds"].as_u64().unwrap()
    }
}

acts_as_its_session!(Studio);
