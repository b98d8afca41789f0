//! Objects keep their components however they move between tables or are rewound, and every value is dropped once.

use std::cell::Cell;
use std::collections::BTreeMap;

use kumiki::value::{from_bytes, to_bytes};
use kumiki::{Field, Layer, Object};
use kumiki_world::{TypeKey, World, WorldSnapshot, new_context};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::{add_layer, load};

thread_local! {
    static LIVE_VALUES: Cell<usize> = const { Cell::new(0) };
}

/// Owns heap memory, and counts its instances.
#[derive(Field)]
struct Counted(String);

impl Default for Counted {
    fn default() -> Self {
        LIVE_VALUES.set(LIVE_VALUES.get() + 1);
        Self(String::new())
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        LIVE_VALUES.set(LIVE_VALUES.get() - 1);
    }
}

#[derive(Default, Field)]
#[repr(align(64))]
struct Aligned(u8);

const TYPES: usize = 8;
const COUNTED: usize = 0;

/// The types have sizes from 0 to 100 bytes, and each byte of a value depends on `seed`.
fn encoded(ty: usize, seed: u8) -> Vec<u8> {
    fn bytes<const N: usize>(seed: u8) -> Vec<u8> {
        to_bytes(&std::array::from_fn::<u8, N, _>(|index| seed.wrapping_add(index as u8)))
    }
    match ty {
        COUNTED => to_bytes(&(seed.to_string(),)),
        1 => to_bytes(&Aligned(seed)),
        _ => [bytes::<0>, bytes::<3>, bytes::<7>, bytes::<12>, bytes::<40>, bytes::<100>][ty - 2](seed),
    }
}

fn load_types(world: &mut World) -> [TypeKey; TYPES] {
    let loaders = [
        load::<Counted>,
        load::<Aligned>,
        load::<[u8; 0]>,
        load::<[u8; 3]>,
        load::<[u8; 7]>,
        load::<[u8; 12]>,
        load::<[u8; 40]>,
        load::<[u8; 100]>,
    ];
    std::array::from_fn(|index| loaders[index](world, &format!("game.Type{index}")).0)
}

#[derive(Clone, Debug)]
enum Operation {
    /// A type may come twice, and then the later value counts.
    Spawn {
        components: Vec<(usize, u8)>,
        is_abandoned: bool,
    },
    Attach(usize, u8),
    Detach(usize),
    Enable(usize, bool),
    ChangeLayer,
    Despawn,
    Reload,
    Restore,
    Write(usize, u8),
    Rename(u8),
    SetActive(bool),
    SetParent(Option<Index>),
    Checkpoint,
    Rewind,
}

fn operation() -> impl Strategy<Value = Operation> {
    let component = || (0..TYPES, any::<u8>());
    prop_oneof![
        // Only a table of several rows is packed.
        6 => any::<u8>().prop_map(|seed| Operation::Spawn { components: vec![(6, seed), (1, seed)], is_abandoned: false }),
        6 => (vec(component(), 0..4), proptest::bool::weighted(0.1)).prop_map(|(components, is_abandoned)| Operation::Spawn { components, is_abandoned }),
        4 => component().prop_map(|(ty, seed)| Operation::Attach(ty, seed)),
        4 => (0..TYPES).prop_map(Operation::Detach),
        3 => (0..TYPES, any::<bool>()).prop_map(|(ty, enabled)| Operation::Enable(ty, enabled)),
        2 => Just(Operation::ChangeLayer),
        2 => Just(Operation::Despawn),
        1 => Just(Operation::Reload),
        1 => Just(Operation::Restore),
        4 => component().prop_map(|(ty, seed)| Operation::Write(ty, seed)),
        2 => (0..3_u8).prop_map(Operation::Rename),
        1 => any::<bool>().prop_map(Operation::SetActive),
        3 => any::<Option<Index>>().prop_map(Operation::SetParent),
        5 => Just(Operation::Checkpoint),
        4 => Just(Operation::Rewind),
    ]
}

/// An object of the model: its layer, and the seed of each component and whether that is enabled.
#[derive(Clone)]
struct Modelled {
    object: Object,
    layer: usize,
    components: BTreeMap<usize, (u8, bool)>,
}

struct Run {
    world: World,
    types: [TypeKey; TYPES],
    layers: [Layer; 2],
    /// In the order spawned.
    model: Vec<Modelled>,
    despawned: Vec<Object>,
    /// Each with the model and the despawned objects of its time.
    checkpoints: Vec<(WorldSnapshot, Vec<Modelled>, Vec<Object>)>,
}

impl Run {
    fn new() -> Self {
        let mut world = World::new(new_context());
        let (types, layers) = (load_types(&mut world), [add_layer(&mut world), add_layer(&mut world)]);
        Self { world, types, layers, model: Vec::new(), despawned: Vec::new(), checkpoints: Vec::new() }
    }

    fn apply(&mut self, operation: Operation, target: Index) {
        let Self { world, types, layers, model, despawned, checkpoints } = self;
        let (checkpoint, target) = (target.index(checkpoints.len().max(1)), target.index(model.len().max(1)));
        let objects = Vec::from_iter(model.iter().map(|it| it.object));
        match (operation, model.get_mut(target)) {
            (Operation::Spawn { components, is_abandoned }, _) => {
                let object = world.spawn(layers[0], "", 0);
                for &(ty, seed) in &components {
                    let staged = world.stage(types[ty], &encoded(ty, seed)).unwrap();
                    world.add_to_pending(object, staged);
                }
                if is_abandoned {
                    world.abandon(object);
                    despawned.push(object);
                } else {
                    world.place(object).unwrap();
                    let components = components.into_iter().map(|(ty, seed)| (ty, (seed, true))).collect();
                    model.push(Modelled { object, layer: 0, components });
                }
            }
            (Operation::Attach(ty, seed), Some(it)) => {
                world.detach(it.object, types[ty]);
                let staged = world.stage(types[ty], &encoded(ty, seed)).unwrap();
                world.attach(it.object, staged);
                it.components.insert(ty, (seed, true));
            }
            (Operation::Detach(ty), Some(it)) => {
                world.detach(it.object, types[ty]);
                it.components.remove(&ty);
            }
            (Operation::Enable(ty, enabled), Some(it)) => {
                world.set_enabled(it.object, types[ty], enabled);
                it.components.entry(ty).and_modify(|component| component.1 = enabled);
            }
            (Operation::ChangeLayer, Some(it)) => {
                it.layer ^= 1;
                world.set_layer(it.object, layers[it.layer]);
            }
            (Operation::Despawn, Some(it)) => {
                while let Some(child) = world.first_child(it.object) {
                    world.set_parent(child, None);
                }
                world.despawn(it.object);
                despawned.push(model.remove(target).object);
            }
            (Operation::Reload, _) => _ = load_types(world),
            (Operation::Restore, _) => {
                let snapshot = from_bytes(&to_bytes(&world.snapshot(false).unwrap())).unwrap();
                *world = world.restore(&snapshot, Vec::new()).unwrap().0;
            }
            (Operation::Write(ty, seed), Some(it)) => {
                world.assign(it.object, types[ty], &encoded(ty, seed));
                it.components.entry(ty).and_modify(|component| component.0 = seed);
            }
            (Operation::Rename(len), Some(it)) => world.set_name(it.object, &"a".repeat(len.into())),
            (Operation::SetActive(active), Some(it)) => world.set_active(it.object, active),
            (Operation::SetParent(parent), Some(it)) => {
                let parent = parent.map(|index| *index.get(&objects));
                world.set_parent(it.object, parent.filter(|&parent| !world.would_cycle(it.object, parent)));
            }
            (Operation::Checkpoint, _) => {
                let taken = world.checkpoint().unwrap();
                assert_eq!(to_bytes(&taken), to_bytes(&world.snapshot(false).unwrap()));
                checkpoints.push((taken, model.clone(), despawned.clone()));
            }
            (Operation::Rewind, _) => {
                if let Some((taken, then, gone)) = checkpoints.get(checkpoint) {
                    world.rewind(taken).unwrap();
                    assert_eq!(to_bytes(taken), to_bytes(&world.snapshot(false).unwrap()));
                    (*model, *despawned) = (then.clone(), gone.clone());
                }
            }
            (_, None) => {}
        }
        world.clear_staging();
    }

    fn check(&self) {
        let Self { world, types, model, .. } = self;
        for it in model {
            for (ty, &key) in types.iter().enumerate() {
                let mut bytes = Vec::new();
                let found =
                    world.encode(it.object, key, &mut bytes).map(|_| (bytes, world.enabled(it.object, key).unwrap()));
                assert_eq!(found, it.components.get(&ty).map(|&(seed, enabled)| (encoded(ty, seed), enabled)));
                let align = world.types[key].definition().layout().align();
                assert!(world.locate(it.object, key).is_none_or(|address| address.addr().get() % align == 0));
            }
        }
        let in_order = (0..2).flat_map(|layer| model.iter().filter(move |it| it.layer == layer)).map(|it| it.object);
        assert_eq!(world.in_update_order(world.tables.all()), Vec::from_iter(in_order));
        assert!(self.despawned.iter().all(|&object| !world.objects.is_alive(object)));
        assert_eq!(LIVE_VALUES.get(), model.iter().filter(|it| it.components.contains_key(&COUNTED)).count());
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn random_changes_leave_the_tables_as_they_leave_a_model(operations in vec((operation(), any::<Index>()), 0..80)) {
        let mut run = Run::new();
        for (operation, target) in operations {
            run.apply(operation, target);
            run.check();
        }
        drop(run);
        prop_assert_eq!(LIVE_VALUES.get(), 0);
    }
}
