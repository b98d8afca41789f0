//! Services, and data that is not plain, between two plugins that share no source.

use serde_json::json;

use crate::support::{Game, Session, assert_mentions, compile_error, plugin};

const STALL: &str = "[[object]]\nname = \"stall\"\nshop.Stall = { sign = \"Fruit\", goods = [\"fig\"] }\n";

fn game(shop_cfgs: &[&str]) -> Game {
    Game::new(STALL, &[&plugin("shop", "service_owner", shop_cfgs), &plugin("buyer", "service_user", &[])])
}

/// What the plugins log in the frame that sees the key, without their names.
#[track_caller]
fn tap(session: &mut Session, key: &str) -> Vec<String> {
    session.tap(key);
    session.take_log().iter().map(|line| line.split_once("] ").unwrap().1.to_owned()).collect()
}

/// The one line of a call that fails.
#[track_caller]
fn assert_fails(session: &mut Session, key: &str, parts: &[&str]) {
    let log = tap(session, key);
    assert_eq!(log.len(), 1, "{log:?}");
    assert_mentions(&log[0], parts);
}

#[test]
fn a_service_answers_at_once_from_its_owners_data() {
    let mut session = game(&[]).start();
    assert_eq!(tap(&mut session, "A"), ["12"]);
    session.set("-", "shop.Prices.each", 10);
    assert_eq!(tap(&mut session, "A"), ["40"]);
    session.assert_no_problems();
}

#[test]
fn arguments_and_answers_are_matched_by_name_across_differing_structs() {
    assert_eq!(tap(&mut game(&[]).start(), "Q"), [r#"Offer { lines: ["Ann fig 2 false None"], total: 2.0 }"#]);
}

#[test]
fn an_argument_or_an_answer_that_does_not_fit_is_an_error_and_not_a_default() {
    let log = tap(&mut game(&[]).start(), "D");
    assert_eq!(log[0], "200");
    assert_mentions(&log[1], &["shop.double", "arguments", "300 does not fit in u8"]);
    assert_mentions(&log[2], &["shop.double", "answer", "400 does not fit in u8"]);
}

#[test]
fn a_service_is_unbound_while_its_plugin_is_away_and_binds_when_it_comes() {
    let game = Game::new(STALL, &[&plugin("buyer", "service_user", &[])]);
    let mut session = game.start();
    for _ in 0..2 {
        assert_fails(&mut session, "A", &["Unbound", "`buyer`", "`shop.price`", "not loaded"]);
        game.install(&plugin("shop", "service_owner", &[]));
        session.rescan();
        assert_eq!(tap(&mut session, "A"), ["12"]);
        game.remove("shop");
        session.rescan();
    }
}

#[test]
fn a_service_that_loses_an_argument_is_unbound_with_one_message_and_binds_again_by_itself() {
    let game = game(&["second"]);
    let mut session = game.start();
    assert_fails(&mut session, "A", &["Unbound", "`count`"]);
    assert_eq!(tap(&mut session, "F"), ["1"]);
    let problem = session.problem("view-unbound");
    assert_mentions(&problem.message, &["`buyer`", "`shop`", "`shop.price`", "`count`"]);
    assert_eq!(problem.count, 1);
    game.install(&plugin("shop", "service_owner", &[]));
    session.rescan();
    assert_eq!(tap(&mut session, "A"), ["12"]);
}

#[test]
fn the_error_of_a_service_is_the_callers_to_handle_or_pass_on() {
    let mut session = game(&[]).start();
    assert_fails(&mut session, "E", &["Other", "shop.refuse", "sold out", "service_owner.rs"]);
    session.assert_no_problems();
    session.tap("U");
    assert_mentions(&session.problem("callback-error").message, &["buyer", "service_user.rs", "sold out"]);
    assert_fails(&mut session, "E", &["sold out"]);
}

#[test]
fn a_panic_in_a_service_fails_that_one_call() {
    let game = game(&[]);
    let mut session = game.start();
    assert_fails(&mut session, "X", &["shop.fragile", "panicked"]);
    let parts = ["shop.fragile", "dropped the vase", "service_owner.rs"];
    assert_mentions(&session.problem("callback-panic").message, &parts);
    // The caller's command stands, and it could write what the service had borrowed.
    assert_eq!(session.object_names(), ["stall", "before"]);
    session.expect("stall", "Transform.position", json!([0, 9, 0]));
    assert_eq!(tap(&mut session, "A"), ["12"]);
    assert_eq!(tap(&mut session, "F"), ["1"]);
}

#[test]
fn a_service_sees_the_callers_writes_and_its_borrows_end_with_the_call() {
    let mut session = game(&[]).start();
    assert_eq!(tap(&mut session, "H"), ["5.0", "5.0", "6.0"]);
    session.tap("L");
    assert_eq!(tap(&mut session, "H"), ["5.0", "5.0", "6.0"]);
    session.assert_no_problems();
}

#[test]
fn a_service_cannot_read_what_its_caller_is_writing() {
    let mut session = game(&[]).start();
    for key in ["B", "C"] {
        let log = tap(&mut session, key);
        assert_eq!(log.len(), 2, "{log:?}");
        log.iter().for_each(|line| assert_mentions(line, &["Borrowed", "Transform"]));
    }
}

#[test]
fn the_end_of_a_service_does_not_end_its_callers_borrows() {
    let log = tap(&mut game(&[]).start(), "K");
    assert_eq!(log[0], "0.0");
    assert_mentions(&log[1], &["Borrowed", "Transform"]);
}

#[test]
fn services_call_services_and_endless_recursion_is_an_error() {
    let mut session = game(&[]).start();
    let log = tap(&mut session, "R");
    assert_eq!([&log[0], &log[2]], ["10", "10"]);
    assert_mentions(&log[1], &["calls deep"]);
    assert!(log[1].len() < 500, "the message grows with the depth: {}", log[1]);
    session.assert_no_problems();
}

#[test]
fn a_service_cannot_write() {
    let errors = compile_error(
        "use kumiki::prelude::*;
        kumiki::plugin!();
        #[service]
        fn meddle(cx: &ReadContext, object: Object) -> Result {
            cx.get_mut::<Transform>(object)?.position.x = 1.0;
            cx.patch(object, |_: &mut Transform| {});
            cx.destroy(object);
            Ok(())
        }
        #[service]
        fn grab(cx: &Context) -> Result { Ok(()) }
        #[service]
        fn sweep(cx: &ReadContext) -> Result {
            cx.query::<&mut Transform>()?.iter_mut().for_each(|it| it.position.x = 1.0);
            Ok(())
        }",
        &["-Awarnings"],
    );
    assert_mentions(&errors, &["`get_mut`", "`patch`", "`destroy`", "expected `&Context`", "cannot assign"]);
}

#[test]
fn a_resource_is_read_and_patched_through_a_view_and_not_written() {
    let mut session = game(&[]).start();
    assert_eq!(tap(&mut session, "G")[1], r#"Prices { notes: ["opened"], each: 3 }"#);
    assert_fails(&mut session, "W", &["NotOwner", "patch"]);
    session.tap("P");
    session.expect("-", "shop.Prices", json!({"each": 4, "notes": ["raised"]}));
}

#[test]
fn a_message_sent_through_a_view_takes_the_owners_defaults_and_one_is_heard_through_a_view() {
    assert_eq!(tap(&mut game(&[]).start(), "M"), [r#"order ["plum"] 2 true"#, r#"receipt ["fig", "plum"]"#]);
}

#[test]
fn views_of_messages_and_resources_are_unbound_while_their_owner_is_away() {
    let game = game(&[]);
    let mut session = game.start();
    session.step(1);
    game.remove("shop");
    session.rescan();
    assert_mentions(&tap(&mut session, "G")[1], &["Unbound", "shop.Prices"]);
    assert_eq!(tap(&mut session, "M"), [""; 0]);
    session.tap("P");
    assert_eq!(session.dropped_commands(), 3);
    game.install(&plugin("shop", "service_owner", &[]));
    session.rescan();
    session.expect("-", "shop.Prices.each", 3);
    assert_eq!(tap(&mut session, "M").len(), 2);
}

#[test]
fn strings_and_lists_cross_to_a_plugin_with_its_own_allocator() {
    let game = game(&["own_allocator"]);
    let mut session = game.start();
    for key in ["P", "M", "S", "Q"] {
        session.tap(key);
    }
    session.take_log();
    let shown = r#"Stall { sign: "Fruit and more", goods: ["pear", "fig", "plum"], visits: 0 }"#;
    // Memory changes hands again when the allocator goes and comes back.
    for cfgs in [&[][..], &["own_allocator"]] {
        assert_eq!(tap(&mut session, "G"), [shown, r#"Prices { notes: ["raised"], each: 4 }"#]);
        session.expect("branch", "shop.Stall", json!({"sign": "Nuts", "goods": ["pecan"], "visits": 1}));
        game.install(&plugin("shop", "service_owner", cfgs));
        session.rescan();
    }
    session.tap("P");
    game.remove("buyer");
    session.rescan();
    session.step(1);
    session.expect("stall", "shop.Stall.sign", "Fruit and more and more");
    assert!(session.finish().success());
}
