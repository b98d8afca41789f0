//! The order of callbacks from several libraries, and the end of the last frame.

use std::path::PathBuf;

use crate::support::{Game, ScriptedGame, assert_mentions, object, plugin_from_source, scripted_plugin};

#[derive(Clone, Copy, Debug)]
enum Kind {
    Processor,
    Handler,
}

/// A plugin of callbacks that log their names. Each is given as its name and its attribute's options.
fn ordered(plugin: &str, kind: Kind, callbacks: &[(&str, &str)]) -> PathBuf {
    let mut source = String::from("use kumiki::prelude::*;\nkumiki::plugin!();\n");
    let (attribute, parameter) = match kind {
        Kind::Processor => ("processor", ""),
        Kind::Handler => {
            source += "#[message(of = \"alpha.Notice\")] #[derive(Default)] struct Notice { number: i32 }\n";
            ("handler", "_: &Notice")
        }
    };
    for (name, options) in callbacks {
        source += &format!("#[{attribute}({options})] fn {name}({parameter}) {{ info!(\"ran {name}\"); }}\n");
    }
    plugin_from_source(plugin, &source)
}

fn apple(kind: Kind) -> PathBuf {
    ordered("apple", kind, &[("zest", ""), ("core", r#"after = "nobody.home", before = "missing""#)])
}

fn pear(kind: Kind) -> PathBuf {
    ordered("pear", kind, &[("stalk", ""), ("flesh", "")])
}

fn order_of_next_frame(run: &mut ScriptedGame) -> String {
    run.perform("notice 0").after("ran").join(" ")
}

#[test]
fn ties_go_by_plugin_name_then_by_source_order_and_absent_names_are_ignored() {
    for kind in [Kind::Processor, Kind::Handler] {
        // Neither the files' names nor the order of arrival may decide.
        let game = Game::new("", &[&scripted_plugin("alpha")]);
        game.install_as(&pear(kind), "a");
        let mut run = ScriptedGame::start(game);
        run.game.install_as(&apple(kind), "z");
        run.rescan();
        assert_eq!(order_of_next_frame(&mut run), "zest core stalk flesh", "{kind:?}");
        run.assert_no_problems();
    }
}

#[test]
fn before_and_after_order_callbacks_within_and_across_plugins() {
    for kind in [Kind::Processor, Kind::Handler] {
        let callbacks = [
            ("last", r#"after = ["pear.flesh", "middle"]"#),
            ("middle", r#"after = "apple.core", before = "pear.stalk""#),
            ("first", r#"before = ["apple.zest", "apple.core", "middle", "pear.flesh"]"#),
        ];
        let game =
            Game::new("", &[&scripted_plugin("alpha"), &apple(kind), &pear(kind), &ordered("melon", kind, &callbacks)]);
        let mut run = ScriptedGame::start(game);
        assert_eq!(order_of_next_frame(&mut run), "first zest core middle stalk flesh last", "{kind:?}");
    }
}

#[test]
fn a_cycle_refuses_the_plugin_that_closes_it_and_is_shown() {
    for kind in [Kind::Processor, Kind::Handler] {
        let game =
            Game::new("", &[&scripted_plugin("alpha"), &ordered("hen", kind, &[("lay", r#"before = "egg.hatch""#)])]);
        let mut run = ScriptedGame::start(game);
        let callbacks = [("bystander", ""), ("hatch", r#"before = "grow""#), ("grow", r#"before = "hen.lay""#)];
        run.game.install(&ordered("egg", kind, &callbacks));
        run.rescan();

        let message = run.problem("order-cycle").message;
        assert_mentions(&message, &["hen.lay", "egg.hatch", "egg.grow"]);
        assert!(!message.contains("bystander"), "{message}");
        assert_eq!(order_of_next_frame(&mut run), "lay", "{kind:?}");
    }
}

#[test]
fn quit_ends_the_game_after_the_frame() {
    let game = Game::new(&object("a", &["alpha.Actor.on_update = 'quit; notice 1'"]), &[&scripted_plugin("alpha")]);
    let stderr = game.run("run", &["--headless", "--frames", "50"]).success().stderr;
    let logged: Vec<_> = stderr.lines().filter_map(|line| line.strip_prefix("[alpha] ")).collect();
    assert_eq!(logged, ["start a", "update a", "late_update a", "notice 1", "stop a"]);
}
