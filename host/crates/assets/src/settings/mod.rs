//! Reads and validates the game's settings in `kumiki.toml`.

mod bindings;
mod buttons;
mod sound;

use std::ops::RangeInclusive;
use std::path::Path;

pub use bindings::{AXIS_LIMIT, Action, Analog, Axis, Bindings, DEAD_ZONE, DIRECTIONS, Stick};
pub use buttons::{button_named, button_names, button_with_code, pad_button};
use glam::UVec2;
use kumiki::Field;
use kumiki_base::{Diagnostic, Result, diagnostic};
use sound::SoundSettings;

use crate::source::{Checker, Source, offset_of};

pub const SETTINGS_FILE: &str = "kumiki.toml";

const FRAME_RATES: RangeInclusive<f64> = 1.0..=1000.0;
const HANG_SECONDS: RangeInclusive<f64> = 0.1..=86_400.0;
const VOICES: RangeInclusive<f64> = 1.0..=256.0;
const VOLUMES: RangeInclusive<f64> = 0.0..=16.0;
pub const WINDOW_SIDES: RangeInclusive<f64> = 1.0..=8192.0;

#[derive(Clone, Debug, Field)]
pub struct Settings {
    pub name: String,
    /// Keeps the game's profile and saves apart from those of other games. If it is empty, `name` is used.
    pub id: String,
    /// The first scene.
    pub scene: String,
    /// Simulation steps per second.
    pub frame_rate: f64,
    /// How long one call into a plugin may take before it counts as an endless loop.
    pub hang_seconds: Option<f64>,
    pub window: WindowSettings,
    pub graphics: GraphicsSettings,
    pub sound: SoundSettings,
    #[field(skip)]
    pub bindings: Bindings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: "Kumiki".to_owned(),
            id: String::new(),
            scene: "main".to_owned(),
            frame_rate: 60.0,
            hang_seconds: None,
            window: WindowSettings::default(),
            graphics: GraphicsSettings::default(),
            sound: SoundSettings::default(),
            bindings: Bindings::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Field)]
pub struct GraphicsSettings {
    /// The most samples of anisotropic filtering. By default it suits the device.
    pub anisotropy: Option<u16>,
    pub quality: kumiki::Quality,
}

/// In logical pixels. Screenshots without a window have this size too.
#[derive(Clone, Copy, Debug, Field)]
pub struct WindowSettings {
    pub width: u32,
    pub height: u32,
    pub fullscreen: bool,
    /// The virtual resolution.
    pub resolution: Option<UVec2>,
    /// Whether the virtual resolution is enlarged only by whole numbers. Without one, the window's size stands for it.
    pub integer_scale: bool,
}

impl WindowSettings {
    pub fn virtual_resolution(&self) -> Option<kumiki_world::Resolution> {
        let size = self.resolution.or(self.integer_scale.then_some(UVec2::new(self.width, self.height)));
        size.map(|size| kumiki_world::Resolution { size, integer_scale: self.integer_scale })
    }
}

impl Default for WindowSettings {
    fn default() -> Self {
        Self { width: 1280, height: 720, fullscreen: false, resolution: None, integer_scale: false }
    }
}

impl Settings {
    /// Validates settings that did not come through [`Self::read`].
    pub fn is_within_limits(&self) -> bool {
        let WindowSettings { width, height, resolution, .. } = self.window;
        let mut sides = [width, height].into_iter().chain(resolution.iter().flat_map(UVec2::to_array));
        FRAME_RATES.contains(&self.frame_rate)
            && sides.all(|side| WINDOW_SIDES.contains(&side.into()))
            && VOICES.contains(&self.sound.voices.into())
    }

    /// Reads the settings of a game folder.
    pub fn read(game: &Path) -> Result<Self, Vec<Diagnostic>> {
        let path = game.join(SETTINGS_FILE);
        if !kumiki_base::files::fs::exists(&path) {
            let game = game.display();
            let error = diagnostic!("{game} is not a game folder: it has no {SETTINGS_FILE}");
            return Err(vec![error.help("make a game with `kumiki new DIR`")]);
        }
        let source = Source::read(&path).map_err(|error| vec![error])?;
        let mut checker = Checker::new(&source);
        let mut settings: Self = checker.fields(source.root(), &["format", "actions", "axes"]);
        settings.bindings = Bindings::read(&mut checker);
        let mut limit = |key: &str, name: &str, value: Option<f64>, range: RangeInclusive<f64>| {
            if value.is_some_and(|value| !range.contains(&value)) {
                let message = diagnostic!("`{name}` must be from {} to {}", range.start(), range.end());
                let table = source.root().get(key).and_then(toml_edit::Item::as_table_like);
                let inner = table.zip(name.split_once('.')).map(|(table, (_, key))| offset_of(table, key));
                checker.error(inner.unwrap_or_else(|| offset_of(source.root(), key)), message);
            }
        };
        limit("frame_rate", "frame_rate", Some(settings.frame_rate), FRAME_RATES);
        limit("hang_seconds", "hang_seconds", settings.hang_seconds, HANG_SECONDS);
        limit("window", "window.width", Some(settings.window.width.into()), WINDOW_SIDES);
        limit("window", "window.height", Some(settings.window.height.into()), WINDOW_SIDES);
        for side in settings.window.resolution.iter().flat_map(UVec2::to_array) {
            limit("window", "window.resolution", Some(side.into()), WINDOW_SIDES);
        }
        limit("graphics", "graphics.anisotropy", settings.graphics.anisotropy.map(f64::from), 1.0..=16.0);
        limit("sound", "sound.voices", Some(settings.sound.voices.into()), VOICES);
        for (key, volume) in SoundSettings::VOLUME_KEYS.into_iter().zip(settings.sound.volumes()) {
            limit("sound", &format!("sound.{key}"), Some(volume.into()), VOLUMES);
        }
        checker.finish(settings)
    }
}
