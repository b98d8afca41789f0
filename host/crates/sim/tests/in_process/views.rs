//! Using another plugin's types through views of them.

use serde_json::{Value, json};

use crate::support::{Game, Session, assert_mentions, object};

fn start() -> Session {
    let scene = [
        object(
            "chest",
            &[
                "owner.Body = { mass = 1.5, kind = 3, asleep = true, charge = -4 }",
                "owner.Bag = { weight = 12, label = 'old', items = ['rope'] }",
                "owner.Address = {}",
                "Mesh = { shape = 'sphere', color = '#00ff00' }",
            ],
        ),
        object("stone", &["owner.Body = { mass = 8.0, kind = 1, charge = 6 }", "Mesh.shape = 'plane'"]),
    ];
    let mut session = Game::new(&scene.concat(), &["owner", "user"]).start();
    session.set("-", "owner.Weather", json!({ "wind": 2.5, "forecast": ["rain"] }));
    session
}

/// What the plugins log in a frame of this case, without their names.
#[track_caller]
fn run(session: &mut Session, case: &str) -> Vec<String> {
    session.set("-", "user.Case.name", case);
    session.step(1);
    session.assert_no_problems();
    session.take_log().iter().map(|line| line.split_once(' ').unwrap().1.to_owned()).collect()
}

fn body(mass: f64, kind: u8, asleep: bool, charge: i16) -> Value {
    json!({ "mass": mass, "kind": kind, "asleep": asleep, "charge": charge })
}

#[test]
fn a_view_reads_the_owners_fields_by_name() {
    assert_eq!(
        run(&mut start(), "get"),
        [
            "Whole { mass: 1.5, kind: 3, asleep: true, charge: -4 }",
            "Partial { mass: 1.5, kind: 3 }",
            "Reordered { charge: -4, asleep: true, kind: 3, mass: 1.5 }",
            r#"Bag { items: ["rope"], label: "old" }"#,
            r#"Weather { forecast: ["rain"] }"#,
        ]
    );
}

#[test]
fn a_view_with_the_owners_layout_is_the_owners_memory() {
    assert_eq!(run(&mut start(), "address"), ["true"]);
}

#[test]
fn a_query_takes_direct_and_copied_views_alike() {
    let mut rows = run(&mut start(), "query");
    rows.sort();
    assert_eq!(rows, [r#"1.5 3 -4 Some(["rope"])"#, "8 1 6 None"]);
}

#[test]
fn a_patch_through_a_view_changes_only_the_views_fields() {
    let mut session = start();
    for (case, expected) in [
        ("patch whole", body(2.5, 3, true, -4)),
        ("patch partial", body(5.0, 9, true, -4)),
        ("patch reordered", body(5.0, 9, true, -14)),
    ] {
        run(&mut session, case);
        assert_eq!(session.get("chest", "owner.Body"), expected, "{case}");
    }
}

#[test]
fn strings_and_lists_go_back_to_the_owner() {
    let mut session = start();
    run(&mut session, "patch lists");
    let bag = json!({ "weight": 12, "label": "old and heavy", "items": ["rope", "lamp"] });
    assert_eq!(session.get("chest", "owner.Bag"), bag);
    assert_eq!(session.get("-", "owner.Weather"), json!({ "wind": 2.5, "forecast": ["rain", "snow"] }));
}

#[test]
fn what_is_spawned_through_a_view_takes_the_owners_defaults_for_the_rest() {
    let mut session = start();
    assert_eq!(run(&mut session, "spawn"), [r#"["map", "pen"]"#]);
    assert_eq!(session.get("gift", "owner.Body"), body(4.0, 2, false, 0));
    assert_eq!(session.get("gift", "owner.Bag"), json!({ "weight": 0, "label": "new", "items": ["map", "pen"] }));
}

#[test]
fn a_message_is_sent_and_altered_through_a_view() {
    assert_eq!(run(&mut start(), "send"), [r#"7 ["sent", "handled"]"#]);
}

#[test]
fn a_write_to_a_copy_goes_back_when_the_guard_is_dropped() {
    let mut session = start();
    assert_eq!(run(&mut session, "write copy"), ["true"]);
    assert_eq!(session.get("chest", "Mesh"), json!({ "shape": "Sphere", "color": [1.0, 0.0, 0.0, 1.0] }));
}

#[test]
fn a_query_of_copies_writes_them_back() {
    let mut session = start();
    run(&mut session, "write copies");
    for (name, shape) in [("chest", "Sphere"), ("stone", "Plane")] {
        assert_eq!(session.get(name, "Mesh"), json!({ "shape": shape, "color": [0.0, 0.0, 1.0, 1.0] }));
    }
}

#[test]
fn a_query_that_fails_halfway_through_its_copies_writes_none_back() {
    let mut session = start();
    session.set("-", "user.Case.name", "fail to copy");
    session.step(1);
    assert_eq!(session.take_log(), ["[user] true"]);
    assert_mentions(&session.problem("data-panic").message, &["it broke"]);
    for name in ["chest", "stone"] {
        session.expect(name, "Mesh.color", [0, 0, 1, 1]);
    }
}

#[test]
fn two_views_of_one_type_cannot_alias() {
    assert_eq!(run(&mut start(), "alias"), ["Err(Borrowed)"]);
}

#[test]
fn a_value_that_a_view_cannot_hold_is_an_error_and_never_a_default() {
    let mut session =
        Game::new("[[object]]\nname = 'troll'\ncombat.Health.weak = 'Fire'", &["enum_view::combat", "enum_view::ai"])
            .start();
    session.step(1);
    session.set("troll", "combat.Health.weak", "Ice");
    session.step(1);
    assert_eq!(session.take_log(), ["[ai] Some(Ok(\"Fire\"))", "[ai] Some(Err(Unbound))"]);
    assert_mentions(&session.problem("view-unbound").message, &["combat.Health", "`ai`", "`weak`", "`Ice`"]);
}
