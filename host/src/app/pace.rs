//! Fits fixed simulation steps to the wall clock.

use std::time::Duration;

/// A longer gap between two pictures is a stall, and the time is let go instead of being caught up.
const STALL: Duration = Duration::from_millis(250);

pub struct Pace {
    step: Duration,
    /// Time that has passed but is not simulated yet. It is less than a step.
    behind: Duration,
}

impl Pace {
    pub fn new(frame_rate: f64) -> Self {
        Self { step: Duration::from_secs_f64(frame_rate.recip()), behind: Duration::ZERO }
    }

    /// How many frames to run, now that `elapsed` more has passed.
    pub fn frames_due(&mut self, elapsed: Duration) -> u32 {
        self.behind += if elapsed > STALL { elapsed.min(self.step) } else { elapsed };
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
            assert_eq!((0..pictures).map(|_| pace.frames_due(Duration::from_secs(1) / pictures)).sum::<u32>(), 50);
        }
    }

    #[test]
    fn after_a_stall_the_game_does_not_race_to_catch_up() {
        let mut pace = Pace::new(50.0);
        assert_eq!(pace.frames_due(Duration::from_secs(30)), 1);
        assert_eq!(pace.frames_due(Duration::from_millis(5)), 0);
        assert_eq!(pace.amount(), 0.25);
    }
}
