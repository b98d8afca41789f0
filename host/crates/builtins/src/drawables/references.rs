//! Reports what the drawn components name in vain: `@` assets that nothing provides, and shaders that do not fit.

use kumiki::{Asset, Material, Model, Object, PostEffect, ShaderParams, Sprite};
use kumiki_assets::is_set_by_code;
use kumiki_base::{Code, Diagnostic, diagnostic, did_you_mean};
use kumiki_importers::shader::{Shader, ShaderKind};
use kumiki_sim::Core;
use kumiki_world::Builtins;

use crate::cameras::{self, CAMERA_LIMIT};

/// For one layer.
pub const EFFECT_LIMIT: usize = 64;

/// `unset` has the `@` assets that were missing at the last check. Code gets that long to set one.
pub fn report_unset_assets(core: &mut Core<'_>, unset: &mut Vec<Asset>) {
    let (world, (targets, cycles)) = (&*core.world, cameras::targets(core.world));
    cycles.iter().for_each(|cycle| core.problems.report_distinct(Code::CameraCycle, cycle));
    let params = world.running::<ShaderParams>(world.types.key_of::<ShaderParams>());
    let named = (world.running::<Sprite>(Builtins::SPRITE).map(|(object, sprite)| (object, sprite.path)))
        .chain(world.running::<Model>(Builtins::MODEL).map(|(object, model)| (object, model.path)))
        .chain(world.running::<Material>(Builtins::MATERIAL).map(|(object, material)| (object, material.image)))
        .chain(params.flat_map(|(object, params)| params.images.values().map(move |&image| (object, image))));
    let is_provided = |asset: Asset| core.assets.is_set(asset) || targets.iter().any(|target| target.image == asset);
    let before = std::mem::take(unset);
    for (object, asset) in named.filter(|&(_, asset)| is_set_by_code(asset) && !is_provided(asset)).take(100) {
        unset.push(asset);
        if before.contains(&asset) {
            core.problems.report_once(Code::AssetUnset, asset.to_string(), || {
                let known = core.assets.in_use().into_iter().chain(targets.iter().map(|target| target.image));
                let known: Vec<String> = known.filter(|&it| is_set_by_code(it)).map(|it| it.to_string()).collect();
                diagnostic!("{} shows `{asset}`, which no plugin has set and no camera renders", world.describe(object))
                    .help(did_you_mean(&asset.name(), known.iter().map(String::as_str)))
            });
        }
    }
}

/// Looks only at the shaders that have loaded.
pub fn report_shader_mistakes(core: &mut Core<'_>) {
    let (world, params_key) = (&*core.world, core.world.types.key_of::<ShaderParams>());
    let materials =
        world.running::<Material>(Builtins::MATERIAL).map(|(object, it)| (object, it.shader, ShaderKind::Material));
    let effects = || world.running::<PostEffect>(world.types.key_of::<PostEffect>());
    let users = materials.chain(effects().map(|(object, it)| (object, it.shader, ShaderKind::Effect)));
    for (object, asset, kind) in users.filter(|&(_, asset, _)| asset != Asset::NONE) {
        let kumiki_assets::LoadState::Ready(shader) = core.assets.get::<Shader>(asset) else { continue };
        // An object with both components may have parameters for either.
        let has_both = world.has(object, Builtins::MATERIAL) && world.has(object, world.types.key_of::<PostEffect>());
        let params = world.builtin_ref::<ShaderParams>(object, params_key).filter(|_| !has_both);
        if let Err(error) = shader.check_use(kind, params) {
            let used_by = |object: Object| error.clone().help(format!("it is used by {}", world.describe(object)));
            core.problems.report_once(Code::AssetError, error.to_string(), || used_by(object));
        }
    }
    for (layer, state) in world.layers.in_order() {
        let effects = effects().filter(|&(object, _)| world.layer_of(object) == Some(layer)).count();
        for (noun, count, limit) in
            [("cameras", world.cameras(layer).count(), CAMERA_LIMIT), ("post effects", effects, EFFECT_LIMIT)]
        {
            if count > limit {
                let error: Diagnostic =
                    diagnostic!("layer `{}` has more than {limit} {noun}, and the rest are not drawn", state.name);
                core.problems.report_distinct(Code::BadSetting, &error);
            }
        }
    }
}
