//! Implements the model and animation calls that plugins make from their callbacks.

use std::sync::Arc;

use kumiki::abi::access::{BY_GUARD, READ, WRITE};
use kumiki::abi::models::{ABSENT, ENDED, PLAYING, Play};
use kumiki::{Animation, Asset, Object, Transform};
use kumiki_base::{diagnostic, did_you_mean};
use kumiki_importers::model::{ModelFile, decompose, wait_for_model};
use kumiki_sim::{AccessError, Command, Simulation};
use kumiki_world::{Builtins, TypeKey};

use super::{Animations, model_of, playback};

pub(super) fn animate(sim: &mut Simulation, object: Object, play: &Play<'_>) -> Result<(), AccessError> {
    let Play { speed, fade_seconds, .. } = *play;
    if !speed.is_finite() || !(0.0..f32::INFINITY).contains(&fade_seconds) {
        return Err(sim.fail_with_message(format!(
            "clip `{}` cannot play at speed {speed} with a fade of {fade_seconds} seconds; both must be finite, and \
                 the fade 0 or more",
            play.clip.get()
        )));
    }
    let ty = sim.world().types.key_of::<Animation>();
    check_access(sim, object, ty, WRITE)?;
    if let Some(animation) = sim.world_mut().builtin_mut::<Animation>(object, ty) {
        playback::play(animation, play);
    } else {
        let mut animation = Animation::default();
        playback::play(&mut animation, play);
        let staged = sim.world_mut().stage_builtin(ty, animation);
        sim.enqueue(sim.caller(), Command::Add(object, staged));
    }
    Ok(())
}

pub(super) fn animation_progress(sim: &Simulation, object: Object, clip: Option<&str>) -> Result<u32, AccessError> {
    let ty = sim.world().types.key_of::<Animation>();
    check_access(sim, object, ty, READ)?;
    let animation = sim.world().builtin_ref::<Animation>(object, ty);
    let asked = animation.filter(|animation| clip.is_none_or(|clip| clip == animation.clip));
    Ok(asked.map_or(ABSENT, |animation| if animation.ended { ENDED } else { PLAYING }))
}

pub(super) fn node_transform(sim: &mut Simulation, object: Object, name: &str) -> Result<Transform, AccessError> {
    let ty = sim.world().types.key_of::<Animation>();
    check_access(sim, object, Builtins::MODEL, READ)?;
    check_access(sim, object, ty, READ)?;
    check_access(sim, object, Builtins::MODEL_ROOT, READ)?;
    let path = model_of(sim.world(), object).ok_or(AccessError::Missing(object, Builtins::MODEL))?;
    let file = model_file(sim, path)?;
    let Some(node) = file.node(name) else {
        let hint = did_you_mean(name, file.nodes.iter().map(|node| node.name.as_str()).filter(|it| !it.is_empty()));
        return Err(sim.fail_with_message(diagnostic!("{path} has no node `{name}`").help(hint)));
    };
    let (animations, core) = sim.split::<Animations>();
    let animation = core.world.builtin_ref::<Animation>(object, ty);
    let file = wait_for_model(core.assets, path, animation).unwrap_or(file);
    let pose = match animation.filter(|_| core.world.enabled(object, ty) != Some(false)) {
        Some(animation) => animations.pose_evaluator.pose(&file, animation, 0.0),
        None => &file.rest,
    };
    Ok(decompose(&pose.nodes[node]))
}

pub(super) fn model_file(sim: &mut Simulation, model: Asset) -> Result<Arc<ModelFile>, AccessError> {
    if model == Asset::NONE {
        return Err(sim.fail_with_message("the model's path is empty; name a .glb or .gltf file".to_owned()));
    }
    sim.assets().wait(model).map_err(|error| sim.fail_with_message(error))
}

fn check_access(sim: &Simulation, object: Object, ty: TypeKey, mode: u8) -> Result<(), AccessError> {
    match sim.world().objects.is_alive(object) {
        true => sim.check_borrow(ty, object, (mode, BY_GUARD)),
        false => Err(AccessError::Dead),
    }
}
