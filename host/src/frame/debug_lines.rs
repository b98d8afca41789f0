//! Lines that plugins draw for one frame.

use kumiki::{DebugLine, Layer};
use kumiki_base::Code;

use super::Simulation;
use super::registry::PluginId;

/// For each layer in each frame.
const LINE_LIMIT: usize = 1 << 18;

/// Indexed by the layer's slot.
#[derive(Default)]
pub struct DebugLines(Vec<LayerLines>);

#[derive(Default)]
struct LayerLines {
    /// Whose they are, and after how many loads, since a load keeps the handles of layers.
    owner: (Layer, u64),
    frame: u64,
    lines: Vec<DebugLine>,
}

impl Simulation {
    /// The lines of the last frame that drew any in this layer, unless the layer has run since.
    pub fn debug_lines(&self, layer: Layer) -> &[DebugLine] {
        let kept = self.debug_lines.0.get(layer.index() as usize).filter(|kept| kept.owner == (layer, self.loads));
        kept.map_or(&[], |kept| &kept.lines)
    }

    pub(super) fn add_debug_lines(&mut self, plugin: PluginId, layer: Layer, lines: &[DebugLine]) {
        let layers = &self.world.layers;
        let layer = if layer == Layer::NONE { layers.order().first().copied().unwrap_or_default() } else { layer };
        if layers.get(layer).is_none() {
            return;
        }
        let (all, slot) = (&mut self.debug_lines.0, layer.index() as usize);
        all.resize_with(all.len().max(slot + 1), LayerLines::default);
        let kept = &mut all[slot];
        if (kept.owner, kept.frame) != ((layer, self.loads), self.frame) {
            (kept.owner, kept.frame) = ((layer, self.loads), self.frame);
            kept.lines.clear();
        }
        let room = LINE_LIMIT - kept.lines.len();
        kept.lines.extend_from_slice(&lines[..lines.len().min(room)]);
        if lines.len() > room {
            let cause = format!("plugin `{}` draws too many debug lines", self.registry[plugin].name);
            let message = format!("{cause}: a layer takes {LINE_LIMIT} in a frame, and the rest are dropped");
            self.problems.report_once(Code::CommandLimit, cause, || message);
        }
    }

    /// At the start of a frame.
    pub(super) fn clear_debug_lines(&mut self) {
        for kept in &mut self.debug_lines.0 {
            if self.world.layers.get(kept.owner.0).is_none_or(|layer| layer.settings.update) {
                kept.lines.clear();
            }
        }
    }
}
