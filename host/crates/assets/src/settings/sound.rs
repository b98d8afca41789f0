//! The `[sound]` settings.

use kumiki::Field;

#[derive(Clone, Copy, Debug, Field)]
pub struct SoundSettings {
    /// How many sounds can play at once.
    pub voices: u32,
    master: f32,
    effects: f32,
    music: f32,
    ambience: f32,
    speech: f32,
    interface: f32,
}

impl Default for SoundSettings {
    fn default() -> Self {
        Self { voices: 64, master: 1.0, effects: 1.0, music: 1.0, ambience: 1.0, speech: 1.0, interface: 1.0 }
    }
}

impl SoundSettings {
    /// The keys of [`Self::volumes`].
    pub(super) const VOLUME_KEYS: [&str; 6] = ["effects", "music", "ambience", "speech", "interface", "master"];

    /// The volume of each group in order, and then the master volume.
    pub fn volumes(&self) -> [f32; 6] {
        [self.effects, self.music, self.ambience, self.speech, self.interface, self.master]
    }
}
