//! Tile maps from Tiled and LDtk.
//!
//! An importer turns a map into a prefab with an object for each layer. The cells stay in the imported `data`, so the
//! world, and a save, hold only those that the game has changed.

mod data;
mod drawing;
mod grid;
mod json;
mod ldtk;
mod objects;
mod tiled;
mod tiles;
mod walls;

kumiki::plugin!(runs_in_editor = true);
