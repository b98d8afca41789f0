//! Behaviors that move their own `Transform`, beside boxed trait objects that fetch it from hecs.

use std::fmt::Write;
use std::hint::black_box;

use kumiki::Transform;
use kumiki::glam::Vec3;

use crate::harness::Harness;
use crate::peers::{DELTA, PeerTransform, VELOCITY, assert_moved};
use crate::table::Row;
use crate::timing::{best_times, time};

const OBJECTS: usize = 100_000;
const FRAMES: u32 = 500;

trait Script {
    fn update(&mut self, world: &mut hecs::World, me: hecs::Entity, delta: f32);
}

/// With `IS_CHECKED` it fetches with a borrow check, as our behaviors do. hecs can skip the check, given exclusive
/// access to the world. Each `KIND` has code of its own.
struct Mover<const IS_CHECKED: bool, const KIND: usize>(Vec3);

impl<const IS_CHECKED: bool, const KIND: usize> Script for Mover<IS_CHECKED, KIND> {
    fn update(&mut self, world: &mut hecs::World, me: hecs::Entity, delta: f32) {
        let missing = || -> ! { panic!("a mover of kind {KIND} has no placement") };
        if IS_CHECKED {
            world.get::<&mut PeerTransform>(me).unwrap_or_else(|_| missing()).0.position += self.0 * delta;
        } else {
            world.query_one_mut::<&mut PeerTransform>(me).unwrap_or_else(|_| missing()).0.position += self.0 * delta;
        }
    }
}

struct Scripted {
    world: hecs::World,
    scripts: Vec<(hecs::Entity, Box<dyn Script>)>,
}

impl Scripted {
    /// The objects cycle through `kinds` kinds of script, up to 8.
    fn new<const IS_CHECKED: bool>(kinds: usize) -> Self {
        macro_rules! makers {
            ($($kind:literal)*) => { [$(|| Box::new(Mover::<IS_CHECKED, $kind>(VELOCITY))),*] };
        }
        let makers: [fn() -> Box<dyn Script>; 8] = makers!(0 1 2 3 4 5 6 7);
        let mut world = hecs::World::new();
        let scripts =
            (0..OBJECTS).map(|index| (world.spawn((PeerTransform::default(),)), makers[index % kinds]())).collect();
        Self { world, scripts }
    }

    fn step(&mut self) {
        let delta = black_box(DELTA);
        for (entity, script) in black_box(&mut self.scripts) {
            script.update(&mut self.world, *entity, delta);
        }
    }
}

pub fn behavior() -> Vec<Row> {
    let alike = Harness::new("motion", &format!("movers = {OBJECTS}, velocity = {VELOCITY}"));
    let mut scene = String::new();
    for index in 0..OBJECTS {
        let (kind, velocity) = if index / 4 % 2 == 0 { ("Walker", VELOCITY) } else { ("Backer", -VELOCITY) };
        let plugin = index % 4;
        writeln!(scene, "[[object]]\nTransform = {{}}\nherd_0{plugin}.{kind}.velocity = {velocity}").unwrap();
    }
    let mixed = Harness::with_plugins("herd_00", &["herd_01", "herd_02", "herd_03"], &scene);
    vec![
        measure("behavior, against a trait object with hecs", alike, 1, 0.7),
        measure("behavior, 8 types from 4 plugins interleaved", mixed, 8, 0.8),
    ]
}

fn measure(what: &'static str, mut ours: Harness, kinds: usize, limit: f64) -> Row {
    let (mut checked, mut exclusive) = (Scripted::new::<true>(kinds), Scripted::new::<false>(kinds));

    let times =
        best_times(FRAMES, [&mut || ours.step(), &mut || time(|| exclusive.step()), &mut || time(|| checked.step())]);

    assert_moved(ours.components::<Transform>("Transform").iter().map(|it| it.position), OBJECTS, FRAMES);
    for mut peer in [checked, exclusive] {
        assert_moved(peer.world.query_mut::<&PeerTransform>().into_iter().map(|it| it.0.position), OBJECTS, FRAMES);
    }
    Row::against_best(what, limit, OBJECTS, times[0], &[("`query_one_mut`", times[1]), ("`get`", times[2])])
}
