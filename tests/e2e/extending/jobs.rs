use serde_json::json;

use super::*;
use crate::support::assert_mentions;

fn boss() -> Stage {
    let mut stage = Stage::new("jobs", &[object("it", &["game.Boss = {}"])], &[]);
    let folder = stage.game.path().to_str().unwrap().to_owned();
    stage.set("it", "game.Boss.folder", folder);
    stage
}

impl Stage {
    fn cue(&mut self, cue: &str) {
        self.set("it", "game.Boss.cue", cue);
        self.step(1);
    }

    fn runs(&self) -> u64 {
        self.game.path().join("runs").metadata().map_or(0, |file| file.len())
    }

    /// Steps until the condition holds. A job takes real time.
    #[track_caller]
    fn step_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        for _ in 0..20_000 {
            if is_done(self) {
                return;
            }
            std::thread::sleep(std::time::Duration::from_millis(2));
            self.step(1);
        }
        panic!("waited in vain");
    }

    #[track_caller]
    fn await_field(&mut self, field: &str, value: serde_json::Value) {
        self.step_until(|stage| stage.get("it", &format!("game.Boss.{field}")) == value);
    }
}

#[test]
fn a_rewind_and_a_replay_run_no_job_twice() {
    let mut stage = boss();
    let recording = stage.game.path().join("run.rec").display().to_string();
    stage.session = stage.game.start_with("dev", &["--record", &recording]);
    let folder = stage.game.path().to_str().unwrap().to_owned();
    stage.set("it", "game.Boss.folder", folder);
    stage.cue("count");
    stage.step(10);
    stage.game.write("gate", "");
    stage.rescan();
    stage.await_field("answer", json!(1));
    stage.cue("double");
    stage.cue("21");
    stage.await_field("heard", json!([42]));
    let (end, world) = (stage.step(3), stage.dump());
    for frame in [5, end, 0, end] {
        stage.ok(&format!("seek {frame}"));
    }
    assert_eq!((stage.dump(), stage.runs()), (world.clone(), 2));
    stage.finish();

    stage.session = stage.game.start_with("run", &["--replay", &recording]);
    stage.step(end);
    assert_eq!((stage.dump(), stage.runs()), (world, 2));
    stage.assert_no_problems();
}

#[test]
fn playing_on_from_before_a_result_gets_that_result_again() {
    let mut stage = boss();
    stage.cue("count");
    stage.step(5);
    stage.game.write("gate", "");
    stage.await_field("answer", json!(1));
    stage.ok("seek 4");
    stage.expect("it", "game.Boss.answer", 0);
    stage.cue("");
    stage.await_field("answer", json!(1));
    assert_eq!(stage.runs(), 1);
}

#[test]
fn a_load_and_a_reload_start_an_unfinished_job_again() {
    let mut stage = boss();
    stage.cue("count");
    stage.step_until(|stage| stage.runs() == 1);
    let save = stage.save_game();
    stage.load_game(&save);
    stage.step_until(|stage| stage.runs() == 2);
    stage.game.install(&plugin("game", "jobs", &["v2"]));
    stage.step_until(|stage| stage.runs() == 3);
    stage.game.write("gate", "");
    stage.await_field("answer", json!(103));
    stage.assert_no_problems();
}

#[test]
fn a_job_takes_and_sends_messages_across_a_reload_until_its_object_is_destroyed() {
    let mut stage = boss();
    ["double", "1", "2"].into_iter().for_each(|cue| stage.cue(cue));
    stage.await_field("heard", json!([2, 4]));
    stage.reload_changed();
    stage.cue("3");
    stage.await_field("heard", json!([2, 4, 6]));
    stage.expect("it", "game.Boss.is_running", true);
    stage.cue("destroy");
    stage.step_until(|stage| stage.stats()["jobs"] == 0);
    stage.assert_no_problems();
}

#[test]
fn a_job_that_ignores_cancelling_is_not_heard_and_holds_up_neither_a_reload_nor_the_end() {
    let mut stage = boss();
    stage.cue("ignore");
    stage.step_until(|stage| stage.get("it", "game.Boss.heard") != json!([]));
    stage.cue("cancel");
    stage.set("it", "game.Boss.heard", json!([]));
    stage.reload_changed();
    stage.step(30);
    stage.expect("it", "game.Boss.heard", json!([]));
    stage.expect("it", "game.Boss.is_running", false);
    assert!(stage.finish().success());
}

#[test]
fn a_failure_reaches_the_coroutine_that_waits_or_else_the_log() {
    let mut stage = boss();
    stage.cue("fail");
    stage.step_until(|stage| !stage.problems("job-failed").is_empty());
    assert_mentions(&stage.last_problem("job-failed"), &["game.fail", "no luck"]);
    stage.cue("panic");
    stage.step_until(|stage| stage.all_problems().iter().any(|problem| problem.message.contains("told to")));
    stage.cue("await panic");
    stage.step_until(|stage| stage.get("it", "game.Boss.error") != "");
    assert_mentions(stage.get("it", "game.Boss.error").as_str().unwrap(), &["game.fail", "told to", "jobs.rs:"]);
}
