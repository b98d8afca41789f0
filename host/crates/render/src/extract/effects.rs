//! Extracts a layer's post effects.

use kumiki::{Asset, PostEffect, ShaderParams};
use kumiki_assets::LoadState;
use kumiki_builtins::drawables::{EFFECT_LIMIT, check_effect};
use kumiki_importers::shader::{Shader, ShaderKind};

use super::scope::Scope;
use crate::ExtractedEffect;

pub fn set(out: &mut Vec<ExtractedEffect>, scope: Scope<'_>) {
    let world = scope.world();
    let own = world.running::<PostEffect>(world.types.key_of::<PostEffect>()).filter(|&(object, _)| scope.sees(object));
    let own = own.map(|(object, effect)| (object, effect, scope.params_of(object)));
    let drawn = scope.drawings().flat_map(|(owner, it)| it.effects.iter().map(move |it| (owner, &it.0, Some(&it.1))));
    let mut all: Vec<_> =
        own.chain(drawn).filter(|(_, it, _)| it.shader != Asset::NONE && check_effect(it).is_ok()).collect();
    all.sort_by_key(|&(object, ..)| world.update_rank(object));
    out.clear();
    // One object's effects are a chain, which would look wrong without one of its steps.
    for chain in all.chunk_by(|left, right| left.0 == right.0) {
        let extracted: Vec<_> = chain.iter().map(|&(_, effect, params)| extract(scope, effect, params)).collect();
        out.extend(extracted.into_iter().collect::<Option<Vec<_>>>().into_iter().flatten());
    }
    out.truncate(EFFECT_LIMIT);
}

fn extract(scope: Scope<'_>, effect: &PostEffect, params: Option<&ShaderParams>) -> Option<ExtractedEffect> {
    let LoadState::Ready(shader) = scope.simulation.assets().get::<Shader>(effect.shader) else { return None };
    let (images, mut values) = (scope.shader_images(Asset::NONE, Some(&shader), params)?, vec![[0.0; 4]]);
    params.inspect(|params| shader.append_values(params, &mut values));
    (shader.kind == ShaderKind::Effect).then_some(ExtractedEffect {
        shader,
        images,
        params: effect.params,
        scale: effect.scale,
        values,
    })
}
