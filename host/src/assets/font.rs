//! Font files.

use kumiki::Asset;

use super::{Content, Reading};

pub struct FontFile {}

impl Content for FontFile {
    fn load(_asset: Asset, _files: &mut Reading<'_>) -> Result<Self, String> {
        Ok(Self {})
    }
}
