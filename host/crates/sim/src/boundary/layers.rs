//! The capability for layers and scenes.

use kumiki::Layer;
use kumiki::abi::layers::Layers;
use kumiki::abi::{RawContext, Sink, Slice, Status, Text};
use kumiki::value::{Reader, to_bytes};
use kumiki_world::LayerState;

use super::{command, enter};
use crate::boundary::access_error::AccessError;
use crate::commands::command::Command;

pub static TABLE: Layers = Layers { at, find, name, settings, add, edit, remove, reorder, scene, change_scene };

extern "C" fn at(cx: &RawContext, place: u32) -> Layer {
    enter(cx, |sim| sim.world.layers.order().get(place as usize).copied().unwrap_or_default())
}

extern "C" fn find(cx: &RawContext, name: Text<'_>) -> Layer {
    enter(cx, |sim| sim.world.layers.find(name.get()).unwrap_or_default())
}

extern "C" fn name(cx: &RawContext, layer: Layer, mut out: Sink<'_>) -> Status {
    read(cx, layer, |layer| out.append(layer.name.as_bytes()))
}

extern "C" fn settings(cx: &RawContext, layer: Layer, mut out: Sink<'_>) -> Status {
    read(cx, layer, |layer| out.append(&to_bytes(&layer.settings)))
}

extern "C" fn add(cx: &RawContext, name: Text<'_>, settings: Slice<'_, u8>) -> Layer {
    enter(cx, |sim| {
        let layer = sim.world.layers.create(name.get(), Reader::new(settings.get()).read_new());
        sim.enqueue(sim.caller(), Command::AddLayer(layer));
        layer
    })
}

extern "C" fn edit(cx: &RawContext, layer: Layer, settings: Slice<'_, u8>) {
    command(cx, |_| Command::EditLayer(layer, settings.get().into()));
}

extern "C" fn remove(cx: &RawContext, layer: Layer) {
    command(cx, |_| Command::RemoveLayer(layer));
}

extern "C" fn reorder(cx: &RawContext, layer: Layer, place: u32) {
    command(cx, |_| Command::MoveLayer(layer, place as usize));
}

extern "C" fn scene(cx: &RawContext, mut out: Sink<'_>) {
    enter(cx, |sim| out.append(sim.scene.name.as_bytes()));
}

extern "C" fn change_scene(cx: &RawContext, name: Text<'_>) {
    command(cx, |_| Command::ChangeScene(name.get().into()));
}

fn read(cx: &RawContext, layer: Layer, body: impl FnOnce(&LayerState)) -> Status {
    enter(cx, |sim| {
        let outcome = sim.world.layers.get(layer).map(body).ok_or(AccessError::DeadLayer);
        sim.status_of(outcome)
    })
}
