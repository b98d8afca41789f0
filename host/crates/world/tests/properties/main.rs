//! Property tests of the value codec, migration and tables. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` search further.

mod codec;
mod migration;
mod tables;

use std::rc::Rc;

use kumiki::abi::manifest::Class;
use kumiki::value::Field;
use kumiki::{Layer, LayerSettings};
use kumiki_world::{Definition, MigrationReport, Owner, TypeKey, World};
use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    let config = Config { failure_persistence: None, ..Config::default() };
    Config { rng_seed: if config.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { config.rng_seed }, ..config }
}

fn add_layer(world: &mut World) -> Layer {
    let layer = world.layers.create("", LayerSettings::default());
    world.place_layer(layer, usize::MAX);
    layer
}

/// Makes `T` the type of this name, as a reload does.
fn load<T: Field>(world: &mut World, name: &str) -> (TypeKey, MigrationReport) {
    let ty = world.types.key(Class::Component, name);
    let migrated = world.migrate(ty, &Rc::new(Definition::native::<T>(Owner::Plugin("game".into())))).unwrap();
    (ty, world.apply_migration(migrated))
}
