//! How hard each gamepad is to shake. Gameplay cannot read it, so it is not saved.

use kumiki::abi::RawContext;
use kumiki::abi::controls::{PAD_LIMIT, Rumble as Table};
use kumiki_sim::{Core, Subsystem, SubsystemCommand, SubsystemRegistry, enter};

#[derive(Default)]
pub struct Rumble([Shake; PAD_LIMIT]);

#[derive(Clone, Copy, Default)]
struct Shake {
    strengths: [f32; 2],
    seconds: f32,
}

impl Rumble {
    /// The strengths of each pad's strong and weak motors.
    pub fn strengths(&self) -> [[f32; 2]; PAD_LIMIT] {
        self.0.map(|shake| if shake.seconds > 0.0 { shake.strengths } else { [0.0; 2] })
    }
}

impl Subsystem for Rumble {
    fn register(registry: &mut SubsystemRegistry) {
        registry.add_capability(&Table { rumble });
    }

    fn new(_core: &mut Core<'_>) -> Self {
        Self::default()
    }

    fn begin_frame(&mut self, core: &mut Core<'_>) {
        self.0.iter_mut().for_each(|shake| shake.seconds -= core.settings.frame_rate.recip() as f32);
    }

    fn world_replaced(&mut self, _core: &mut Core<'_>) {
        *self = Self::default();
    }
}

struct Start(u32, Shake);

impl SubsystemCommand for Start {
    type Target = Rumble;
    const KIND: &'static str = "rumble";

    fn apply(self, rumble: &mut Rumble, _core: &mut Core<'_>) -> bool {
        (0..PAD_LIMIT).filter(|pad| self.0 >> pad & 1 == 1).for_each(|pad| rumble.0[pad] = self.1);
        true
    }
}

extern "C" fn rumble(cx: &RawContext, pads: u32, strong: f32, weak: f32, seconds: f32) {
    let strengths = [strong, weak].map(|it| if it > 0.0 { it.min(1.0) } else { 0.0 });
    enter(cx, |sim| sim.enqueue_for_subsystem(Start(pads, Shake { strengths, seconds })));
}
