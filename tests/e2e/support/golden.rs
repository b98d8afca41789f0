//! Comparing screenshots with golden images.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Image, Session, workspace};

/// Drivers round colors and place edges a little differently.
const COLOR_TOLERANCE: u8 = 40;
/// A full stop at 16 pixels has more pixels than this.
const STRAY_PIXELS: usize = 2;

impl Session {
    #[track_caller]
    pub fn screenshot(&mut self) -> Image {
        let folder = tempfile::tempdir().unwrap();
        Image::from_png(&self.screenshot_in(folder.path(), "my picture"))
    }

    /// Compares a screenshot with `tests/golden/NAME.png`. With `KUMIKI_BLESS=1` it replaces that file first.
    #[track_caller]
    pub fn assert_golden(&mut self, name: &str) {
        let shot = self.screenshot_in(Path::new(env!("CARGO_TARGET_TMPDIR")), name);
        if std::env::var_os("KUMIKI_BLESS").is_some() {
            fs::copy(&shot, golden_file(name)).unwrap();
        }
        let difference = Image::from_png(&shot).difference_from_golden(name);
        assert!(difference.is_none(), "{} is not like the golden picture: {}", shot.display(), difference.unwrap());
    }

    #[track_caller]
    fn screenshot_in(&mut self, folder: &Path, name: &str) -> PathBuf {
        let file = folder.join(name).with_extension("png");
        self.ok(&format!("screenshot {}", file.display()));
        file
    }
}

impl Image {
    /// No average is taken, so a small fault fails as surely as a large one.
    #[track_caller]
    pub fn difference_from_golden(&self, name: &str) -> Option<String> {
        let golden = Image::from_png(&golden_file(name));
        if (self.width, self.height) != (golden.width, golden.height) {
            return Some(format!("it is not {} × {}", golden.width, golden.height));
        }
        let all = (0..self.height).flat_map(|y| (0..self.width).map(move |x| (x, y)));
        let wrong: Vec<_> =
            all.filter(|&(x, y)| !self.explains(&golden, x, y) || !golden.explains(self, x, y)).collect();
        (wrong.len() > STRAY_PIXELS).then(|| format!("{} pixels differ, the first at {:?}", wrong.len(), wrong[0]))
    }

    /// Whether the pixel of `other` lies within the range of this image's colors around that position.
    fn explains(&self, other: &Self, x: usize, y: usize) -> bool {
        let around = |at: usize, limit: usize| at.saturating_sub(1)..(at + 2).min(limit);
        let is_among = |part: usize| {
            let near = || around(y, self.height).flat_map(|y| around(x, self.width).map(move |x| self.at(x, y)[part]));
            let (least, most) = (near().min().unwrap(), near().max().unwrap());
            let tolerance = (most - least).clamp(4, COLOR_TOLERANCE);
            (least.saturating_sub(tolerance)..=most.saturating_add(tolerance)).contains(&other.at(x, y)[part])
        };
        self.at(x, y) == other.at(x, y) || (0..3).all(is_among)
    }
}

fn golden_file(name: &str) -> PathBuf {
    workspace().join("tests/golden").join(name).with_extension("png")
}
