//! Effects. Most of those in `tests/fixtures/effects.rs` show how far they have come by the number of their draws.

use crate::support::{Game, Image, Session, assert_mentions, layer, object, plugin};

struct Show {
    game: Game,
    session: Session,
}

impl Show {
    fn new() -> Self {
        Self::with(&[])
    }

    /// The object `stagehand` is in the second layer, `main`.
    fn with(flags: &[&str]) -> Self {
        let scene = [
            layer("side", &["background = '#000000'"]),
            layer("main", &["camera = '2d'"]),
            object("eye", &["layer = 'main'", "Camera.height = 10"]),
            object("stagehand", &["layer = 'main'", "game.Stagehand = {}"]),
        ];
        let game = Game::new(&scene.concat(), &[&plugin("game", "effects", &[])]);
        Self { session: game.start_with("run", flags), game }
    }

    fn queue(&mut self, cue: &str) -> &mut Self {
        self.session.set("stagehand", "game.Stagehand.cue", cue);
        self
    }

    fn draws(&mut self, layer: &str) -> u64 {
        let dump = self.session.dump();
        dump["layers"].as_array().unwrap().iter().find(|it| it["name"] == layer).unwrap()["draws"].as_u64().unwrap()
    }

    /// Runs frames, and gives the number of the layer's draws in each.
    fn watch_layer(&mut self, layer: &str, frames: usize) -> Vec<u64> {
        let frame = |_| {
            self.session.step(1);
            self.draws(layer)
        };
        (0..frames).map(frame).collect()
    }

    fn watch(&mut self, frames: usize) -> Vec<u64> {
        self.watch_layer("main", frames)
    }

    fn count(&mut self) -> u64 {
        self.session.stats()["effects"].as_u64().unwrap()
    }

    fn edit(&mut self) -> &mut Self {
        self.game.install(&plugin("game", "effects", &["edited"]));
        self.session.rescan();
        self
    }

    fn picture(&mut self) -> Image {
        self.session.screenshot()
    }
}

#[test]
fn an_effect_advances_once_a_frame_from_the_frame_it_is_played_in_and_changes_no_object() {
    let mut show = Show::new();
    let objects = show.session.dump()["objects"].take();
    assert_eq!(show.queue("grow 3").watch(2), [1, 2]);
    assert_eq!(show.count(), 1);
    assert_eq!(show.session.dump()["objects"], objects);
    assert_eq!(show.watch(3), [3, 0, 0]);
    assert_eq!(show.count(), 0);
}

#[test]
fn an_effect_yields_one_draw_several_or_none() {
    assert_eq!(Show::new().queue("blink").watch(5), [1, 0, 0, 2, 0]);
}

#[test]
fn an_effect_restarts_within_the_frame() {
    let mut show = Show::new();
    assert_eq!(show.queue("laps").watch(7), [10, 11, 20, 21, 30, 31, 10]);
    assert_eq!(show.count(), 1);
}

#[test]
fn effects_run_on_several_threads_at_once() {
    let mut show = Show::with(&["--threads", "2"]);
    assert_eq!(show.queue("meet").watch(1), [2]);
    show.session.assert_no_problems();
}

#[test]
fn draws_come_out_in_the_order_started_whatever_the_number_of_threads() {
    let pictures = ["1", "2"].map(|threads| {
        let mut show = Show::with(&["--threads", threads]);
        assert_eq!(show.queue("stripes 5000").watch(3), [5000, 4285, 4285]);
        let picture = show.picture();
        assert!(show.session.stats()["draw_calls"].as_u64().unwrap() < 10, "the draws are not instanced");
        picture
    });
    assert!(pictures[0] == pictures[1]);

    // The camera shows 10 units from top to bottom, and a tile's own cell is 0.1 across.
    let picture = &pictures[0];
    let pixel = |cells: f32, size: usize| (size as f32 / 2.0 + cells * picture.height as f32 / 100.0) as usize;
    for index in (0..5000_usize).filter(|index| index % 100 != 0) {
        let (column, row) = ((index % 100) as f32 - 49.5, (index / 100) as f32 - 24.5);
        let on_top = if index % 7 == 0 { index - 1 } else { index };
        let color = [[255, 0, 0], [0, 255, 0], [0, 0, 255]][on_top % 3];
        picture.assert_shows(pixel(column, picture.width), pixel(-row, picture.height), color);
    }
}

#[test]
fn an_effect_belongs_to_the_layer_it_was_played_in() {
    let mut show = Show::new();
    assert_eq!(show.queue("grow 9 side; blink").watch(2), [1, 0]);
    assert_eq!(show.draws("side"), 2);
    show.queue("remove side").watch(1);
    assert_eq!(show.count(), 1);
}

#[test]
fn an_effect_stands_still_but_shows_while_its_layer_is_paused() {
    let mut show = Show::new();
    assert_eq!(show.queue("grow 9 side").watch_layer("side", 2), [1, 2]);
    assert_eq!(show.queue("paused side true").watch_layer("side", 3), [2, 2, 2]);
    assert_eq!(show.queue("paused side false").watch_layer("side", 2), [3, 4]);
}

#[test]
fn the_time_scale_does_not_change_an_effects_frames() {
    assert_eq!(Show::new().queue("scale main 0; grow 3").watch(4), [1, 2, 3, 0]);
}

#[test]
fn a_scene_change_ends_all_effects_but_those_in_persistent_layers() {
    let mut show = Show::new();
    show.queue("persist side; grow 9 side; grow 9; grow 9").watch(2);
    show.session.ok("scene main");
    assert_eq!(show.watch(1), [0]);
    assert_eq!((show.draws("side"), show.count()), (3, 1));
}

#[test]
fn an_effect_goes_on_in_the_new_code_from_the_frame_it_had_reached() {
    let mut show = Show::new();
    show.queue("grow 4").watch(2);
    assert_eq!(show.edit().watch(3), [30, 40, 0]);
    show.session.assert_no_problems();
}

#[test]
fn an_effect_catches_up_from_its_last_restart() {
    let mut show = Show::new();
    show.queue("laps").session.step(120_003);
    assert_eq!(show.edit().watch(2), [21, 30]);
    show.session.assert_no_problems();
}

#[test]
fn an_effect_renamed_with_was_goes_on() {
    let mut show = Show::new();
    show.queue("old-name").watch(2);
    assert_eq!(show.edit().watch(2), [3, 4]);
    show.session.assert_no_problems();
}

#[test]
fn an_effect_that_does_not_fit_restarts_and_the_log_says_why() {
    for (name, why) in [("shortened", "ends before"), ("retype", "`changed`")] {
        let mut show = Show::new();
        show.queue(name).watch(4);
        assert_eq!(show.edit().watch(2), [1, 2], "{name}");
        assert_mentions(&show.session.problem("coroutine-restarted").message, &[&format!("effect `game.{name}`"), why]);
    }
}

#[test]
fn an_effect_whose_function_is_gone_draws_nothing_and_is_kept() {
    let mut show = Show::new();
    show.queue("doomed").watch(2);
    assert_eq!(show.edit().watch(1), [0]);
    assert_eq!(show.count(), 1);
}

#[test]
fn an_effect_that_passes_the_step_limit_is_reported_runs_on_and_restarts_at_a_reload() {
    let mut show = Show::new();
    show.queue("endless").session.step(100_300);
    assert_mentions(&show.session.problem("journal-limit").message, &["effect `game.endless`"]);
    assert_eq!(show.watch(1), [2]);
    assert_eq!(show.edit().watch(2), [1, 2]);
    assert_mentions(&show.session.problem("coroutine-restarted").message, &["effect `game.endless`"]);
}

#[test]
fn an_effect_is_kept_while_its_plugin_is_absent_and_goes_on_when_that_is_back() {
    let mut show = Show::new();
    show.queue("grow 4").watch(2);
    show.game.remove("game");
    show.session.rescan();
    assert_eq!(show.watch(5), [0; 5]);
    assert_eq!(show.count(), 1);
    assert_eq!(show.edit().watch(3), [30, 40, 0]);
}

#[test]
fn a_faulty_effect_is_reported_by_name_and_is_suspended_until_a_reload_while_the_others_go_on() {
    let faults: [(_, _, &[_]); 3] = [
        ("panic", "callback-panic", &["lost the thread", "effects.rs:"]),
        ("error", "callback-error", &["gave up", "effects.rs:"]),
        ("foreign", "callback-error", &["a future that is not the engine's"]),
    ];
    for threads in ["1", "2"] {
        for (how, code, words) in faults {
            let mut show = Show::with(&["--threads", threads]);
            assert_eq!(show.queue(&format!("misbehave {how}; grow 3")).watch(4), [101, 2, 3, 0], "{how}");
            let problem = show.session.problem(code);
            assert_mentions(&problem.message, &["plugin `game`", "effect `game.misbehave`"]);
            assert_mentions(&problem.message, words);
            assert_eq!(problem.count, 1);
            assert_eq!(show.edit().watch(3), [100, 200, 0], "{how}");
        }
    }
}

#[test]
fn an_effect_that_restarts_without_a_draw_is_reported_by_name_and_the_frame_ends() {
    let mut show = Show::new();
    assert_eq!(show.queue("misbehave spin; grow 3").watch(4), [101, 2, 3, 0]);
    let problem = show.session.problem("coroutine-runaway");
    assert_mentions(&problem.message, &["effect `game.spin`"]);
    assert_eq!(problem.count, 1);
}

#[test]
fn the_effects_of_a_callback_that_panics_are_discarded() {
    let mut show = Show::new();
    assert_eq!(show.queue("grow 3; panic").watch(1), [0]);
    assert_eq!(show.count(), 0);
}

#[test]
fn effects_that_pile_up_stop_at_four_million() {
    let mut show = Show::new();
    for _ in 0..3 {
        show.queue("paused side true; crowd side").session.step(1);
    }
    assert_eq!(show.count(), 4_000_000);
    assert_mentions(&show.session.problem("coroutine-runaway").message, &["effect `game.blink`"]);
}
