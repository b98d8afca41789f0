//! The plugin capability for querying model files and playing their animations.

use std::sync::Arc;

use kumiki::abi::models::{Models, Play};
use kumiki::abi::{Pointer, RawContext, Sink, Status, Text};
use kumiki::value::to_bytes;
use kumiki::{Asset, Object, Transform};
use kumiki_importers::model::ModelFile;
use kumiki_sim::attempt;

use super::requests;

pub static TABLE: Models = Models { animate, progress, node_transform, clips, version, triangles };

extern "C" fn animate(cx: &RawContext, object: Object, play: Pointer<&Play<'_>>) -> Status {
    attempt(cx, |sim| requests::animate(sim, object, &play))
}

extern "C" fn progress(cx: &RawContext, object: Object, clip: Option<&Text<'_>>, mut out: Pointer<&mut u32>) -> Status {
    attempt(cx, |sim| requests::animation_progress(sim, object, clip.map(Text::get)).map(|progress| *out = progress))
}

extern "C" fn node_transform(
    cx: &RawContext,
    object: Object,
    node: Text<'_>,
    mut out: Pointer<&mut Transform>,
) -> Status {
    attempt(cx, |sim| requests::node_transform(sim, object, node.get()).map(|transform| *out = transform))
}

extern "C" fn clips(cx: &RawContext, model: Asset, mut out: Sink<'_>) -> Status {
    with_file(cx, model, |file| {
        out.append(&to_bytes(&file.clips.iter().map(|clip| (clip.name.clone(), clip.seconds)).collect::<Vec<_>>()));
    })
}

extern "C" fn version(cx: &RawContext, model: Asset, mut out: Pointer<&mut u64>) -> Status {
    with_file(cx, model, |file| *out = file.version())
}

extern "C" fn triangles(cx: &RawContext, model: Asset, mut positions: Sink<'_>, mut indices: Sink<'_>) -> Status {
    with_file(cx, model, |file| {
        let triangles = file.triangles();
        positions.append(bytemuck::cast_slice(&triangles.0));
        indices.append(bytemuck::cast_slice(&triangles.1));
    })
}

fn with_file(cx: &RawContext, model: Asset, answer: impl FnOnce(Arc<ModelFile>)) -> Status {
    attempt(cx, |sim| requests::model_file(sim, model.checked()).map(answer))
}
