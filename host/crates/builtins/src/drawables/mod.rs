//! The components that the renderer draws: keeping their assets loaded, and reporting values that cannot be drawn.

mod checks;

pub use checks::TEXT_LIMIT;
use kumiki::{Drawable, Material, Model, Sprite, Text};
use kumiki_importers::Image;
use kumiki_importers::font::FontFile;
use kumiki_importers::model::ModelFile;
use kumiki_importers::shader::Shader;
use kumiki_sim::{Core, Subsystem};
use kumiki_world::Builtins;

pub struct Drawables;

impl Subsystem for Drawables {
    fn new(_core: &mut Core<'_>) -> Self {
        Self
    }

    /// Checks only once a second, which is soon enough for a report and avoids scanning every sprite in every frame.
    fn begin_frame(&mut self, core: &mut Core<'_>) {
        if (core.clock.frame - 1).is_multiple_of(core.clock.frames_per_second) {
            checks::report_invalid_values(core.world, core.problems);
        }
    }

    fn keep_assets(&mut self, core: &mut Core<'_>) {
        let (assets, world) = (core.assets, &*core.world);
        let materials = || world.all_builtin::<Material>(Builtins::MATERIAL);
        assets.mark_used::<ModelFile>(world.all_builtin::<Model>(Builtins::MODEL).map(|model| model.path));
        assets.mark_used::<Shader>(materials().map(|material| material.shader));
        assets.mark_used::<Image>(materials().map(|material| material.image));
        assets.mark_used::<Image>(world.all_builtin::<Sprite>(Builtins::SPRITE).map(|sprite| sprite.path));
        assets.mark_used::<FontFile>(world.all_builtin::<Text>(Builtins::TEXT).map(|text| text.font));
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
