//! Chooses the quality at which a software renderer keeps a game fluid.

use std::time::Duration;

use kumiki::Quality;

const LEVELS: [Quality; 4] = [Quality::High, Quality::Medium, Quality::Low, Quality::Lowest];
/// A picture is slow if it takes longer than this.
const SLOW: Duration = Duration::from_millis(40);
/// One level costs less than three times the next, so after pictures as fast as this a higher one is not slow.
const FAST: Duration = Duration::from_millis(12);
/// So many pictures in a row change the level. Fewer slow ones may be shaders being compiled.
const SLOW_RUN: u32 = 4;
const FAST_RUN: u32 = 180;

#[derive(Default)]
pub struct AutoQuality {
    level: usize,
    /// The lowest level so far, which has been announced.
    lowest: usize,
    slow: u32,
    fast: u32,
}

impl AutoQuality {
    pub fn quality(&self) -> Quality {
        LEVELS[self.level]
    }

    pub fn record(&mut self, picture: Duration) {
        self.slow = if picture > SLOW { self.slow + 1 } else { 0 };
        self.fast = if picture < FAST { self.fast + 1 } else { 0 };
        if self.slow == SLOW_RUN {
            (self.level, self.slow) = ((self.level + 1).min(LEVELS.len() - 1), 0);
        } else if self.fast == FAST_RUN {
            (self.level, self.fast) = (self.level.saturating_sub(1), 0);
        }
        if self.level > self.lowest {
            self.lowest = self.level;
            let name = format!("{:?}", self.quality()).to_lowercase();
            tracing::info!(
                "the software renderer is too slow, so the window's quality is now {name}; `graphics.quality` in kumiki.toml fixes a level"
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_settles_on_the_best_fluid_level_and_recovers_but_ignores_hitches() {
        let mut auto = AutoQuality::default();
        let mut play = |pictures: u32, milliseconds: [u64; 4]| {
            (0..pictures).for_each(|_| auto.record(Duration::from_millis(milliseconds[auto.level])));
            auto.quality()
        };
        assert_eq!(play(3, [900; 4]), Quality::High);
        assert_eq!(play(1, [20; 4]), Quality::High);
        assert_eq!(play(3, [900; 4]), Quality::High);
        assert_eq!(play(1000, [200, 90, 30, 15]), Quality::Low);
        assert_eq!(play(1000, [900; 4]), Quality::Lowest);
        assert_eq!(play(1000, [45, 20, 8, 8]), Quality::Medium);
    }
}
