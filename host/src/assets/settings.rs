//! `kumiki.toml`.

use std::ops::RangeInclusive;
use std::path::Path;

use kumiki::Field;

use super::source::{Checker, Source, offset_of};

pub const SETTINGS_FILE: &str = "kumiki.toml";

const FRAME_RATES: RangeInclusive<f64> = 1.0..=1000.0;
const WINDOW_SIDES: RangeInclusive<u32> = 1..=8192;

#[derive(Clone, Debug, Field)]
pub struct Settings {
    pub name: String,
    /// The first scene.
    pub scene: String,
    /// Simulation steps per second.
    pub frame_rate: f64,
    pub window: WindowSettings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: "Kumiki".to_owned(),
            scene: "main".to_owned(),
            frame_rate: 60.0,
            window: WindowSettings::default(),
        }
    }
}

/// In pixels. Screenshots without a window have this size too.
#[derive(Clone, Copy, Debug, Field)]
pub struct WindowSettings {
    pub width: u32,
    pub height: u32,
}

impl Default for WindowSettings {
    fn default() -> Self {
        Self { width: 1280, height: 720 }
    }
}

impl Settings {
    /// Reads the settings of a game folder. An error has one line for each mistake.
    pub fn read(game: &Path) -> Result<Self, String> {
        let path = game.join(SETTINGS_FILE);
        if !path.exists() {
            let game = game.display();
            return Err(format!(
                "{game} is not a game folder: it has no {SETTINGS_FILE}; make a game with `kumiki new DIR`"
            ));
        }
        let source = Source::read(&path)?;
        let mut checker = Checker::new(&source);
        let settings: Self = checker.fields(source.root(), &["format"]);
        if !FRAME_RATES.contains(&settings.frame_rate) {
            let (least, most) = FRAME_RATES.into_inner();
            checker.error(
                offset_of(source.root(), "frame_rate"),
                format_args!("`frame_rate` must be from {least} to {most}"),
            );
        }
        if ![settings.window.width, settings.window.height].iter().all(|side| WINDOW_SIDES.contains(side)) {
            let (least, most) = WINDOW_SIDES.into_inner();
            let message = format_args!("the window's `width` and `height` must be from {least} to {most}");
            checker.error(offset_of(source.root(), "window"), message);
        }
        checker.finish(settings).map_err(|errors| errors.join("\n"))
    }
}
