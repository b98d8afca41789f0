//! Plugins that state their version, and the plugins that they need.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Game, Session, assert_mentions, plugin_from_source};

const SCENE: &str = "[[object]]\nname = \"it\"\nbuyer.Counter.ticks = 5\nshop.Counter = {}\nbank.Counter = {}\n";

fn counter(name: &str, declaration: &str) -> PathBuf {
    let source = format!(
        "use kumiki::prelude::*;
        kumiki::plugin!({declaration});
        #[behavior]
        #[derive(Default)]
        struct Counter {{ starts: u32, ticks: u32, luck: u32 }}
        impl Behavior for Counter {{
            fn start(&mut self, _: &Context, _: Object) -> Result {{ self.starts += 1; Ok(()) }}
            fn update(&mut self, cx: &Context, _: Object) -> Result {{
                self.ticks += 1;
                self.luck = cx.random().range(0..1_000_000);
                Ok(())
            }}
        }}
        #[resource]
        #[derive(Default)]
        struct Total {{ frames: u32 }}
        #[processor]
        fn count(total: &mut Total) {{ total.frames += 1; info!(\"counted\"); }}"
    );
    plugin_from_source(name, &source)
}

fn buyer() -> PathBuf {
    counter("buyer", r#"version = "0.3.1", needs = ["shop 1.2"]"#)
}

fn shop(version: &str) -> PathBuf {
    counter("shop", &format!("version = {version:?}"))
}

fn shop_that_needs_a_bank() -> PathBuf {
    counter("shop", r#"version = "1.2.0", needs = ["bank"]"#)
}

fn bank_that_needs_a_shop() -> PathBuf {
    counter("bank", r#"needs = ["shop"]"#)
}

/// The names in the list `plugins` or `waiting`.
fn names(session: &mut Session, list: &str) -> Value {
    session.stats()[list].as_array().unwrap().iter().map(|plugin| plugin["name"].clone()).collect()
}

#[test]
fn a_plugin_waits_with_one_message_and_starts_when_its_need_is_met() {
    let game = Game::new(SCENE, &[&buyer()]);
    let mut session = game.start();
    session.step(3);
    game.install(&counter("bank", ""));
    session.rescan();
    let problem = session.problem("plugin-waiting");
    assert_mentions(&problem.message, &["`buyer`", "`shop`", "1.2"]);
    assert_eq!(problem.count, 1);
    assert_eq!(names(&mut session, "plugins"), json!(["bank"]));
    assert_eq!(names(&mut session, "waiting"), json!(["buyer"]));
    assert_mentions(session.stats()["waiting"][0]["for"].as_str().unwrap(), &["`shop`"]);
    assert_eq!(session.take_log(), [""; 0]);

    game.install(&shop("1.4.2"));
    session.rescan();
    session.step(2);
    assert_eq!(names(&mut session, "waiting"), json!([]));
    let plugins = &session.stats()["plugins"];
    assert_eq!(
        json!([plugins[1]["version"], plugins[1]["build"], plugins[2]["version"]]),
        json!(["0.3.1", 1, "1.4.2"])
    );
    session.expect("it", "buyer.Counter.starts", 1);
    session.expect("it", "buyer.Counter.ticks", 7);
}

#[test]
fn a_plugin_waits_again_with_its_data_kept_when_its_need_goes() {
    let game = Game::new(SCENE, &[&buyer(), &shop("1.4.2")]);
    let mut session = game.start();
    session.step(2);
    game.remove("shop");
    session.rescan();
    session.step(10);
    assert_eq!(names(&mut session, "waiting"), json!(["buyer"]));
    assert_eq!(session.problem("plugin-waiting").count, 1);
    assert_eq!(session.object("it")["data"]["buyer.Counter"]["ticks"], 7);

    game.install(&shop("1.4.2"));
    session.rescan();
    session.step(1);
    session.expect("it", "buyer.Counter.starts", 1);
    session.expect("it", "buyer.Counter.ticks", 8);
    session.expect("-", "buyer.Total.frames", 3);
}

#[test]
fn a_waiting_plugin_that_is_removed_waits_no_longer() {
    let game = Game::new(SCENE, &[&buyer()]);
    let mut session = game.start();
    assert_eq!(names(&mut session, "waiting"), json!(["buyer"]));
    game.remove("buyer");
    game.install(&shop("1.4.2"));
    session.rescan();
    assert_eq!(names(&mut session, "waiting"), json!([]));
    assert_eq!(names(&mut session, "plugins"), json!(["shop"]));
}

#[test]
fn a_version_that_is_too_old_or_too_new_is_waited_out_naming_both() {
    let game = Game::new(SCENE, &[&buyer(), &shop("1.4.2")]);
    let mut session = game.start();
    assert_eq!(names(&mut session, "plugins"), json!(["buyer", "shop"]));
    for version in ["1.1.9", "2.0.0"] {
        game.install(&shop(version));
        session.rescan();
        assert_eq!(names(&mut session, "plugins"), json!(["shop"]));
        assert_mentions(&session.problems("plugin-waiting").pop().unwrap().message, &["`buyer`", "1.2", version]);
    }
}

#[test]
fn plugins_that_need_each_other_start_together_and_those_behind_them_wait_too() {
    let game = Game::new(SCENE, &[&buyer(), &shop_that_needs_a_bank()]);
    let mut session = game.start();
    assert_eq!(names(&mut session, "waiting"), json!(["buyer", "shop"]));
    game.install(&bank_that_needs_a_shop());
    session.rescan();
    assert_eq!(names(&mut session, "plugins"), json!(["bank", "buyer", "shop"]));
    game.remove("shop");
    session.rescan();
    assert_eq!(names(&mut session, "waiting"), json!(["bank", "buyer"]));
}

#[test]
fn a_version_or_a_need_that_cannot_be_read_refuses_the_library() {
    for (declaration, part) in [(r#"version = "one""#, "\"one\""), (r#"needs = ["shop soon"]"#, "\"shop soon\"")] {
        let mut session = Game::new(SCENE, &[&counter("buyer", declaration)]).start();
        assert_mentions(&session.problem("library-rejected").message, &[part]);
    }
}

#[test]
fn every_order_of_arrival_gives_the_same_game() {
    let play = |session: &mut Session| {
        session.step(3);
        // As text, so that the order of types counts too.
        (session.dump().to_string(), session.take_log())
    };
    for libraries in
        [[buyer(), shop("1.4.2"), counter("bank", "")], [buyer(), shop_that_needs_a_bank(), bank_that_needs_a_shop()]]
    {
        let expected = play(&mut Game::new(SCENE, &libraries.each_ref().map(PathBuf::as_path)).start());
        assert_eq!(expected.1.len(), 9);
        for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
            let game = Game::new(SCENE, &[&libraries[order[0]]]);
            let mut session = game.start();
            session.stats();
            for place in &order[1..] {
                game.install(&libraries[*place]);
                session.rescan();
            }
            assert_eq!(play(&mut session), expected, "{order:?}");
        }
    }
}
