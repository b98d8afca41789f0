//! The profiler panel: frame times, and command counts by sender.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use egui::{Color32, Grid, Label, RichText, Ui};
use kumiki_sim::Simulation;
use kumiki_sim::profiler::{HISTORY_FRAMES, Timings};

use super::plot::{Series, plot};

/// Each redraw enables profiling for this many frames, so profiling stops soon after the panel is closed.
const PROFILE_FRAMES: u64 = 64;

/// The timings are averaged over this period, which keeps them readable.
const PERIOD: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Performance {
    timings: Timings,
    taken: Option<Instant>,
    /// The intervals between rendered frames.
    render_times: VecDeque<Duration>,
}

impl Performance {
    pub fn show(&mut self, ui: &mut Ui, simulation: &mut Simulation) {
        self.update(simulation, Duration::try_from_secs_f32(ui.input(|input| input.unstable_dt)).unwrap_or_default());
        let series = [
            Series { name: "rendered", times: &self.render_times, color: Color32::from_rgb(0x6c, 0xb6, 0xff) },
            Series { name: "simulation", times: simulation.frame_times(), color: Color32::from_rgb(0xff, 0xb4, 0x54) },
        ];
        plot(ui, &series, Duration::from_secs_f64(simulation.settings().frame_rate.recip()));
        if self.timings.frames == 0 {
            ui.weak("The times appear once a frame has run.");
            return;
        }
        ui.columns(2, |columns| {
            columns[0].weak("Time in a frame");
            self.times(&mut columns[0]);
            columns[1].weak("Commands of the last frame");
            commands(&mut columns[1], simulation);
        });
    }

    fn update(&mut self, simulation: &mut Simulation, render_time: Duration) {
        simulation.measure(PROFILE_FRAMES);
        if self.render_times.len() == HISTORY_FRAMES {
            self.render_times.pop_front();
        }
        self.render_times.push_back(render_time);
        if self.taken.is_none_or(|taken| taken.elapsed() >= PERIOD) {
            let timings = simulation.take_timings();
            // A paused game keeps its last timings.
            if timings.frames > 0 {
                (self.timings, self.taken) = (timings, Some(Instant::now()));
            }
        }
    }

    fn times(&self, ui: &mut Ui) {
        let milliseconds = |time: Duration| format!("{:7.3} ms", time.as_secs_f64() * 1e3);
        Grid::new("times").num_columns(2).striped(true).show(ui, |ui| {
            for (plugin, time) in self.timings.plugins() {
                ui.monospace(milliseconds(time));
                ui.strong(plugin);
                ui.end_row();
                for part in self.timings.parts.iter().filter(|part| part.plugin == plugin) {
                    ui.label(RichText::new(milliseconds(part.time)).monospace().weak());
                    let name = part.name.strip_prefix(plugin).and_then(|it| it.strip_prefix('.')).unwrap_or(part.name);
                    ui.add(Label::new(format!("   {name}")).truncate()).on_hover_text(part.work.name());
                    ui.end_row();
                }
            }
        });
    }
}

fn commands(ui: &mut Ui, simulation: &Simulation) {
    let senders = simulation.last_commands();
    if senders.is_empty() {
        ui.weak("none");
    }
    for (sender, kinds) in senders {
        ui.horizontal_wrapped(|ui| {
            ui.strong(sender);
            ui.label(kinds.iter().map(|(kind, count)| format!("{count} {kind}")).collect::<Vec<_>>().join(", "));
        });
    }
}
