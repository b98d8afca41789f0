//! Layers and scenes.

use super::{Context, ReadContext, text};
use crate::abi::{Sink, Slice, Text};
use crate::glue::engine;
use crate::value::{Reader, Writer, to_bytes};
use crate::{Color, Field, Layer, LayerSettings, Result};

impl ReadContext {
    /// The running layer: that of the callback's object or query. A callback with neither has none.
    pub fn layer(&self) -> Option<Layer> {
        present(self.raw().layer.get())
    }

    /// The scene's layers, from the first updated and drawn to the last.
    pub fn layers(&self) -> impl Iterator<Item = Layer> {
        (0..).map_while(|place| present((engine().layers.at)(self.raw(), place)))
    }

    /// The first layer with this name.
    pub fn find_layer(&self, name: &str) -> Option<Layer> {
        present((engine().layers.find)(self.raw(), Text::new(name)))
    }

    /// The layer's name.
    #[track_caller]
    pub fn layer_name(&self, layer: Layer) -> Result<String> {
        self.read_bytes(|out| (engine().layers.name)(self.raw(), layer, out)).map(text)
    }

    /// The layer's switches as they are now.
    #[track_caller]
    pub fn layer_settings(&self, layer: Layer) -> Result<LayerSettings> {
        Ok(Reader::new(&self.read_bytes(|out| (engine().layers.settings)(self.raw(), layer, out))?).read_new())
    }

    /// The name of the running scene.
    pub fn scene(&self) -> String {
        let mut name = Vec::new();
        (engine().layers.scene)(self.raw(), Sink::new(&mut name));
        text(name)
    }
}

impl Context {
    /// Adds a layer after the others. The handle can be used at once, also to spawn; it runs after the commit.
    pub fn add_layer(&self, name: &str, settings: LayerSettings) -> Layer {
        (engine().layers.add)(self.raw(), Text::new(name), Slice::new(&to_bytes(&settings)))
    }

    /// Asks for the layer to go, with its objects.
    pub fn remove_layer(&self, layer: Layer) {
        (engine().layers.remove)(self.raw(), layer);
    }

    /// Asks for the layer to move to `place` in the order. 0 is the first; a place past the end is the last.
    pub fn move_layer(&self, layer: Layer, place: usize) {
        (engine().layers.reorder)(self.raw(), layer, place.try_into().unwrap_or(u32::MAX));
    }

    /// Asks for the layer to be paused or to go on. A paused layer still takes commands and messages.
    pub fn set_paused(&self, layer: Layer, paused: bool) {
        self.edit_layer(layer, "update", !paused);
    }

    /// Asks for the layer to be shown or hidden.
    pub fn set_visible(&self, layer: Layer, visible: bool) {
        self.edit_layer(layer, "draw", visible);
    }

    /// Asks for the layer's seconds to pass at `scale` times the rate. A negative or infinite one is refused.
    pub fn set_time_scale(&self, layer: Layer, scale: f32) {
        self.edit_layer(layer, "time_scale", scale);
    }

    /// Asks for the layer to outlive scene changes, or to go with its scene.
    pub fn set_persistent(&self, layer: Layer, persistent: bool) {
        self.edit_layer(layer, "persistent", persistent);
    }

    /// Asks for another color behind the layer's objects.
    pub fn set_background(&self, layer: Layer, background: Color) {
        self.edit_layer(layer, "background", background);
    }

    /// Asks for `assets/scenes/NAME.toml` to replace the running scene after this frame. The last request wins.
    ///
    /// Resources and persistent layers stay. If the scene cannot be loaded, that is reported and the old one goes on.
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
