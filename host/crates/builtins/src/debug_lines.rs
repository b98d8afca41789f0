//! Debug lines, which plugins draw for one frame.

use kumiki::abi::drawing::Drawing;
use kumiki::abi::{RawContext, Slice};
use kumiki::{DebugLine, Layer};
use kumiki_base::{Code, diagnostic};
use kumiki_sim::{Core, Subsystem, SubsystemRegistry, enter};

/// Per layer and frame.
const LINE_LIMIT: usize = 1 << 18;

/// Indexed by the layer's slot.
#[derive(Default)]
pub struct DebugLines(Vec<LayerLines>);

#[derive(Default)]
struct LayerLines {
    layer: Layer,
    frame: u64,
    lines: Vec<DebugLine>,
}

impl Subsystem for DebugLines {
    fn register(registry: &mut SubsystemRegistry) {
        registry.add_capability(&Drawing { lines });
    }

    fn new(_core: &mut Core<'_>) -> Self {
        Self::default()
    }

    /// A paused layer keeps its lines.
    fn begin_frame(&mut self, core: &mut Core<'_>) {
        for kept in &mut self.0 {
            if core.world.layers.get(kept.layer).is_none_or(|layer| layer.settings.update) {
                kept.lines.clear();
            }
        }
    }

    fn restored(&mut self, _core: &mut Core<'_>) {
        self.0.clear();
    }
}

impl DebugLines {
    /// The lines of the last frame that drew any in this layer, unless the layer has run since.
    pub fn of(&self, layer: Layer) -> &[DebugLine] {
        self.0.get(layer.index() as usize).filter(|kept| kept.layer == layer).map_or(&[], |kept| &kept.lines)
    }

    /// Returns `false` if some of the lines were dropped because of the limit.
    fn add(&mut self, core: &Core<'_>, layer: Layer, lines: &[DebugLine]) -> bool {
        let (layers, frame) = (&core.world.layers, core.clock.frame);
        let layer = if layer == Layer::NONE { layers.order().first().copied().unwrap_or_default() } else { layer };
        if layers.get(layer).is_none() {
            return true;
        }
        let slot = layer.index() as usize;
        self.0.resize_with(self.0.len().max(slot + 1), LayerLines::default);
        let kept = &mut self.0[slot];
        if (kept.layer, kept.frame) != (layer, frame) {
            (kept.layer, kept.frame) = (layer, frame);
            kept.lines.clear();
        }
        let room = LINE_LIMIT - kept.lines.len();
        kept.lines.extend_from_slice(&lines[..lines.len().min(room)]);
        lines.len() <= room
    }
}

extern "C" fn lines(cx: &RawContext, layer: Layer, lines: Slice<'_, DebugLine>) {
    enter(cx, |sim| {
        let (all, core) = sim.split::<DebugLines>();
        if !all.add(&core, layer, lines.get()) {
            let cause = format!("plugin `{}` draws too many debug lines", sim.caller_name());
            let message = diagnostic!("{cause}: a layer takes {LINE_LIMIT} in a frame, and the rest are dropped");
            sim.problems.report_once(Code::CommandLimit, cause, || message);
        }
    });
}
