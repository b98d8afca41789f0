//! WAV and OGG sounds.

use kumiki::Asset;

use super::{Content, Reading};

pub struct SoundFile {}

impl Content for SoundFile {
    fn load(_asset: Asset, _files: &mut Reading<'_>) -> Result<Self, String> {
        Ok(Self {})
    }
}
