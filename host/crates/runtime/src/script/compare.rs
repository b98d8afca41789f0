//! The script command `compare FILE`, which checks the last frame against a stored screenshot.

use std::path::Path;

use kumiki_base::files::{read_bytes, write_atomically};
use kumiki_base::{Context, Diagnostic, Result, diagnostic};
use kumiki_importers::{ColorSpace, Image};
use kumiki_render::RenderedFrame;
use serde_json::{Value as Json, json};

/// Drivers round colors a little differently.
const COLOR_TOLERANCE: u8 = 16;
const FILE_LIMIT: u64 = 256 << 20;

/// If it fails, it writes the frame beside `file`, to be looked at and perhaps kept.
pub fn compare(frame: &RenderedFrame, file: &Path, allowed: usize) -> Result<Json> {
    let new = file.with_extension("new.png");
    let error = match count_differences(frame, file) {
        Ok(count) if count <= allowed => return Ok(json!({ "different": count })),
        Ok(count) => diagnostic!("{count} pixels differ, and {allowed} may"),
        Err(error) => error,
    };
    let folder = new.parent().map_or(Ok(()), std::fs::create_dir_all);
    folder
        .and_then(|()| write_atomically(&new, &frame.to_png()))
        .context(format_args!("cannot write {}", new.display()))?;
    Err(error.in_file(file).help(format!("the frame is in {}; if it is right, rename it", new.display())))
}

fn count_differences(frame: &RenderedFrame, file: &Path) -> Result<usize> {
    let stored = Image::decode(&read_bytes(file, FILE_LIMIT).map_err(Diagnostic::from)?, ColorSpace::OpaqueSrgb)?;
    let (width, height) = frame.size();
    if (width, height) != stored.size.into() {
        return Err(diagnostic!("it is {} × {}, and the frame {width} × {height}", stored.size.x, stored.size.y));
    }
    let drawn = (0..height).flat_map(|y| (0..width).map(move |x| frame.pixel(x, y)));
    let differs = |(a, b): &([u8; 4], &[u8; 4])| (0..3).any(|part| a[part].abs_diff(b[part]) > COLOR_TOLERANCE);
    Ok(drawn.zip(stored.levels.as_chunks().0).filter(differs).count())
}
