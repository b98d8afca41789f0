//! Deferred spawn, add, remove and destroy, beside the peers' command buffers.

use std::time::Duration;

use bevy_ecs::prelude::{Commands, Entity};
use bevy_ecs::world::CommandQueue;
use flecs_ecs::core::ComponentId;
use kumiki::glam::Vec3;

use crate::harness::Harness;
use crate::peers::{Health, PeerTransform, Shield, Velocity};
use crate::table::Row;
use crate::timing::time;

const OBJECTS: usize = 100_000;

#[derive(Clone, Copy)]
enum Step {
    Spawn,
    Add,
    Remove,
    Destroy,
}

const STEPS: [Step; 4] = [Step::Spawn, Step::Add, Step::Remove, Step::Destroy];

trait Contender {
    /// Enqueues the step for each object, in the order spawned, and then applies the commands.
    fn take(&mut self, step: Step) -> Duration;
    /// How many objects there are, and how many of them have a shield.
    fn counts(&mut self) -> (usize, usize);
}

fn parts() -> (PeerTransform, Velocity, Health) {
    (PeerTransform::default(), Velocity(Vec3::X), Health(100))
}

impl Contender for Harness {
    fn take(&mut self, _: Step) -> Duration {
        self.step()
    }

    fn counts(&mut self) -> (usize, usize) {
        (self.count("churn.Health"), self.count("churn.Shield"))
    }
}

#[derive(Default)]
struct Hecs {
    world: hecs::World,
    commands: hecs::CommandBuffer,
    entities: Vec<hecs::Entity>,
}

impl Contender for Hecs {
    fn take(&mut self, step: Step) -> Duration {
        let Self { world, commands, entities } = self;
        let taken = time(|| {
            match step {
                Step::Spawn => (0..OBJECTS).for_each(|_| commands.spawn(parts())),
                Step::Add => entities.iter().for_each(|&entity| commands.insert_one(entity, Shield(1.0))),
                Step::Remove => entities.iter().for_each(|&entity| commands.remove_one::<Shield>(entity)),
                Step::Destroy => entities.drain(..).for_each(|entity| commands.despawn(entity)),
            }
            commands.run_on(world);
        });
        // Its deferred spawn gives no handle.
        if entities.is_empty() {
            entities.extend(world.iter().map(|entity| entity.entity()));
        }
        taken
    }

    fn counts(&mut self) -> (usize, usize) {
        (self.world.query_mut::<&Health>().into_iter().len(), self.world.query_mut::<&Shield>().into_iter().len())
    }
}

#[derive(Default)]
struct Bevy {
    world: bevy_ecs::world::World,
    queue: CommandQueue,
    entities: Vec<Entity>,
}

impl Contender for Bevy {
    fn take(&mut self, step: Step) -> Duration {
        let Self { world, queue, entities } = self;
        let taken = time(|| {
            let mut commands = Commands::new(queue, world);
            match step {
                Step::Spawn => entities.extend((0..OBJECTS).map(|_| commands.spawn(parts()).id())),
                Step::Add => entities.iter().for_each(|&entity| _ = commands.entity(entity).insert(Shield(1.0))),
                Step::Remove => entities.iter().for_each(|&entity| _ = commands.entity(entity).remove::<Shield>()),
                Step::Destroy => entities.drain(..).for_each(|entity| commands.entity(entity).despawn()),
            }
            queue.apply(world);
        });
        world.clear_trackers();
        taken
    }

    fn counts(&mut self) -> (usize, usize) {
        let world = &mut self.world;
        (world.query::<&Health>().iter(world).len(), world.query::<&Shield>().iter(world).len())
    }
}

struct Flecs {
    world: flecs_ecs::core::World,
    entities: Vec<flecs_ecs::core::Entity>,
}

impl Contender for Flecs {
    fn take(&mut self, step: Step) -> Duration {
        let Self { world, entities } = self;
        let spawn = |_| {
            let (transform, velocity, health) = parts();
            world.entity().set(transform).set(velocity).set(health).into()
        };
        time(|| {
            world.defer_begin();
            match step {
                Step::Spawn => entities.extend((0..OBJECTS).map::<flecs_ecs::core::Entity, _>(spawn)),
                Step::Add => entities.iter().for_each(|&entity| _ = world.entity_from_id(entity).set(Shield(1.0))),
                Step::Remove => {
                    entities.iter().for_each(|&entity| _ = world.entity_from_id(entity).remove(Shield::id()))
                }
                Step::Destroy => entities.drain(..).for_each(|entity| world.entity_from_id(entity).destruct()),
            }
            world.defer_end();
        })
    }

    fn counts(&mut self) -> (usize, usize) {
        (self.world.count(Health::id()) as usize, self.world.count(Shield::id()) as usize)
    }
}

pub fn commands() -> Vec<Row> {
    const ROUNDS: u32 = 12;
    let mut flecs = Flecs { world: flecs_ecs::core::World::new(), entities: Vec::new() };
    // Components cannot be registered while commands are deferred.
    flecs.world.entity().set(parts().0).set(parts().1).set(parts().2).set(Shield(1.0)).destruct();
    let mut ours = Harness::new("churn", &format!("count = {OBJECTS}"));
    let mut contenders: [&mut dyn Contender; 4] = [&mut ours, &mut Hecs::default(), &mut Bevy::default(), &mut flecs];
    let mut best = [[f64::INFINITY; 4]; 4];
    for _ in 0..ROUNDS {
        for (index, contender) in contenders.iter_mut().enumerate() {
            // Each contender's first cycle refills the caches.
            for step in STEPS.into_iter().cycle().take(8) {
                let best = &mut best[step as usize][index];
                *best = best.min(contender.take(step).as_nanos() as f64);
                assert_eq!(contender.counts(), [(OBJECTS, 0), (OBJECTS, OBJECTS), (OBJECTS, 0), (0, 0)][step as usize]);
            }
        }
    }
    ours.assert_no_problems();
    let names = ["deferred spawn", "deferred add", "deferred remove", "deferred destroy"];
    let row = |(what, [ours, hecs, bevy, flecs]): (&'static str, [f64; 4])| {
        Row::against_best(what, 1.0, OBJECTS, ours, &[("hecs", hecs), ("bevy_ecs", bevy), ("flecs", flecs)])
    };
    names.into_iter().zip(best).map(row).collect()
}
