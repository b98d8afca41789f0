//! Migrating the values of a type between two builds of it.

use std::collections::BTreeMap;
use std::rc::Rc;

use kumiki::value::{from_bytes, to_bytes};
use kumiki::{Field, Object};
use kumiki_world::{TypeKey, World, new_context};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;

use crate::{add_layer, load};

#[derive(Clone, Debug, Default, PartialEq, Field)]
struct Old {
    removed: String,
    narrowed: i32,
    widened: u8,
    before: Vec<u16>,
    items: BTreeMap<u8, OldItem>,
}

#[derive(Clone, Debug, Default, PartialEq, Field)]
enum OldItem {
    #[default]
    Nothing,
    Coins {
        count: u32,
        removed: bool,
    },
    Removed,
}

#[derive(Debug, PartialEq, Field)]
struct New {
    items: BTreeMap<u8, NewItem>,
    #[field(was = "before")]
    after: Vec<u16>,
    added: u32,
    widened: f64,
    narrowed: i8,
}

impl Default for New {
    fn default() -> Self {
        Self { items: BTreeMap::new(), after: Vec::new(), added: 7, widened: 0.0, narrowed: -1 }
    }
}

#[derive(Debug, Default, PartialEq, Field)]
enum NewItem {
    Coins {
        count: u32,
    },
    #[default]
    Nothing,
}

fn expected(old: &Old) -> New {
    let item = |item: &OldItem| match *item {
        OldItem::Coins { count, .. } => NewItem::Coins { count },
        _ => NewItem::Nothing,
    };
    New {
        items: old.items.iter().map(|(&key, old)| (key, item(old))).collect(),
        after: old.before.clone(),
        added: 7,
        widened: old.widened.into(),
        narrowed: old.narrowed.try_into().unwrap_or(-1),
    }
}

fn old() -> impl Strategy<Value = Old> {
    let item = prop_oneof![
        Just(OldItem::Nothing),
        Just(OldItem::Removed),
        any::<(u32, bool)>().prop_map(|(count, removed)| OldItem::Coins { count, removed }),
    ];
    (vec(any::<char>(), 0..4), -300..300, any::<u8>(), vec(any::<u16>(), 0..3), btree_map(any::<u8>(), item, 0..3))
        .prop_map(|(text, narrowed, widened, before, items)| Old {
            removed: text.into_iter().collect(),
            narrowed,
            widened,
            before,
            items,
        })
}

/// What else happens to the world while the new build runs.
#[derive(Clone, Copy, Debug)]
enum Detour {
    Reload,
    Unload,
    SaveAndLoad,
}

/// The objects alternate between two layers, and so between two tables.
fn world_of(values: &[Old]) -> (World, TypeKey, Vec<Object>) {
    let mut world = World::new(new_context());
    let (layers, (ty, _)) = ([add_layer(&mut world), add_layer(&mut world)], load::<Old>(&mut world, "game.Data"));
    let objects = values.iter().zip(layers.into_iter().cycle()).map(|(value, layer)| {
        let (object, staged) = (world.spawn(layer, "", 0), world.stage(ty, &to_bytes(value)).unwrap());
        world.add_to_pending(object, staged);
        world.place(object);
        object
    });
    let objects = objects.collect();
    world.clear_staging();
    (world, ty, objects)
}

fn read<T: kumiki::value::Field>(world: &World, ty: TypeKey, objects: &[Object]) -> Vec<T> {
    objects.iter().map(|&object| from_bytes(&to_bytes(&world.value(object, ty).unwrap().unwrap())).unwrap()).collect()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn values_migrate_by_field_name_and_the_old_build_gets_back_all_that_did_not_fit(
        values in vec(old(), 0..7),
        detours in vec(proptest::sample::select(&[Detour::Reload, Detour::Unload, Detour::SaveAndLoad]), 0..3),
    ) {
        let (mut world, ty, objects) = world_of(&values);
        let (_, report) = load::<New>(&mut world, "game.Data");
        let too_large = values.iter().filter(|old| i8::try_from(old.narrowed).is_err()).count();
        prop_assert_eq!((report.values, report.losses.get("narrowed").map_or(0, |loss| loss.0)), (values.len(), too_large));
        for detour in detours {
            prop_assert_eq!(read::<New>(&world, ty, &objects), Vec::from_iter(values.iter().map(expected)));
            match detour {
                Detour::Reload => {}
                Detour::Unload => _ = world.apply_migration(world.migrate(ty, &Rc::clone(world.types.absent())).unwrap()),
                Detour::SaveAndLoad => world = world.restore(&world.snapshot(true).unwrap(), Vec::new()).unwrap().0,
            }
            load::<New>(&mut world, "game.Data");
        }
        prop_assert_eq!(read::<New>(&world, ty, &objects), Vec::from_iter(values.iter().map(expected)));
        load::<Old>(&mut world, "game.Data");
        prop_assert_eq!(read::<Old>(&world, ty, &objects), values);
    }

    #[test]
    fn a_migration_that_is_prepared_and_dropped_changes_nothing(values in vec(old(), 1..7)) {
        let (world, ty, objects) = world_of(&values);
        let definition = Rc::new(kumiki_world::Definition::native::<New>(kumiki_world::Owner::Engine));
        drop(world.migrate(ty, &definition).unwrap());
        prop_assert_eq!(read::<Old>(&world, ty, &objects), values);
    }
}
