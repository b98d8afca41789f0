//! What plugins ask about models during their callbacks.

use std::sync::Arc;

use kumiki::abi::access::{BY_GUARD, READ, WRITE};
use kumiki::abi::models::{ABSENT, ENDED, PLAYING, Play};
use kumiki::{Animation, Asset, Model, Object, Transform};
use kumiki_base::did_you_mean;
use kumiki_world::{Builtins, TypeKey};

use super::playback;
use crate::assets::model::{ModelFile, decompose};
use crate::frame::Simulation;
use crate::frame::access_error::AccessError;
use crate::frame::queue::Action;
use crate::frame::registry::PluginId;

impl Simulation {
    pub(in crate::frame) fn animate(
        &mut self,
        sender: PluginId,
        object: Object,
        play: &Play<'_>,
    ) -> Result<(), AccessError> {
        let Play { speed, fade_seconds, .. } = *play;
        if !speed.is_finite() || !(0.0..f32::INFINITY).contains(&fade_seconds) {
            return Err(self.refusal(format!(
                "clip `{}` cannot play at speed {speed} with a fade of {fade_seconds} seconds; both must be finite, and \
                 the fade 0 or more",
                play.clip.get()
            )));
        }
        self.check_access(object, Builtins::ANIMATION, WRITE)?;
        if let Some(animation) = self.world.builtin_mut::<Animation>(object, Builtins::ANIMATION) {
            playback::play(animation, play);
        } else {
            let mut animation = Animation::default();
            playback::play(&mut animation, play);
            let datum = self.world.stage_builtin(Builtins::ANIMATION, animation);
            self.ask(sender, Action::Add(object, datum));
        }
        Ok(())
    }

    pub(in crate::frame) fn animation_progress(&self, object: Object, clip: Option<&str>) -> Result<u32, AccessError> {
        self.check_access(object, Builtins::ANIMATION, READ)?;
        let animation = self.world.builtin_ref::<Animation>(object, Builtins::ANIMATION);
        let asked = animation.filter(|animation| clip.is_none_or(|clip| clip == animation.clip));
        Ok(asked.map_or(ABSENT, |animation| if animation.ended { ENDED } else { PLAYING }))
    }

    pub(in crate::frame) fn node_transform(&mut self, object: Object, name: &str) -> Result<Transform, AccessError> {
        self.check_access(object, Builtins::MODEL, READ)?;
        self.check_access(object, Builtins::ANIMATION, READ)?;
        let model: Model =
            self.world.builtin(object, Builtins::MODEL).ok_or(AccessError::Missing(object, Builtins::MODEL))?;
        let file = self.model_file(model.path)?;
        let Some(node) = file.nodes.iter().position(|node| node.name == name) else {
            let hint = did_you_mean(name, file.nodes.iter().map(|node| node.name.as_str()).filter(|it| !it.is_empty()));
            return Err(self.refusal(format!("{} has no node `{name}`{hint}", model.path)));
        };
        let animation = self.world.builtin_ref::<Animation>(object, Builtins::ANIMATION);
        let pose = match animation.filter(|_| self.world.enabled(object, Builtins::ANIMATION) != Some(false)) {
            Some(animation) => self.animations.poser.pose(&file, animation, 0.0),
            None => &file.rest,
        };
        Ok(decompose(&pose.nodes[node]))
    }

    pub(in crate::frame) fn model_file(&mut self, model: Asset) -> Result<Arc<ModelFile>, AccessError> {
        if model == Asset::NONE {
            return Err(self.refusal("the model's path is empty; name a .glb or .gltf file".to_owned()));
        }
        self.assets.wait(model).map_err(|error| self.refusal(error))
    }

    fn check_access(&self, object: Object, ty: TypeKey, mode: u8) -> Result<(), AccessError> {
        match self.world.objects.is_alive(object) {
            true => self.check_borrow(ty, object, (mode, BY_GUARD)),
            false => Err(AccessError::Dead),
        }
    }

    fn refusal(&mut self, words: String) -> AccessError {
        self.fail_with_message(words);
        AccessError::Message
    }
}
