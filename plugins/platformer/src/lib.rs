//! Lantern, a platformer. Its maps, sprites, widgets and particles come from the bundled plugins.

mod hero;
mod level;
mod menus;

kumiki::plugin!();
kumiki::bindings!(aseprite, particles, physics, tilemap, ui);
