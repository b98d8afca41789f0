//! The animations of models and sprites. All their state is in components, so saves and reloads need nothing more.

mod capability;
mod nodes;
mod playback;
mod requests;
mod sprites;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use kumiki::{Animation, AnimationEvent, Asset, Model, ModelRoot, Object, SpriteAnimation};
use kumiki_base::{Code, Diagnostic, diagnostic};
use kumiki_importers::model::{ModelFile, PoseEvaluator, check_clip, check_names};
use kumiki_sim::{Command, Core, Subsystem, SubsystemRegistry};
use kumiki_world::{Builtins, TableId, TypeKey};
pub use nodes::{model_of, next_node};

#[derive(Default)]
pub struct Animations {
    pose_evaluator: PoseEvaluator,
    /// The events of one object in one frame.
    passed: Vec<AnimationEvent>,
    /// Reused to avoid an allocation.
    roots: Vec<(Object, ModelRoot)>,
    /// The unknown names that have been reported for each file.
    reported: HashMap<Asset, HashSet<String>>,
}

impl Subsystem for Animations {
    fn register(registry: &mut SubsystemRegistry) {
        registry.add_type::<Animation>();
        registry.add_type::<AnimationEvent>();
        registry.add_type::<SpriteAnimation>();
        registry.add_capability(&capability::TABLE);
    }

    fn new(_core: &mut Core<'_>) -> Self {
        Self::default()
    }

    fn begin_frame(&mut self, core: &mut Core<'_>) {
        if core.clock.is_editing {
            return;
        }
        sprites::advance_sprites(core);
        let ty = core.world.types.key_of::<Animation>();
        for index in 0..core.world.types[ty].tables().len() {
            let store = &core.world.types[ty];
            let table = store.tables()[index];
            let layer = core.world.layers.get(core.world.tables[table].key.layer).filter(|it| it.settings.update);
            if let Some(layer) = layer.filter(|_| store.column(table).is_some_and(|column| column.running)) {
                self.advance_table(core, table, ty, core.clock.unscaled_delta * layer.settings.time_scale);
            }
        }
        self.pose_nodes(core, false);
    }

    fn end_frame(&mut self, core: &mut Core<'_>) {
        self.pose_nodes(core, true);
    }

    fn scene_began(&mut self, core: &mut Core<'_>) {
        self.pose_nodes(core, true);
    }

    fn keep_assets(&mut self, core: &mut Core<'_>) {
        let animations = core.world.all_builtin::<Animation>(core.world.types.key_of::<Animation>());
        let roots = core.world.all_builtin::<ModelRoot>(Builtins::MODEL_ROOT).map(|root| root.path);
        core.assets.mark_used::<ModelFile>(roots.chain(animations.flat_map(|it| it.clips_from.iter().copied())));
    }
}

impl Animations {
    fn advance_table(&mut self, core: &mut Core<'_>, table: TableId, ty: TypeKey, delta: f32) {
        // Adjacent rows tend to share a model file.
        let mut last: (Asset, Option<Arc<ModelFile>>) = (Asset::NONE, None);
        let checks_names = (core.clock.frame - 1).is_multiple_of(core.clock.frames_per_second);
        for row in 0..core.world.tables[table].objects().len() {
            let object = core.world.tables[table].objects()[row];
            let models = core.world.builtin_column::<Model>(table, Builtins::MODEL);
            let root = core.world.builtin_column::<ModelRoot>(table, Builtins::MODEL_ROOT).map(|roots| roots[row].path);
            let path = root.or(models.map(|models| models[row].path)).unwrap_or(Asset::NONE);
            let Some(animations) = core.world.builtin_column_mut::<Animation>(table, ty) else {
                return;
            };
            let animation = &mut animations[row];
            if path != last.0 && animation.is_used() {
                last = (path, (path != Asset::NONE).then(|| core.assets.wait(path).ok()).flatten());
            }
            let file = last.1.as_deref().filter(|_| path == last.0);
            let variant = file.and_then(|file| file.variant_for(animation, |other| core.assets.wait(other).ok()));
            let file = variant.as_deref().or(file);
            if !animation.speed.is_finite() {
                let speed = std::mem::take(&mut animation.speed);
                report_speed(core, object, speed);
                continue;
            }
            let is_found = playback::advance(animation, file, delta, &mut self.passed);
            let mistake = file.filter(|_| checks_names).and_then(|file| check_names(file, animation).err());
            // A file that fails to load is reported separately.
            let is_error = !is_found && !animation.clip.is_empty() && (file.is_some() || path == Asset::NONE);
            if is_error && self.is_new_error(path, &animation.clip) {
                let clip = animation.clip.clone();
                report_clip(core, object, path, file, &clip);
            }
            if let Some(mistake) = mistake.filter(|it| self.is_new_error(path, &it.to_string())) {
                report(core, object, path, mistake);
            }
            for event in self.passed.drain(..) {
                let message = core.world.stage_builtin(core.world.types.key_of::<AnimationEvent>(), event);
                core.enqueue(Command::Send(object, message));
            }
        }
    }

    fn is_new_error(&mut self, path: Asset, clip: &str) -> bool {
        let reported = self.reported.entry(path).or_default();
        !reported.contains(clip) && reported.insert(clip.to_owned())
    }
}

#[cold]
fn report_speed(core: &mut Core<'_>, object: Object, speed: f32) {
    core.problems.report_once(Code::BadSetting, "`Animation.speed`".to_owned(), || {
        diagnostic!("`Animation.speed` of {} was {speed}, and is now 0", core.world.describe(object))
            .help("use a finite speed")
    });
}

#[cold]
fn report_clip(core: &mut Core<'_>, object: Object, path: Asset, file: Option<&ModelFile>, clip: &str) {
    match file.and_then(|file| check_clip(file, clip).err()) {
        Some(error) => report(core, object, path, error),
        None => {
            let message =
                diagnostic!("{} cannot play `{clip}`, as it has no `Model.path`", core.world.describe(object));
            core.problems.report(Code::UnknownClip, message.help("animate the object that has one"));
        }
    }
}

#[cold]
fn report(core: &mut Core<'_>, object: Object, path: Asset, error: Diagnostic) {
    let (file, object) = (core.assets.sources().display_path(&path.name()), core.world.describe(object));
    core.problems.report(Code::UnknownClip, error.context(format_args!("{file}, played by {object}")));
}
