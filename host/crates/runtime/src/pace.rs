//! Fits fixed simulation steps to the wall clock.

use std::ops::RangeInclusive;
use std::time::Duration;

/// A longer gap between two pictures is a stall, and the time is let go instead of being caught up.
const STALL: Duration = Duration::from_millis(250);

/// When frames run in a window. It never changes what a frame computes.
pub struct Pacing {
    pub is_paused: bool,
    time_scale: f64,
    /// The single steps that have been asked for.
    steps: u32,
}

impl Default for Pacing {
    fn default() -> Self {
        Self { is_paused: false, time_scale: 1.0, steps: 0 }
    }
}

impl Pacing {
    pub const TIME_SCALES: RangeInclusive<f64> = 0.01..=16.0;

    /// Pauses, and has one more frame run.
    pub fn step_once(&mut self) {
        (self.is_paused, self.steps) = (true, self.steps.saturating_add(1));
    }

    /// Seconds of game time to one of the wall clock.
    pub fn time_scale(&self) -> f64 {
        self.time_scale
    }

    /// It is kept within [`Self::TIME_SCALES`].
    pub fn set_time_scale(&mut self, scale: f64) {
        self.time_scale = scale.max(*Self::TIME_SCALES.start()).min(*Self::TIME_SCALES.end());
    }
}

pub struct Pace {
    step: Duration,
    /// Time that has passed but is not simulated yet. It is a step at most.
    behind: Duration,
    /// How long the last two pictures took to draw.
    drawings: [Duration; 2],
}

impl Pace {
    pub fn new(frame_rate: f64) -> Self {
        Self {
            step: Duration::from_secs_f64(frame_rate.recip()),
            behind: Duration::ZERO,
            drawings: [Duration::ZERO; 2],
        }
    }

    pub fn note_drawing(&mut self, taken: Duration) {
        self.drawings = [self.drawings[1], taken];
    }

    /// How many frames to run, now that `elapsed` more has passed.
    pub fn frames_due(&mut self, elapsed: Duration, pacing: &mut Pacing) -> u32 {
        if pacing.is_paused {
            // What is shown meanwhile is the last frame itself, so play goes on from there.
            self.behind = self.step;
            return std::mem::take(&mut pacing.steps);
        }
        // Where every picture is slow, as with a software driver, that is no stall, and the game must not crawl.
        let usual = self.drawings[0].min(self.drawings[1]).min(STALL).max(self.step);
        self.behind += if elapsed > STALL { elapsed.min(usual) } else { elapsed }.mul_f64(pacing.time_scale);
        let due = (self.behind.as_nanos() / self.step.as_nanos()) as u32;
        self.behind -= self.step * due;
        due
    }

    /// How far the wall clock is from the last frame toward the next, from 0 to 1.
    pub fn amount(&self) -> f32 {
        self.behind.div_duration_f32(self.step)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_drawing_rate_does_not_change_the_number_of_frames() {
        for pictures in [5, 20, 50, 125, 1000] {
            let mut pace = Pace::new(50.0);
            assert_eq!(
                (0..pictures)
                    .map(|_| pace.frames_due(Duration::from_secs(1) / pictures, &mut Pacing::default()))
                    .sum::<u32>(),
                50
            );
        }
    }

    #[test]
    fn after_a_stall_the_game_does_not_race_to_catch_up() {
        let mut pace = Pace::new(50.0);
        assert_eq!(pace.frames_due(Duration::from_secs(30), &mut Pacing::default()), 1);
        assert_eq!(pace.frames_due(Duration::from_millis(5), &mut Pacing::default()), 0);
        assert_eq!(pace.amount(), 0.25);
    }

    #[test]
    fn pictures_that_are_all_slow_are_no_stall() {
        let mut pace = Pace::new(40.0);
        let frames = [10, 400, 400, 400, 10, 400].map(Duration::from_millis).map(|taken| {
            pace.note_drawing(taken);
            pace.frames_due(taken, &mut Pacing::default())
        });
        assert_eq!(frames, [0, 1, 10, 10, 0, 1]);
    }

    #[test]
    fn pause_single_steps_and_the_time_scale_decide_how_many_frames_run() {
        let (mut pace, mut pacing) = (Pace::new(50.0), Pacing::default());
        let tenth = Duration::from_millis(100);
        pacing.set_time_scale(2.0);
        assert_eq!(pace.frames_due(tenth, &mut pacing), 10);
        pacing.step_once();
        assert_eq!([(); 2].map(|()| pace.frames_due(tenth, &mut pacing)), [1, 0]);
        assert_eq!(pace.amount(), 1.0);
    }
}
