//! Random operations on a scene: the saved file loads as the world that the editor shows, and undo and redo retrace it.

use std::collections::BTreeMap;
use std::fs;

use glam::Vec3;
use kumiki::{Object, Value};
use kumiki_host::editing::{Action, Direction, NewObject, Placement, copy};
use kumiki_host::{GameOptions, inspect};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::Game;

const SCENE: &str = r##"# A level.
[[layer]]
name = "world"

# --- Things ---

# The first.
[[object]]
name = 'a'
Transform = { position = [1, 2, 3], rotation = [0, 90, 0], scale = [2, 2, 2] } # why
Text.text = "1"

[[layer]]
name = "hud"
persistent = true

[[object]]
name = "b"
parent = "a"
missing.Thing = { kept = 1 }
[object.Text]
text = "2"
[object.Transform]
position = [0, 1, 0]

[[object]]
name = "cart"
prefab = "cart"
layer = "hud"
Text.text = "3"
"/wheel".Mesh.color = "#ff0000"

[[object]]
parent = "cart/wheel"
Text.text = "4"
# The end."##;

const CART: &str =
    "Transform.scale = [3, 3, 3]\n\n[[object]]\nname = 'wheel'\nMesh = {}\nTransform.position = [1, 0, 0]\n";
const NAMES: [&str; 7] = ["a", "b", "wheel", "", "cart/wheel", "say \"組\"\n[[object]]", "a-2"];

fn open(folder: &Game) -> kumiki_host::Game {
    let (dir, profile) = (folder.path().to_owned(), folder.path().join("profile"));
    let options = GameOptions { dir, profile, seed: 0, parallel: false, builds: false, validator: "unused".into() };
    kumiki_host::Game::open(options).unwrap()
}

fn objects(game: &kumiki_host::Game) -> Vec<Object> {
    game.simulation.world().in_update_order(game.simulation.world().tables.all())
}

/// The dump, and each object's parent by its place, since names repeat.
fn shown(game: &kumiki_host::Game) -> (serde_json::Value, Vec<Option<usize>>) {
    let (all, world) = (objects(game), game.simulation.world());
    (
        inspect::dump(&game.simulation),
        all.iter().map(|&it| all.iter().position(|&other| Some(other) == world.parent(it))).collect(),
    )
}

/// The place in the world of each object whose text no other has.
fn places(game: &kumiki_host::Game) -> BTreeMap<String, Vec3> {
    let (world, mut all) = (game.simulation.world(), BTreeMap::<String, Vec<Vec3>>::new());
    let text = world.types.find(kumiki::abi::manifest::Class::Component, "Text").unwrap();
    for (object, value) in objects(game).into_iter().filter_map(|it| Some((it, world.value(it, text)?.unwrap()))) {
        all.entry(value.field("text").unwrap().to().unwrap()).or_default().push(world.current_pose(object).position);
    }
    all.into_iter().filter(|it| it.1.len() == 1).map(|(text, places)| (text, places[0])).collect()
}

/// The action, and whether it may move things in the world.
fn action(
    game: &mut kumiki_host::Game,
    [kind, first, second, third]: [usize; 4],
    serial: usize,
) -> Option<(Action, bool)> {
    let (all, layers) = (objects(game), game.simulation.world().layers.order().to_vec());
    let [one, other] = [first, second].map(|it| all.get(it % all.len().max(1)).copied().unwrap_or_default());
    let (name, layer, ty) = (
        NAMES[third % NAMES.len()].to_owned(),
        layers[third % layers.len()],
        ["Mesh", "PointLight", "Text"][third % 3].to_owned(),
    );
    let place = Placement { layer, parent: (third % 3 > 0).then_some(other), before: None };
    let components = vec![("Text".to_owned(), Value::record([("text", Value::Text(format!("new {serial}")))]))];
    let action = match kind % 20 {
        0 | 1 => {
            Action::Create(NewObject { name, prefab: (first % 3 == 0).then(|| "cart".to_owned()), components }, place)
        }
        2 => Action::Delete(vec![one]),
        3 | 4 => Action::Rename(one, name),
        5 => Action::Duplicate(vec![one, other]),
        6 | 7 => Action::Move(vec![one], place),
        8 => Action::Move(
            vec![one],
            Placement { layer, parent: game.simulation.world().parent(other), before: Some(other) },
        ),
        9 => {
            return Some((
                Action::set_field(one, "Transform", "position", Value::of(&Vec3::new(second as f32, 0.5, -1.0))),
                true,
            ));
        }
        10 => Action::Attach(one, ty, Value::Keep),
        11 => Action::Detach(one, ty),
        12 => Action::Enable(one, ty, second % 2 == 0),
        13 => Action::SetActive(one, second % 2 == 0),
        14 => Action::Paste(copy(&mut game.simulation, &[one, other]).ok()?, (first % 2 == 0).then_some(layer)),
        15 => Action::MakePrefab(if third % 2 == 0 { vec![one] } else { vec![one, other] }, format!("made{serial}")),
        16 => [Action::AddLayer(format!("layer {serial}")), Action::RenameLayer(layer, format!("\"{serial}"))]
            [first % 2]
            .clone(),
        17 => [Action::MoveLayer(layer, second % 3), Action::RemoveLayer(layer)][usize::from(first % 4 == 0)].clone(),
        18 => return Some((Action::Revert(one, ty, String::new()), true)),
        _ => Action::set_field(one, "Mesh", "color", Value::Color([0.0, 1.0, 0.0, 1.0])),
    };
    Some((action, false))
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(1), max_shrink_iters: 200, failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_saved_file_loads_as_the_shown_world_and_undo_and_redo_retrace_it(
        operations in vec([0..20_usize, 0..50, 0..50, 0..42], 1..25),
        has_crlf: bool,
    ) {
        let original = if has_crlf { SCENE.replace('\n', "\r\n") } else { SCENE.to_owned() };
        let folder = Game::new(&original, &[]);
        folder.write("assets/prefabs/cart.toml", CART);
        let mut game = open(&folder);
        game.start_editing("main").unwrap();
        let state = |game: &mut kumiki_host::Game| {
            game.save_documents().unwrap();
            (fs::read_to_string(folder.path().join("assets/scenes/main.toml")).unwrap(), shown(game))
        };
        let mut states = vec![state(&mut game)];
        for (serial, &operation) in operations.iter().enumerate() {
            let Some((action, may_move)) = action(&mut game, operation, serial) else { continue };
            let (before, label) = (places(&game), format!("{serial}: {action:?}"));
            let outcome = game.act(&label, &[action]);
            let now = state(&mut game);
            if let Err(error) = outcome {
                prop_assert!(!error.to_string().contains("invalid"), "{label}: {error}\n{}", now.0);
                prop_assert_eq!(&now, states.last().unwrap());
                continue;
            }
            let mut fresh = open(&folder);
            fresh.simulation.change_scene("main").unwrap();
            prop_assert_eq!(&shown(&fresh), &now.1, "{}\n{}", label, now.0);
            prop_assert!(now.0.contains("# A level.") && now.0.contains("# --- Things ---"), "{}", now.0);
            prop_assert!(!has_crlf || !now.0.replace("\r\n", "").contains('\n'), "{:?}", now.0);
            for (text, place) in places(&game).iter().filter(|it| !may_move && !it.0.is_empty()) {
                prop_assert!(before.get(text).is_none_or(|it| it.distance(*place) < 0.05), "{label} moved {text}\n{}", now.0);
            }
            if game.workspace.next_step(Direction::Undo) == Some(&label) {
                states.push(now);
            }
        }
        for (direction, order) in [(Direction::Undo, Vec::from_iter(states.iter().rev())), (Direction::Redo, Vec::from_iter(&states))] {
            for &expected in &order[1..] {
                game.undo_or_redo(direction).unwrap().unwrap();
                prop_assert_eq!(&state(&mut game), expected);
            }
            prop_assert_eq!(game.workspace.next_step(direction), None);
        }
        prop_assert_eq!(&states[0].0, &original);
    }
}
