//! The scene `arena`.

use std::path::Path;

use glam::Vec3;
use serde_json::Value;

use super::{CONCERNS, arena, library, position, scene, type_key, vector};
use crate::support::{Game, Session};

fn start(game: &Game) -> Session {
    let mut session = game.start_with("run", &["--scene", "arena"]);
    session.step(10);
    session
}

/// The arena without its waves.
fn start_calm(game: &Game) -> Session {
    game.write("assets/data/waves.toml", "[[waves]]\nenemies = ['gem']\ngap_seconds = 1000");
    start(game)
}

/// Chases and attacks the nearest slime that has landed, for a tenth of a second. Returns false if the player is gone.
fn fight(session: &mut Session) -> bool {
    let dump = session.dump();
    let with = |component: &'static str| {
        let data = dump["objects"].as_array().unwrap().iter().map(|object| &object["data"]);
        data.filter(move |data| data.get(component).is_some()).map(|data| vector(data["Transform"]["position"].clone()))
    };
    let Some(me) = with("player.Player").next() else { return false };
    let is_inland = |place: &Vec3| place.length() < 10.0 && place.y < 2.0;
    let nearest = |places: Vec<Vec3>| places.into_iter().min_by(|a, b| a.distance(me).total_cmp(&b.distance(me)));
    let slime = nearest(with("enemies.Slime").filter(|place| place.y < 3.0).collect());
    let goal = slime.filter(is_inland).or_else(|| nearest(with("pickups.Pickup").filter(is_inland).collect()));
    let is_near = slime.is_some_and(|slime| slime.distance(me) < 2.4);
    let way = (goal.unwrap_or_default() - me).with_y(0.0).clamp_length_max(1.0) * if is_near { 0.0 } else { 1.0 };
    session.ok(&format!("axis move {} {}", way.x, -way.z));
    if is_near {
        session.tap("swing");
    }
    session.step(5);
    true
}

#[test]
fn a_player_who_fights_wins_and_the_high_score_lasts() {
    let game = arena();
    let profile = game.path().join("profile");
    let start = || game.start_with("run", &["--profile", profile.to_str().unwrap()]);
    let mut session = start();
    session.step(1);
    type_key(&mut session, "Enter");
    // The script is a clumsy player, and how well it does depends on the platform's arithmetic.
    session.set("player", "combat.Health", serde_json::json!({"points": 99, "most": 99}));
    assert!((0..4000).any(|_| !fight(&mut session)), "the round does not end");
    assert_eq!(scene(&mut session), "result");
    session.step(1);
    session.expect("verdict", "Text.text", "The island is safe");
    let score = session.get("-", "flow.Round.score").as_u64().unwrap();
    assert!(score >= 19 * 50 + 17 * 80 + 5 * 300, "{score} is less than the slimes alone are worth");
    session.expect("best", "Text.text", format!("New best: {score}"));
    type_key(&mut session, "Enter");
    assert_eq!(scene(&mut session), "title");
    session.assert_no_problems();
    assert!(session.finish().success());

    let mut session = start();
    session.step(1);
    session.expect("best", "Text.text", format!("Best: {score}"));
}

#[test]
fn a_player_who_stands_still_loses_heart_by_heart() {
    let mut session = start(&arena());
    let mut hearts = Vec::new();
    while scene(&mut session) == "arena" {
        let full = (1..=5).filter(|heart| session.get(&format!("\"life {heart}\""), "Sprite.frame") == 0).count();
        hearts.extend((hearts.last() != Some(&full)).then_some(full));
        assert!(session.step(30) < 60 * 90, "the slimes never win");
    }
    assert_eq!((hearts.first(), hearts.last()), (Some(&5), Some(&0)));
    session.expect("verdict", "Text.text", "The slimes win");
    session.assert_no_problems();
}

#[test]
fn the_player_runs_jumps_and_collects_and_the_camera_follows() {
    let game = arena();
    let mut session = start_calm(&game);
    let eye = position(&mut session, "camera");
    session.expect("player", "Animation.clip", "idle");
    session.ok("press W");
    session.step(50);
    session.expect("player", "Animation.clip", "run");
    session.expect("score", "Text.text", "25");
    session.ok("release W");
    session.tap("Space");
    session.step(22);
    session.expect("player", "Animation.clip", "jump");
    assert!((1.9..2.4).contains(&position(&mut session, "player").y));
    session.step(60);
    assert!(position(&mut session, "player").y.abs() < 0.1);
    assert!(position(&mut session, "camera").z < eye.z - 5.0);
    let mix = session.ok(&format!("listen 5 {}", game.path().join("mix.wav").display()));
    assert!(mix["peak"].as_f64() > Some(0.01), "there is no music");
    session.assert_no_problems();
}

#[test]
fn each_raft_carries_the_player_and_the_sea_costs_a_heart() {
    let mut session = start_calm(&arena());
    for raft in ["\"east raft\"", "\"west raft\""] {
        session.ok("scene arena");
        session.step(60);
        let from = position(&mut session, raft);
        session.set("player", "Transform.position", (from + Vec3::Y * 0.3).to_array());
        session.step(10);
        let offset = position(&mut session, "player") - position(&mut session, raft);
        session.step(130);
        let to = position(&mut session, raft);
        assert!(from.distance(to) > 2.0 && (position(&mut session, "player") - to).distance(offset) < 0.1, "{raft}");
    }
    session.set("player", "Transform.position", [0, 0, 30]);
    session.step(90);
    assert!(position(&mut session, "player").length() < 3.0);
    session.expect("player", "combat.Health.points", 4);
}

#[test]
fn landing_on_a_slime_defeats_it() {
    let game = arena();
    game.write("assets/data/waves.toml", "[[waves]]\nenemies = ['slime']\ngap_seconds = 1000");
    let mut session = start(&game);
    session.step(115);
    session.set("slime", "enemies.Slime.rest_seconds", 1000);
    session.set("slime", "Transform.position", [5, 0, 2]);
    session.set("player", "Transform.position", [5, 2, 2]);
    session.step(45);
    session.error("get slime Transform");
    session.expect("player", "combat.Health.points", 5);
    assert!(session.get("-", "flow.Round.score").as_u64() >= Some(50));
}

#[test]
fn escape_pauses_everything_but_its_menu() {
    let mut session = start(&arena());
    session.step(200);
    let in_play = |session: &mut Session| -> Vec<Value> {
        let objects = session.dump()["objects"].as_array().unwrap().clone();
        objects.into_iter().filter(|object| object["layer"] != "pause").collect()
    };
    for resuming in ["Escape", "Enter", "PadSouth"] {
        type_key(&mut session, "Escape");
        let paused = in_play(&mut session);
        session.step(30);
        assert_eq!(in_play(&mut session), paused);
        type_key(&mut session, resuming);
        assert_ne!(in_play(&mut session), paused);
    }
    session.assert_no_problems();
}

/// Which plugins show that they work, over some seconds of play.
fn working(session: &mut Session) -> Vec<&'static str> {
    let places = |session: &mut Session| {
        let dump = session.dump();
        let data = |name: &str| {
            dump["objects"].as_array().unwrap().iter().find(|it| it["name"] == name).map(|it| it["data"].clone())
        };
        ["player", "east raft", "slime", "score"].map(|name| data(name).unwrap_or_default())
    };
    // The player drops onto a gem, and then into the sea.
    let gem = position(session, "gem");
    session.set("player", "Transform.position", (gem + Vec3::Y * 2.0).to_array());
    session.set("score", "Text.text", "stale");
    session.set("slime", "Animation.clip", "");
    let before = places(session);
    let score = session.line("get - flow.Round.score");
    session.step(40);
    let (after, is_gem_gone) = (places(session), session.line("get gem Transform")["ok"] == false);
    session.set("player", "Transform.position", [0, -9, 0]);
    session.step(100);
    let last = places(session);
    let signs = [
        ("physics", after[0]["Transform"]["position"][1].as_f64() < Some(1.0)),
        ("player", last[0]["Transform"]["position"][1].as_f64() > Some(-1.0)),
        ("enemies", last[2]["Animation"]["clip"] != ""),
        ("combat", last[0]["combat.Health"]["points"] != before[0]["combat.Health"]["points"]),
        ("pickups", is_gem_gone),
        ("platforms", after[1]["Transform"] != before[1]["Transform"]),
        ("hud", after[3]["Text"]["text"] != "stale"),
        ("flow", session.line("get - flow.Round.score") != score),
    ];
    signs.into_iter().filter(|&(_, works)| works).map(|(name, _)| name).collect()
}

#[test]
fn without_any_one_library_the_rest_works_and_putting_it_back_restores_it() {
    // For each removed plugin, the other plugins whose signs of working may depend on it.
    let missed: [&[&str]; 8] =
        [&["player", "enemies", "combat", "pickups", "flow"], &["combat"], &[], &[], &["flow"], &[], &[], &["hud"]];
    let game = arena();
    game.write("assets/data/waves.toml", "[[waves]]\nenemies = ['slime']\ngap_seconds = 1000");
    let slime = std::fs::read_to_string(game.path().join("assets/prefabs/slime.toml")).unwrap();
    game.write("assets/prefabs/slime.toml", slime.replace("speed = 4,", "speed = 0,"));
    let mut session = start(&game);
    for (name, missed) in CONCERNS.into_iter().zip(missed) {
        session.ok("scene arena");
        session.step(200);
        game.remove(name);
        session.rescan();
        let rest: Vec<&str> = CONCERNS.into_iter().filter(|other| *other != name && !missed.contains(other)).collect();
        let mut works = working(&mut session);
        works.retain(|other| !missed.contains(other));
        assert_eq!(works, rest, "without {name}");
        game.install(&library(&Path::new("plugins").join(name)));
        session.rescan();
        session.step(500);
        assert_eq!(working(&mut session), CONCERNS, "with {name} back");
    }
    let others: Vec<_> = session.all_problems().into_iter().filter(|problem| problem.code != "view-unbound").collect();
    assert_eq!(others, []);
}
