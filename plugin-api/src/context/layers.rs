//! Layers and scenes.

use super::{Context, ReadContext, text};
use crate::abi::{Sink, Slice, Text};
use crate::glue::engine;
use crate::value::{Reader, Writer, to_bytes};
use crate::{Color, Field, Layer, LayerSettings, Result};

impl ReadContext {
    /// Returns the *running layer*: that of the callback's object or query. Returns `None` if the callback has neither.
    pub fn layer(&self) -> Option<Layer> {
        present(self.raw().layer.get())
    }

    /// Returns the scene's layers, in the order they are updated and drawn.
    pub fn layers(&self) -> impl Iterator<Item = Layer> {
        (0..).map_while(|place| present((engine().layers.at)(self.raw(), place)))
    }

    /// Returns the first layer with this name.
    pub fn find_layer(&self, name: &str) -> Option<Layer> {
        present((engine().layers.find)(self.raw(), Text::new(name)))
    }

    /// Returns the layer's name. Fails if the layer has been removed.
    #[track_caller]
    pub fn layer_name(&self, layer: Layer) -> Result<String> {
        self.read_bytes(|out| (engine().layers.name)(self.raw(), layer, out)).map(text)
    }

    /// Returns the layer's current settings. Fails if the layer has been removed.
    #[track_caller]
    pub fn layer_settings(&self, layer: Layer) -> Result<LayerSettings> {
        Ok(Reader::new(&self.read_bytes(|out| (engine().layers.settings)(self.raw(), layer, out))?).read_new())
    }

    /// Returns the name of the current scene.
    pub fn scene(&self) -> String {
        let mut name = Vec::new();
        (engine().layers.scene)(self.raw(), Sink::new(&mut name));
        text(name)
    }
}

impl Context {
    /// Adds a layer after the others. The handle is usable immediately, including for spawning, and the layer starts
    /// running after the commit.
    pub fn add_layer(&self, name: &str, settings: LayerSettings) -> Layer {
        (engine().layers.add)(self.raw(), Text::new(name), Slice::new(&to_bytes(&settings)))
    }

    /// Removes the layer and destroys its objects, at the commit.
    pub fn remove_layer(&self, layer: Layer) {
        (engine().layers.remove)(self.raw(), layer);
    }

    /// Moves the layer to index `place` in the layer order, at the commit. An index past the end makes it the last.
    pub fn move_layer(&self, layer: Layer, place: usize) {
        (engine().layers.reorder)(self.raw(), layer, place.try_into().unwrap_or(u32::MAX));
    }

    /// Pauses or unpauses the layer at the commit. A paused layer still receives commands and messages.
    pub fn set_paused(&self, layer: Layer, paused: bool) {
        self.edit_layer(layer, "update", !paused);
    }

    /// Shows or hides the layer at the commit.
    pub fn set_visible(&self, layer: Layer, visible: bool) {
        self.edit_layer(layer, "draw", visible);
    }

    /// Sets the layer's time scale at the commit. A negative or infinite scale is refused.
    pub fn set_time_scale(&self, layer: Layer, scale: f32) {
        self.edit_layer(layer, "time_scale", scale);
    }

    /// Sets whether the layer survives scene changes. Takes effect at the commit.
    pub fn set_persistent(&self, layer: Layer, persistent: bool) {
        self.edit_layer(layer, "persistent", persistent);
    }

    /// Sets the color behind the layer's objects at the commit.
    pub fn set_background(&self, layer: Layer, background: Color) {
        self.edit_layer(layer, "background", background);
    }

    /// Replaces the current scene with `assets/scenes/NAME.toml` after this frame. The last request wins.
    ///
    /// Resources and persistent layers are kept. If the new scene fails to load, the error is reported and the old
    /// scene keeps running.
    pub fn change_scene(&self, name: &str) {
        (engine().layers.change_scene)(self.raw(), Text::new(name));
    }

    fn edit_layer(&self, layer: Layer, setting: &str, value: impl Field) {
        let mut out = Writer::default();
        out.record(1);
        out.field(setting, &value);
        (engine().layers.edit)(self.raw(), layer, Slice::new(&out.into_bytes()));
    }
}

fn present(layer: Layer) -> Option<Layer> {
    (layer != Layer::NONE).then_some(layer)
}
