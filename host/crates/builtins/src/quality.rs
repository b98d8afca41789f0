//! The quality that the player has chosen, which the profile keeps.

use kumiki::Quality;
use kumiki::abi::RawContext;
use kumiki::abi::access::RESOURCES;
use kumiki::abi::controls::{Graphics, PlayerGraphics};
use kumiki_sim::{Core, Simulation, Subsystem, SubsystemCommand, SubsystemRegistry, enter};
use kumiki_world::World;

/// The player's quality, or else the game's.
pub fn chosen(simulation: &Simulation) -> Quality {
    Some(of_player(simulation.world()))
        .filter(|&it| it != Quality::Auto)
        .unwrap_or(simulation.settings().graphics.quality)
}

fn of_player(world: &World) -> Quality {
    world
        .builtin_ref(RESOURCES, world.types.key_of::<PlayerGraphics>())
        .map_or(Quality::Auto, |it: &PlayerGraphics| it.quality)
}

pub(crate) struct PlayerQuality;

impl Subsystem for PlayerQuality {
    fn register(registry: &mut SubsystemRegistry) {
        registry.add_type::<PlayerGraphics>();
        registry.add_capability(&Graphics { quality, set_quality });
    }

    fn new(_core: &mut Core<'_>) -> Self {
        Self
    }
}

struct SetQuality(Quality);

impl SubsystemCommand for SetQuality {
    type Target = PlayerQuality;
    const KIND: &'static str = "set_quality";

    fn apply(self, _: &mut PlayerQuality, core: &mut Core<'_>) -> bool {
        crate::profile_resource::<PlayerGraphics>(core.world).map(|it| it.quality = self.0).is_some()
    }
}

extern "C" fn quality(cx: &RawContext) -> u32 {
    enter(cx, |sim| of_player(sim.world()) as u32)
}

extern "C" fn set_quality(cx: &RawContext, index: u32) {
    enter(cx, |sim| {
        sim.enqueue_for_subsystem(SetQuality(Quality::ALL.get(index as usize).copied().unwrap_or_default()))
    });
}
