//! Sprites and animations from Aseprite: its own files, and the JSON sheets that it exports.

mod animation;
mod exported;
mod native;
mod sheet;

kumiki::plugin!(runs_in_editor = true);
