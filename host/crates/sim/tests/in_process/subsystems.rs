//! A subsystem that the core knows nothing of has a type, a command, a capability and a part of a save.

use std::sync::LazyLock;

use kumiki::abi::{Capability, RawContext};
use kumiki::prelude::*;
use kumiki_sim::{Core, DigestFields, Subsystem, SubsystemCommand, SubsystemRegistry, enter};

use crate::plugins::raw_calls::CALL;
use crate::support::{Game, Scenes, Session, assert_mentions, capability, object};

#[derive(Default)]
pub struct Scoreboard {
    points: u32,
}

/// Its points are added in every frame.
#[component]
#[derive(Default)]
struct Bonus {
    points: u32,
}

impl Subsystem for Scoreboard {
    fn register(registry: &mut SubsystemRegistry) {
        registry.add_type::<Bonus>();
        registry.add_capability(&Scores { add });
        registry
            .add_save_part("score", |it: &Self, _, _| it.points, |it, points, _, _| it.points = points)
            .compare_as("the score");
    }

    fn new(_: &mut Core<'_>) -> Self {
        Self::default()
    }

    fn end_frame(&mut self, core: &mut Core<'_>) {
        self.points +=
            core.world.all_builtin::<Bonus>(core.world.types.key_of::<Bonus>()).map(|it| it.points).sum::<u32>();
    }
}

struct AddPoints(u32);

impl SubsystemCommand for AddPoints {
    type Target = Scoreboard;
    const KIND: &'static str = "score";

    fn apply(self, target: &mut Scoreboard, _: &mut Core<'_>) -> bool {
        target.points += self.0;
        true
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Scores {
    add: extern "C" fn(cx: &RawContext, points: u32),
}

#[expect(unsafe_code, reason = "a capability is part of the boundary")]
// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Scores {
    const ID: &'static str = "test.scores/1";
}

extern "C" fn add(cx: &RawContext, points: u32) {
    enter(cx, |sim| {
        assert!(points != 13, "unlucky");
        sim.enqueue_for_subsystem(AddPoints(points));
    });
}

fn points_after(session: &mut Session, call: fn(&Context, &RawContext)) -> u32 {
    CALL.set(Some(call));
    session.step(1);
    session.simulation().subsystem::<Scoreboard>().points
}

#[test]
fn a_subsystem_takes_commands_unless_their_callback_panics_and_is_part_of_saves_and_digests() {
    let game = Game::new(&object("star", &["Bonus.points = 100"]), &["raw_calls"]);
    let (mut session, save) = (game.start(), game.path().join("save"));
    assert_eq!(points_after(&mut session, |_, raw| (capability::<Scores>().add)(raw, 5)), 105);
    session.ok(&format!("save {}", save.display()));
    let panics = |_: &Context, raw: &RawContext| {
        (capability::<Scores>().add)(raw, 7);
        panic!("too late");
    };
    assert_eq!(points_after(&mut session, panics), 205);
    session.ok(&format!("load {}", save.display()));

    let simulation = session.simulation();
    assert_eq!(simulation.subsystem::<Scoreboard>().points, 105);
    let fields = simulation.digest_fields();
    let before = simulation.digest(&fields).0;
    simulation.split::<Scoreboard>().0.points += 1;
    assert!(simulation.digest(&fields).0 != before);
}

#[test]
fn a_panic_of_the_engine_in_a_call_from_a_plugin_is_reported_and_the_callback_goes_on() {
    let mut session = Game::new("", &["raw_calls"]).start();
    let call = |_: &Context, raw: &RawContext| {
        [13, 2].into_iter().for_each(|points| (capability::<Scores>().add)(raw, points))
    };
    assert_eq!(points_after(&mut session, call), 2);
    assert_mentions(&session.problem("engine-panic").message, &["unlucky", "`raw_calls.call`"]);
}

#[test]
fn a_plugin_runs_in_an_engine_that_lacks_a_capability_until_it_uses_that() {
    let mut session = Game::new("", &["raw_calls"]).start();
    session.step(1);
    session.assert_no_problems();
    points_after(&mut session, |cx, _| cx.set_master_volume(0.5));
    assert_mentions(&session.problem("callback-panic").message, &["kumiki.sounds/1", "update the engine"]);
}

/// An engine whose one subsystem has the type `Lamp` with these fields.
macro_rules! engine_with_lamp {
    ($($field:ident),*) => {{
        #[component]
        #[derive(Default)]
        struct Lamp { $($field: f32),* }

        struct Lamps;

        impl Subsystem for Lamps {
            fn register(registry: &mut SubsystemRegistry) {
                registry.add_type::<Lamp>();
            }

            fn new(_: &mut Core<'_>) -> Self {
                Self
            }
        }

        static ENGINE: LazyLock<SubsystemRegistry> = LazyLock::new(|| SubsystemRegistry::default().with::<Scenes>().with::<Lamps>());
        &*ENGINE
    }};
}

#[test]
fn a_newer_engine_whose_component_has_gained_a_field_gives_the_digest_that_an_older_one_recorded() {
    let (older, newer) = (engine_with_lamp!(power), engine_with_lamp!(range, power));
    let digest = |engine, lamp: &str, fields: Option<&DigestFields>| {
        let mut session = Game::new(&object("lamp", &[lamp]), &[]).start_with(engine);
        let fields = fields.cloned().unwrap_or_else(|| session.simulation().digest_fields());
        (session.simulation().digest(&fields).0, fields)
    };
    let (recorded, fields) = digest(older, "Lamp.power = 2", None);
    assert!(digest(newer, "Lamp.power = 2", Some(&fields)).0 == recorded);
    assert!(digest(newer, "Lamp.power = 3", Some(&fields)).0 != recorded);
    assert!(digest(newer, "Lamp.power = 2", None).0 != recorded);
}
