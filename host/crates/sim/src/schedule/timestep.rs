//! Fits fixed simulation steps to the wall clock.

use std::ops::RangeInclusive;
use std::time::Duration;

/// A longer gap between two rendered frames is a stall, whose time is dropped instead of caught up.
const STALL: Duration = Duration::from_millis(250);

/// Pausing, stepping and time scale for a game in a window. These never change what a frame computes.
pub struct TimeControl {
    pub is_paused: bool,
    time_scale: f64,
    /// The number of pending single steps.
    steps: u32,
}

impl Default for TimeControl {
    fn default() -> Self {
        Self { is_paused: false, time_scale: 1.0, steps: 0 }
    }
}

impl TimeControl {
    pub const TIME_SCALES: RangeInclusive<f64> = 0.01..=16.0;

    /// Pauses, and runs one more frame.
    pub fn step_once(&mut self) {
        (self.is_paused, self.steps) = (true, self.steps.saturating_add(1));
    }

    /// Seconds of game time per second of wall time.
    pub fn time_scale(&self) -> f64 {
        self.time_scale
    }

    /// Clamps `scale` to [`Self::TIME_SCALES`].
    pub fn set_time_scale(&mut self, scale: f64) {
        self.time_scale = scale.max(*Self::TIME_SCALES.start()).min(*Self::TIME_SCALES.end());
    }
}

pub struct FixedTimestep {
    step: Duration,
    /// Time that has passed but is not simulated yet. It is at most one step.
    accumulator: Duration,
    /// How long the last two rendered frames took to draw.
    draw_times: [Duration; 2],
}

impl FixedTimestep {
    pub fn new(frame_rate: f64) -> Self {
        Self {
            step: Duration::from_secs_f64(frame_rate.recip()),
            accumulator: Duration::ZERO,
            draw_times: [Duration::ZERO; 2],
        }
    }

    pub fn record_draw_time(&mut self, taken: Duration) {
        self.draw_times = [self.draw_times[1], taken];
    }

    /// How many frames to run, now that `elapsed` more has passed.
    pub fn frames_due(&mut self, elapsed: Duration, time_control: &mut TimeControl) -> u32 {
        if time_control.is_paused {
            // While paused, the last frame is shown with an alpha of 1, so play resumes from there.
            self.accumulator = self.step;
            return std::mem::take(&mut time_control.steps);
        }
        // If every draw is slow, as with a software driver, that is not a stall, and the game must not slow down.
        let usual = self.draw_times[0].min(self.draw_times[1]).min(STALL).max(self.step);
        self.accumulator += if elapsed > STALL { elapsed.min(usual) } else { elapsed }.mul_f64(time_control.time_scale);
        let due = (self.accumulator.as_nanos() / self.step.as_nanos()) as u32;
        self.accumulator -= self.step * due;
        due
    }

    /// How far the wall clock is from the last frame toward the next, from 0 to 1.
    pub fn alpha(&self) -> f32 {
        self.accumulator.div_duration_f32(self.step)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_drawing_rate_does_not_change_the_number_of_frames() {
        for draws in [5, 20, 50, 125, 1000] {
            let mut timestep = FixedTimestep::new(50.0);
            assert_eq!(
                (0..draws)
                    .map(|_| timestep.frames_due(Duration::from_secs(1) / draws, &mut TimeControl::default()))
                    .sum::<u32>(),
                50
            );
        }
    }

    #[test]
    fn after_a_stall_the_game_does_not_race_to_catch_up() {
        let mut timestep = FixedTimestep::new(50.0);
        assert_eq!(timestep.frames_due(Duration::from_secs(30), &mut TimeControl::default()), 1);
        assert_eq!(timestep.frames_due(Duration::from_millis(5), &mut TimeControl::default()), 0);
        assert_eq!(timestep.alpha(), 0.25);
    }

    #[test]
    fn draws_that_are_all_slow_are_no_stall() {
        let mut timestep = FixedTimestep::new(40.0);
        let frames = [10, 400, 400, 400, 10, 400].map(Duration::from_millis).map(|taken| {
            timestep.record_draw_time(taken);
            timestep.frames_due(taken, &mut TimeControl::default())
        });
        assert_eq!(frames, [0, 1, 10, 10, 0, 1]);
    }

    #[test]
    fn pause_single_steps_and_the_time_scale_decide_how_many_frames_run() {
        let (mut timestep, mut time_control) = (FixedTimestep::new(50.0), TimeControl::default());
        let tenth = Duration::from_millis(100);
        time_control.set_time_scale(2.0);
        assert_eq!(timestep.frames_due(tenth, &mut time_control), 10);
        time_control.step_once();
        assert_eq!([(); 2].map(|()| timestep.frames_due(tenth, &mut time_control)), [1, 0]);
        assert_eq!(timestep.alpha(), 1.0);
    }
}
