//! Coroutines in C++.

use crate::support::{Game, Session, assert_mentions, c_plugin};

fn quest() -> (Game, Session) {
    let scene = "[[object]]\nname = 'hero'\nquest.Hero = {}\n[[object]]\nname = 'dragon'\n";
    let game = Game::new(scene, &[&c_plugin("quest.cpp", &[])]);
    let session = game.start();
    (game, session)
}

#[test]
fn a_coroutine_goes_on_at_each_kind_of_wait_through_a_save_and_a_reload_without_repeating_a_step() {
    let (game, mut session) = quest();
    let (save, mut mark) = (game.path().join("quest.save"), 0);
    let mut interrupt = |session: &mut Session, frames| {
        for _ in 0..2 {
            mark += 1;
            session.ok(&format!("save {}", save.display()));
            game.install_rebuilt(&c_plugin("quest.cpp", &["-DREWARD=500"]), mark);
            session.rescan();
            session.ok(&format!("load {}", save.display()));
            session.step(frames);
        }
    };
    session.tap("Q");
    interrupt(&mut session, 10);
    session.expect("hero", "quest.Hero.gold", 11);
    session.expect("hero", "quest.Hero.story", "Ash unseen");
    session.ok("send hero quest.Answer {\"word\": \"yes\"}");
    interrupt(&mut session, 29);
    session.expect("hero", "quest.Hero.gold", 11);
    interrupt(&mut session, 5);
    session.expect("hero", "quest.Hero.gold", 511);
    session.set("hero", "quest.Hero.is_ready", true);
    interrupt(&mut session, 2);
    interrupt(&mut session, 5);
    session.expect("hero", "quest.Hero.laps", 3);
    session.expect("hero", "quest.Hero.story", "Ash unseen");
    session.ok("delete dragon");
    interrupt(&mut session, 2);
    session.expect("hero", "quest.Hero.story", "Ash unseen said yes");
    session.expect("hero", "quest.Hero.gold", 511);
    session.assert_no_problems();
}

#[test]
fn a_new_step_before_the_current_wait_holds_the_coroutine_until_a_build_fits() {
    let (game, mut session) = quest();
    session.tap("Q");
    game.install(&c_plugin("quest.cpp", &["-DEXTRA"]));
    session.rescan();
    assert_mentions(
        &session.problem("coroutine-held").message,
        &["quest.errand", "before its current wait have changed"],
    );
    session.step(30);
    session.expect("hero", "quest.Hero.gold", 1);
    game.install(&c_plugin("quest.cpp", &[]));
    session.rescan();
    session.step(30);
    session.expect("hero", "quest.Hero.gold", 11);
    session.expect("hero", "quest.Hero.laps", 0);
}

#[test]
fn an_exception_in_a_step_ends_only_its_coroutine() {
    let (_game, mut session) = quest();
    session.tap("Q");
    session.tap("X");
    session.step(10);
    assert_mentions(&session.problem("callback-panic").message, &["quest.stumble", "a loose stone", "quest.cpp:"]);
    session.expect("hero", "quest.Hero.gold", 11);
}
