//! Random pairs of schemas migrate as a simple model says. All pairs share two builds of one plugin.

mod generator;
mod types;

use std::path::PathBuf;

use serde_json::Value;

use self::generator::Generator;
use self::types::{Group, Model, Type};
use crate::support::{Game, Session, plugin_from_source};

const PAIRS: usize = 24;
const DEPTH: u32 = 3;
const OBJECTS: usize = 6;

fn build(components: &[Group]) -> PathBuf {
    // Random types are not written in good style.
    let mut source = "#![allow(clippy::all)]\nuse kumiki::prelude::*;\nkumiki::plugin!();\n".to_owned();
    components.iter().for_each(|component| _ = component.declare("#[component]", &mut source));
    plugin_from_source("game", &source)
}

/// The count in a `migration-loss` message, if that is about the type.
fn losses_in(message: &str, ty: &str) -> Option<u64> {
    let rest = message.strip_prefix(&format!("`{ty}")).filter(|rest| rest.starts_with(['.', '`']))?;
    Some(rest.split_once("`: ").unwrap().1.split(' ').next().unwrap().parse().unwrap())
}

fn first_difference<'a>(before: &'a Value, after: &'a Value) -> Option<(String, String)> {
    let data = |dump: &'a Value| {
        dump["objects"].as_array().unwrap().iter().flat_map(|it| it["data"].as_object().unwrap().values())
    };
    data(before).zip(data(after)).find(|(old, new)| old != new).map(|(old, new)| (old.to_string(), new.to_string()))
}

/// A game of the old schemas, with random values in it.
struct Trial {
    seed: u64,
    libraries: [PathBuf; 2],
    /// Each type's name, its old and new form, and its values.
    cases: Vec<(String, Type, Type, Vec<Value>)>,
    game: Game,
    session: Session,
}

/// Set `PROPTEST_RNG_SEED` for different cases.
fn trial() -> Trial {
    let seed = std::env::var("PROPTEST_RNG_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut generator = Generator::new(seed);
    let old: Vec<Group> = (0..PAIRS).map(|_| generator.group("Case", DEPTH)).collect();
    let new: Vec<Group> = old.iter().map(|group| generator.edit_group(group)).collect();

    let components: String = old.iter().map(|group| format!("game.{} = {{}}\n", group.name)).collect();
    let scene: String = (0..OBJECTS).map(|place| format!("[[object]]\nname = \"o{place}\"\n{components}")).collect();
    let game = Game::new(&scene, &[&build(&old)]);
    let mut session = game.start();
    let mut cases = Vec::new();
    for (old, new) in old.iter().zip(&new) {
        let (name, old) = (format!("game.{}", old.name), Type::Struct(old.clone()));
        let values: Vec<Value> = (0..OBJECTS).map(|_| generator.value(&old)).collect();
        values.iter().enumerate().for_each(|(place, value)| session.set(&format!("o{place}"), &name, value.clone()));
        cases.push((name, old, Type::Struct(new.clone()), values));
    }
    Trial { seed, libraries: [build(&old), build(&new)], cases, game, session }
}

#[test]
fn random_changes_of_schema_and_their_undoing_lose_nothing_through_reloads_saves_and_absences() {
    let Trial { seed, libraries: [old, new], game, mut session, .. } = trial();
    let (before, file) = (session.dump(), game.path().join("game.save").display().to_string());
    // Each bit says whether one step goes through a save, or through the plugin's absence.
    for ways in 0..16 {
        for (library, way) in [(&new, ways % 4), (&old, ways / 4)] {
            if way & 1 != 0 {
                game.remove("game");
                session.rescan();
            }
            session.ok(&format!("save {file}"));
            game.install(library);
            session.rescan();
            if way & 2 != 0 {
                session = game.start_with("run", &["--load", &file]);
            }
            let after = session.dump();
            assert_eq!(
                after == before,
                *library == old,
                "seed {seed}, ways {ways}: {:?}",
                first_difference(&before, &after)
            );
        }
    }
}

#[test]
fn random_pairs_of_schemas_migrate_as_a_model_says() {
    let Trial { seed, libraries, cases, game, mut session } = trial();
    let before = session.dump();
    game.install(&libraries[1]);
    session.rescan();
    let (after, problems) = (session.dump(), session.problems("migration-loss"));
    assert!(!problems.is_empty(), "seed {seed} tries no value that cannot be carried");

    for (name, old, new, values) in &cases {
        let (mut model, mut case) = (Model::default(), format!("seed {seed}\nfrom\n"));
        old.source(&mut case);
        case += "to\n";
        new.source(&mut case);
        for (place, value) in values.iter().enumerate() {
            assert_eq!(before["objects"][place]["data"][name], *value, "{case}");
            let expected = model.carry(value, old, new).unwrap();
            assert_eq!(after["objects"][place]["data"][name], expected, "{case}with {value}");
        }
        let reported: u64 = problems.iter().filter_map(|problem| losses_in(&problem.message, name)).sum();
        assert_eq!(reported, model.losses, "{case}{problems:#?}");
    }
}
