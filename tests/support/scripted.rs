//! A game of scripted plugins. `tests/fixtures/scripted.rs` has the instructions that they take.

use crate::support::{Game, Session, acts_as_its_session, scripted_plugin};

pub const ACTOR: &str = "alpha.Actor = {}";
pub const COUNTER: &str = "alpha.Counter = {}";

pub struct ScriptedGame {
    pub game: Game,
    /// What was logged before the first frame.
    pub opening: Log,
    session: Session,
}

impl ScriptedGame {
    /// A game of `alpha` alone.
    #[track_caller]
    pub fn new(scene: &[String]) -> Self {
        Self::of(&["alpha"], scene)
    }

    #[track_caller]
    pub fn of(plugins: &[&str], scene: &[String]) -> Self {
        let plugins: Vec<_> = plugins.iter().map(|name| scripted_plugin(name)).collect();
        Self::start(Game::new(&scene.concat(), &Vec::from_iter(plugins.iter().map(AsRef::as_ref))))
    }

    #[track_caller]
    pub fn start(game: Game) -> Self {
        Self::running(game.start(), game)
    }

    #[track_caller]
    pub fn running(mut session: Session, game: Game) -> Self {
        session.assert_no_problems();
        Self { game, opening: Log(session.take_log()), session }
    }

    /// Gives a plugin's processor a script for the next frame.
    #[track_caller]
    pub fn queue(&mut self, plugin: &str, script: &str) {
        self.set("-", &format!("{plugin}.Script.early"), script);
    }

    /// Runs a frame in which `alpha` performs the script.
    #[track_caller]
    pub fn perform(&mut self, script: &str) -> Log {
        self.queue("alpha", script);
        self.frame()
    }

    /// Runs a frame in which `alpha` asks one question.
    #[track_caller]
    pub fn ask(&mut self, question: &str) -> String {
        self.perform(&format!("ask {question}")).answers().concat()
    }

    /// Runs a frame in which no callback may fail.
    #[track_caller]
    pub fn frame(&mut self) -> Log {
        self.step(1);
        let mut problems = self.all_problems();
        problems.retain(|problem| problem.code.starts_with("callback-"));
        assert_eq!(problems, []);
        self.log()
    }

    /// What has been logged since the last frame or the last call.
    #[track_caller]
    pub fn log(&mut self) -> Log {
        Log(self.take_log())
    }
}

acts_as_its_session!(ScriptedGame);

/// Lines of the form `[plugin] text`.
#[derive(Debug)]
pub struct Log(pub Vec<String>);

impl Log {
    /// The lines whose text begins with one of these words.
    pub fn only(&self, words: &[&str]) -> Vec<&str> {
        let is_wanted = |line: &&str| line.split(' ').nth(1).is_some_and(|word| words.contains(&word));
        self.0.iter().map(String::as_str).filter(is_wanted).collect()
    }

    /// What follows `word` in each line whose text begins with it.
    pub fn after(&self, word: &str) -> Vec<&str> {
        self.only(&[word]).into_iter().map(|line| line.splitn(3, ' ').nth(2).unwrap_or_default()).collect()
    }

    /// The answers to `ask`, the words of `say` and the errors that `try` caught.
    pub fn answers(&self) -> Vec<&str> {
        self.after("=")
    }
}
