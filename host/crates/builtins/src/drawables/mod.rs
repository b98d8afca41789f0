//! The components that the renderer draws: keeping their assets loaded, and reporting values that cannot be drawn.

mod checks;
mod references;

pub use checks::check_effect;
use kumiki::{
    Asset, ClipRect, Drawable, Environment, Material, Model, Opacity, Parallax, PostEffect, RenderGroups, ShaderParams,
    SortByY, Sprite, Text,
};
use kumiki_importers::font::FontFile;
use kumiki_importers::model::ModelFile;
use kumiki_importers::shader::Shader;
use kumiki_importers::{EnvironmentMap, Image};
use kumiki_sim::{Core, Subsystem, SubsystemRegistry};
use kumiki_world::Builtins;
pub use references::EFFECT_LIMIT;

pub struct Drawables {
    unset: Vec<Asset>,
}

impl Subsystem for Drawables {
    fn register(registry: &mut SubsystemRegistry) {
        registry.add_type::<RenderGroups>();
        registry.add_type::<ShaderParams>();
        registry.add_type::<PostEffect>();
        registry.add_type::<Opacity>();
        registry.add_type::<ClipRect>();
        registry.add_type::<SortByY>();
        registry.add_type::<Parallax>();
    }

    fn new(_core: &mut Core<'_>) -> Self {
        Self { unset: Vec::new() }
    }

    /// Checks only once a second, which is soon enough for a report and avoids scanning every sprite in every frame.
    fn begin_frame(&mut self, core: &mut Core<'_>) {
        if !core.clock.is_editing && (core.clock.frame - 1).is_multiple_of(core.clock.frames_per_second) {
            checks::report_invalid_values(core.world, core.problems);
            references::report_unset_assets(core, &mut self.unset);
            references::report_shader_mistakes(core);
        }
    }

    fn assets_changed(&mut self, _assets: &[Asset], core: &mut Core<'_>) {
        references::report_shader_mistakes(core);
    }

    fn keep_assets(&mut self, core: &mut Core<'_>) {
        let (assets, world) = (core.assets, &*core.world);
        let materials = || world.all_builtin::<Material>(Builtins::MATERIAL);
        assets.mark_used::<ModelFile>(world.all_builtin::<Model>(Builtins::MODEL).map(|model| model.path));
        assets.mark_used::<Shader>(materials().map(|material| material.shader));
        assets.mark_used::<Image>(materials().map(|material| material.image));
        assets.mark_used::<Image>(world.all_builtin::<Sprite>(Builtins::SPRITE).map(|sprite| sprite.path));
        assets.mark_used::<FontFile>(world.all_builtin::<Text>(Builtins::TEXT).map(|text| text.font));
        assets.mark_used::<EnvironmentMap>(world.all_builtin::<Environment>(Builtins::ENVIRONMENT).map(|it| it.image));
        let (effects, params) = (world.types.key_of::<PostEffect>(), world.types.key_of::<ShaderParams>());
        assets.mark_used::<Shader>(world.all_builtin::<PostEffect>(effects).map(|effect| effect.shader));
        assets.mark_used::<Image>(world.all_builtin::<ShaderParams>(params).flat_map(|it| it.images.values().copied()));
        let mut last = None;
        for draw in world.layers.order().iter().flat_map(|&layer| core.effects.draws(layer)).flatten() {
            match draw.drawable() {
                Drawable::Shape(_) => {}
                drawable if last.replace(drawable) == Some(drawable) => {}
                Drawable::Model(path) => assets.mark_used::<ModelFile>([path]),
                Drawable::Sprite { image, .. } => assets.mark_used::<Image>([image]),
            }
        }
    }
}
