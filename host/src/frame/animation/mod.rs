//! The animations of models. All their state is in the `Animation` component, so saves and reloads need nothing more.

mod playback;
mod requests;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use kumiki::{Animation, Asset, Model, Object};
use kumiki_base::Code;
use kumiki_world::{Builtins, TableId};

use super::Simulation;
use crate::assets::model::{ModelFile, Poser, check_clip};

#[derive(Default)]
pub struct Animations {
    poser: Poser,
    /// The wrong clip names that have been reported for each file.
    reported: HashMap<Asset, HashSet<String>>,
}

impl Simulation {
    /// At the start of a frame, after the clocks.
    pub(super) fn advance_animations(&mut self) {
        for place in 0..self.world.types[Builtins::ANIMATION].tables().len() {
            let store = &self.world.types[Builtins::ANIMATION];
            let table = store.tables()[place];
            let layer = self.world.layers.get(self.world.tables[table].key.layer).filter(|it| it.settings.update);
            if let Some(layer) = layer.filter(|_| store.column(table).is_some_and(|column| column.running)) {
                self.advance_table(table, self.unscaled_delta * layer.settings.time_scale);
            }
        }
    }

    /// Counts the models in the world as used.
    pub(super) fn keep_models(&self) {
        self.assets.keep::<ModelFile>(self.world.all_builtin::<Model>(Builtins::MODEL).map(|model| model.path));
    }

    fn advance_table(&mut self, table: TableId, delta: f32) {
        // Neighbors tend to share a file.
        let mut last: (Asset, Option<Arc<ModelFile>>) = (Asset::NONE, None);
        for row in 0..self.world.tables[table].objects().len() {
            let models = self.world.builtin_column::<Model>(table, Builtins::MODEL);
            let path = models.map_or(Asset::NONE, |models| models[row].path);
            let Some(animations) = self.world.builtin_column_mut::<Animation>(table, Builtins::ANIMATION) else {
                return;
            };
            let animation = &mut animations[row];
            if path != last.0 && !(animation.clip.is_empty() && animation.fading.is_empty()) {
                last = (path, (path != Asset::NONE).then(|| self.assets.wait(path).ok()).flatten());
            }
            let file = last.1.as_deref().filter(|_| path == last.0);
            if !animation.speed.is_finite() {
                let speed = std::mem::take(&mut animation.speed);
                self.report_speed(self.world.tables[table].objects()[row], speed);
                continue;
            }
            let is_found = playback::advance(animation, file, delta);
            // A file that does not load has its own message.
            let is_mistake = !is_found && !animation.clip.is_empty() && (file.is_some() || path == Asset::NONE);
            if is_mistake && self.animations.is_new_mistake(path, &animation.clip) {
                let clip = animation.clip.clone();
                self.report_clip(self.world.tables[table].objects()[row], path, file, &clip);
            }
        }
    }

    #[cold]
    fn report_speed(&mut self, object: Object, speed: f32) {
        self.problems.report_once(Code::BadSetting, "`Animation.speed`".to_owned(), || {
            format!(
                "`Animation.speed` of {} was {speed}, and is now 0; give it a finite one",
                self.world.describe(object)
            )
        });
    }

    #[cold]
    fn report_clip(&mut self, object: Object, path: Asset, file: Option<&ModelFile>, clip: &str) {
        let object = self.world.describe(object);
        let message = match file.and_then(|file| check_clip(file, clip).err()) {
            Some(mistake) => format!("{}, played by {object}: {mistake}", self.assets.folders().show(path.path())),
            None => {
                format!("{object} cannot play `{clip}`, as it has no `Model.path`; animate the object that has one")
            }
        };
        self.problems.report(Code::UnknownClip, message);
    }
}

impl Animations {
    fn is_new_mistake(&mut self, path: Asset, clip: &str) -> bool {
        let reported = self.reported.entry(path).or_default();
        !reported.contains(clip) && reported.insert(clip.to_owned())
    }
}
