//! Widgets, laid out by taffy.
//!
//! A widget is an object with one of the components in `widgets`, and its children are its content. One that takes
//! input also gets the engine's `Button`, so the engine moves the focus and finds the clicks.

mod controls;
mod drawing;
mod layout;
mod refresh;
mod screens;
mod text_field;
mod theme;
mod widgets;

kumiki::plugin!(
    assets = [
        "prefabs/ui/dialogue.toml",
        "prefabs/ui/load.toml",
        "prefabs/ui/options.toml",
        "prefabs/ui/save.toml",
        "ui/theme.toml",
    ],
    runs_in_editor = true,
);
