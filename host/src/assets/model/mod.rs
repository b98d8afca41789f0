//! glTF models.

use kumiki::Asset;

use super::{Content, Reading};

pub struct ModelFile {}

impl Content for ModelFile {
    fn load(_asset: Asset, _files: &mut Reading<'_>) -> Result<Self, String> {
        Ok(Self {})
    }
}
