//! Random commands from several plugins leave the engine's world as they leave a simple model of it.

mod commands;
mod world;

use std::cell::RefCell;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};
use serde_json::{Value, json};

use self::commands::{LAYERS, PLUGINS, frames, name_objects, script};
use self::world::World;
use crate::support::{ScriptedGame, layer, object};

const OBJECTS_IN_SCENE: usize = 4;

/// What the model keeps of each object in a `dump`.
fn modelled_part(mut dump: Value) -> Vec<Value> {
    let reduce = |object: &mut Value| {
        object["data"].as_object_mut().unwrap().remove("Transform");
        object["disabled"].as_array_mut().unwrap().sort_by_key(Value::to_string);
        json!(["name", "layer", "parent", "active", "disabled", "data"].map(|key| &object[key]))
    };
    dump["objects"].as_array_mut().unwrap().iter_mut().map(reduce).collect()
}

/// Set `PROPTEST_CASES` for more cases, or `PROPTEST_RNG_SEED` for different ones.
#[test]
fn random_commands_from_several_plugins_agree_with_a_model() {
    let layers = LAYERS.map(|name| layer(name, &[]));
    let objects = (0..OBJECTS_IN_SCENE).map(|id| object(&format!("o{id}"), &["alpha.Counter = {}"]));
    let run = RefCell::new(ScriptedGame::of(&PLUGINS, &layers.into_iter().chain(objects).collect::<Vec<_>>()));

    let mut config = Config { failure_persistence: None, max_shrink_iters: 2000, ..Config::default() };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    let result = TestRunner::new(config).run(&frames(), |mut frames| {
        name_objects(&mut frames, OBJECTS_IN_SCENE);
        let mut run = run.borrow_mut();
        run.ok("scene main");
        run.log();
        let dropped_before = run.dropped_commands();
        let mut world = World::with_objects(OBJECTS_IN_SCENE);
        let (mut story, mut started, mut hooked) = (String::new(), 0, 0);

        for frame in &frames {
            for (plugin, commands) in PLUGINS.into_iter().zip(frame) {
                run.queue(plugin, &script(commands));
                story += &format!("\n{plugin}: {}", script(commands));
            }
            story += "\nstep";
            let log = run.frame();
            prop_assert_eq!(log.only(&["update"]), world.updates(), "{}", story);
            world.run_frame(frame);
            prop_assert_eq!(modelled_part(run.dump()), world.dump(), "{}", story);
            prop_assert_eq!(run.dropped_commands() - dropped_before, world.dropped_commands, "{}", story);

            started = started + log.after("start").len() - log.after("stop").len();
            hooked = hooked + log.after("added").len() - log.after("removed").len();
            prop_assert_eq!(started, world.count("Actor"), "{}", story);
            prop_assert_eq!(hooked, world.count("Tag") * PLUGINS.len(), "{}", story);
        }
        Ok(())
    });
    if let Err(TestError::Fail(reason, _)) = &result {
        panic!("{reason}");
    }
    result.unwrap();
}
