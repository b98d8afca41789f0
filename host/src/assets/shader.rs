//! Materials written in WGSL.

use kumiki::Asset;

use super::{Content, Reading};

pub struct Shader {}

impl Content for Shader {
    fn load(_asset: Asset, _files: &mut Reading<'_>) -> Result<Self, String> {
        Ok(Self {})
    }
}
