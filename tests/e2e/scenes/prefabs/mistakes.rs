//! Prefabs that are missing, wrong, endless or huge.

use serde_json::json;

use super::{CAR, instance, workshop};
use crate::support::{Session, assert_mentions};

#[track_caller]
fn assert_is_placeholder(session: &mut Session, name: &str) {
    session.expect(name, "Mesh", json!({"shape": "Cube", "color": [1, 0, 1, 1]}));
}

#[test]
fn a_missing_prefab_is_said_once_and_a_placeholder_stands_in_until_it_is_there() {
    let game = workshop(&instance("placed", "cart", "'/wheel'.active = false"));
    let mut session = game.start();
    session.set("-", "shop.Desk.prefab", "cart");
    session.tap("A");
    let [problem] = session.all_problems().try_into().unwrap();
    assert_mentions(&problem.message, &["prefabs/cart.toml", "no such file", "did you mean `car.toml`"]);
    for name in ["placed", "made1"] {
        assert_is_placeholder(&mut session, name);
    }
    game.write("assets/prefabs/cart.toml", CAR);
    session.rescan();
    assert_eq!(session.object("wheel")["active"], false);
    assert_eq!(session.stats()["objects"], 4);
    session.error("get placed Mesh");
}

#[test]
fn a_prefab_that_breaks_goes_on_in_its_last_good_version() {
    let game = workshop(&instance("placed", "car", ""));
    let mut session = game.start();
    session.set("-", "shop.Desk.prefab", "car");
    let cases =
        [(CAR[..CAR.find("drives").unwrap()].to_owned(), "not valid TOML"), (CAR.replace("fuel", "fule"), "`fuel`")];
    for (count, (text, cause)) in (1..).zip(cases) {
        for comment in ["", "# saved again"] {
            game.write("assets/prefabs/car.toml", format!("{comment}{text}"));
            session.rescan();
        }
        session.tap("A");
        session.step(1);
        session.expect(&format!("made{count}"), "parts.Engine.fuel", 10);
        let problems = session.all_problems();
        assert_eq!(problems.len(), count, "{problems:?}");
        assert_mentions(&problems[count - 1].message, &["car.toml:5", cause]);
    }
}

#[test]
fn a_cycle_is_shown_once_and_the_game_goes_on() {
    let game = workshop(&[instance("first", "b", ""), instance("second", "a", "")].concat());
    game.write("assets/prefabs/a.toml", instance("a", "car", "") + &instance("inner", "b", ""));
    game.write("assets/prefabs/b.toml", instance("b", "a", ""));
    let mut session = game.start();
    assert_mentions(&session.problem("asset-error").message, &["a.toml", "a -> b -> a"]);
    assert_is_placeholder(&mut session, "first");
    assert_is_placeholder(&mut session, "second");
}

#[test]
fn prefabs_that_multiply_or_nest_without_measure_are_refused() {
    let game = workshop(&[instance("wide", "wide9", ""), instance("deep", "deep40", "")].concat());
    for level in 0..=40 {
        let inner =
            |kind: &str| instance("x", &if level == 0 { "car".to_owned() } else { format!("{kind}{}", level - 1) }, "");
        game.write(format!("assets/prefabs/wide{level}.toml"), inner("wide").repeat(30));
        game.write(format!("assets/prefabs/deep{level}.toml"), inner("deep"));
    }
    let mut session = game.start();
    let messages: String = session.problems("asset-error").into_iter().map(|problem| problem.message).collect();
    assert_mentions(&messages, &["wide2.toml", "more than 50000 objects", "nested more than 32 deep"]);
    assert!(session.stats()["objects"].as_u64().unwrap() <= 50_001);
}

#[test]
fn the_prefabs_past_the_nesting_limit_are_the_same_in_any_order_of_reading() {
    for order in [[32, 33, 34], [34, 33, 32], [33, 32, 34]] {
        let game = workshop(&order.map(|depth| instance(&format!("of{depth}"), &format!("deep{depth}"), "")).concat());
        game.write("assets/prefabs/deep1.toml", "Mesh.shape = 'sphere'");
        for depth in 2..=34 {
            game.write(format!("assets/prefabs/deep{depth}.toml"), format!("prefab = 'deep{}'", depth - 1));
        }
        let mut session = game.start();
        session.expect("of32", "Mesh.shape", "Sphere");
        let mut messages: Vec<String> = session.all_problems().into_iter().map(|problem| problem.message).collect();
        messages.sort();
        assert_eq!(messages.len(), 2, "{messages:?}");
        for (message, depth) in messages.iter().zip([33, 34]) {
            assert_mentions(message, &[&format!("deep{depth}.toml"), "more than 32 deep"]);
            assert_is_placeholder(&mut session, &format!("of{depth}"));
        }
    }
}

#[test]
fn a_prefab_is_fixed_by_an_edit_to_one_within_it() {
    let game = workshop(&instance("placed", "taxi", ""));
    game.write("assets/prefabs/taxi.toml", "prefab = 'car'\n'/sign'.Mesh.shape = 'plane'");
    let mut session = game.start();
    assert_is_placeholder(&mut session, "placed");
    game.write("assets/prefabs/car.toml", format!("{CAR}[[object]]\nname = 'sign'\n"));
    session.rescan();
    session.expect("placed/sign", "Mesh.shape", "Plane");
}

#[test]
fn each_mistake_names_its_line_and_its_fix() {
    let cases = [
        ("name = 'a'\n[[layer]]", "car.toml:2", "a prefab has no layers"),
        ("name = 'a'\n[[children]]", "car.toml:2", "with a `parent`"),
        ("Model.path = \"models\\gem.glb\"", "car.toml:1", "write `/`"),
        ("Model.path = \"models\\tree.glb\"", "ree.glb", "write `/`"),
        ("[[object]]\nname = 'a'\nparent = 'a'", "car.toml:1", "without a `parent`"),
        ("[[object]]\nname = 'body'\n[[object]]\nparent = 'bodi'", "car.toml:4", "did you mean `body`"),
        ("", "car.toml:1", "needs an `[[object]]`"),
    ];
    let game = workshop(&instance("a", "car", ""));
    for (text, place, fix) in cases {
        game.write("assets/prefabs/car.toml", text);
        assert_mentions(&game.start().all_problems()[0].message, &[place, fix]);
    }
    game.write("assets/prefabs/car.toml", CAR);
    for (keys, fix) in [("'/whel'.active = true", "did you mean `wheel`"), ("'/wheel'.name = 'x'", "cannot be changed")]
    {
        game.write_scene("main", &instance("a", "car", keys));
        assert_mentions(&game.run("run", &["--headless"]).exits_with(1).stderr, &["main.toml:4", fix]);
    }
}
