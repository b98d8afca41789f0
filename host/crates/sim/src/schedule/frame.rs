//! The stages of a frame, in their order.

use kumiki::abi::manifest::{Lifecycle, Trigger};
use kumiki::{Layer, Object};

use crate::Simulation;
use crate::plugins::registry::CallbackId;
use crate::schedule::profiler::Work;

impl Simulation {
    /// Runs one frame, and then the saves, loads and scene change that were requested in it.
    pub fn step(&mut self) {
        if self.profiler.begin_frame() { self.run_frame::<true>() } else { self.run_frame::<false>() }
    }

    /// Compiled twice, so that a frame that is not measured pays nothing for profiling.
    fn run_frame<const MEASURED: bool>(&mut self) {
        let lap = |simulation: &mut Self, what: &'static str| {
            if MEASURED {
                simulation.profiler.lap_engine(what);
            }
        };
        self.clock.frame += u64::from(!self.clock.is_editing);
        self.world.teleported.clear();
        self.advance_clocks();
        self.each_subsystem(|subsystem, core| subsystem.begin_frame(core));
        self.collect_due_coroutines();
        self.retry_starts();
        lap(self, "input, clocks and animation");
        self.run_processors::<MEASURED>(false);
        self.run_behaviors::<MEASURED>(Lifecycle::Update);
        self.run_coroutines::<MEASURED>();
        self.run_processors::<MEASURED>(true);
        self.run_behaviors::<MEASURED>(Lifecycle::LateUpdate);
        self.commit();
        lap(self, "commit");
        self.run_effects();
        lap(self, "effects");
        self.each_subsystem(|subsystem, core| subsystem.end_frame(core));
        self.backoff.forget_recovered(self.clock.frame);
        self.report_faults();
        if self.clock.is_editing {
            return;
        }
        self.handle_requests();
        if self.clock.frame.is_multiple_of(self.frames_per_second()) {
            self.write_profile();
            self.free_idle_assets();
            self.free_idle_queue();
        }
        lap(self, "sounds, saves and assets");
        if MEASURED {
            self.profiler.end_frame();
        }
    }

    fn advance_clocks(&mut self) {
        for place in 0..self.world.layers.order().len() {
            if let Some(layer) = self.updating_layer(place) {
                let layer = &mut self.world.layers[layer];
                let ticks = match layer.settings.time_scale {
                    1.0 => self.clock.ticks_per_frame,
                    scale => (self.clock.ticks_per_frame as f64 * f64::from(scale)).round() as u64,
                };
                layer.clock.frames += 1;
                layer.clock.ticks = layer.clock.ticks.wrapping_add(ticks);
            }
        }
    }

    pub(crate) fn updating_layer(&self, place: usize) -> Option<Layer> {
        Some(self.world.layers.order()[place]).filter(|&layer| self.world.layers[layer].settings.update)
    }

    /// Makes `layer`, which may be `Layer::NONE`, the current layer for the callbacks that follow.
    #[inline]
    pub(crate) fn enter_layer(&self, layer: Layer) {
        let scale = self.world.layers.get(layer).map_or(1.0, |layer| layer.settings.time_scale);
        self.context.layer.set(layer);
        self.context.delta.set(self.clock.unscaled_delta * scale);
    }

    /// Enters `layer` unless it is current. Only for a commit, which resets the current layer when it begins and
    /// whenever it changes a layer's settings.
    #[inline(always)]
    pub(crate) fn switch_layer(&self, layer: Layer) {
        if self.context.layer.get() != layer {
            self.enter_layer(layer);
        }
    }

    #[inline]
    fn run_processor(&mut self, id: CallbackId, layer: Layer) {
        if !self.backoff.is_paused(id, layer.to_bits(), self.clock.frame) {
            self.enter_layer(layer);
            self.call_function(id, Object::NONE);
        }
    }

    fn run_processors<const MEASURED: bool>(&mut self, late: bool) {
        for index in 0..self.registry.processors[usize::from(late)].len() {
            let id = self.registry.processors[usize::from(late)][index];
            if matches!(self.registry[id].trigger, Trigger::Processor { apply_patches: true, .. }) {
                self.apply_patches_to(self.registry[id].plugin);
            }
            if !matches!(self.registry[id].trigger, Trigger::Processor { per_layer: true, .. }) {
                self.run_processor(id, Layer::NONE);
            } else {
                for place in 0..self.world.layers.order().len() {
                    if let Some(layer) = self.updating_layer(place) {
                        self.run_processor(id, layer);
                    }
                }
            }
            if MEASURED {
                self.profiler.lap(Work::Processor, self.registry[id].label);
            }
        }
        self.queue.flush();
    }
}
