//! Brings the templates and the world up to date with the editor's changes to the documents.

use std::rc::Rc;
use std::sync::Arc;

use kumiki::Asset;
use kumiki_assets::Source;
use kumiki_base::{Diagnostic, Result};
use kumiki_sim::Core;

use super::updating::update_object_settings;
use super::{Handles, Instances, SceneInstance, is_persistent};
use crate::documents::{BlockKind, Splice};
use crate::template::{Template, is_prefab, read_again};

impl Instances {
    /// The first error in the text of an open file.
    pub(crate) fn validate(&mut self, core: &Core<'_>, file: Asset) -> Result<()> {
        self.prefab_cache.invalidate();
        let Some(source) = self.documents().source(file, core.assets) else { return Ok(()) };
        self.read_as_scene(core, file, &source?, is_persistent).1.into_iter().next().map_or(Ok(()), Err)
    }

    /// Why the objects of the running scene do not show the current version of its file.
    pub(crate) fn scene_error(&self) -> Option<&Diagnostic> {
        self.scenes.last()?.errors.first()
    }

    /// Applies the differences to the live objects. With `is_exact`, they are matched by their blocks.
    pub(crate) fn update_from_documents(&mut self, core: &mut Core<'_>, is_exact: bool) {
        self.is_exact = is_exact;
        self.update_instances(core, true);
        self.is_exact = false;
    }

    /// Applies changes to the values of the running scene's objects, by reading only their blocks, so that a drag costs
    /// the same in a scene of any size. Returns `false`, and changes nothing, if the whole file must be read. With
    /// `is_silent` the live objects are left alone.
    pub(crate) fn update_blocks(&mut self, core: &mut Core<'_>, splices: &[Splice], is_silent: bool) -> bool {
        let Some(mut scene) = self.scenes.pop() else { return false };
        let read = self.read_blocks(core, &scene, splices);
        let is_read = read.is_some();
        for (start, part) in read.into_iter().flatten() {
            let template = Rc::make_mut(&mut scene.template);
            template.external = part.external;
            for new in part.asset_refs {
                if !template.asset_refs.iter().any(|it| (it.asset, &it.field) == (new.asset, &new.field)) {
                    template.asset_refs.push(new);
                }
            }
            for (index, spec) in (start..).zip(part.objects) {
                let old = std::mem::replace(&mut template.objects[index], spec);
                let (object, new) = (scene.objects[index], &template.objects[index]);
                if !is_silent && old != *new && core.world.objects.is_alive(object) {
                    let handles =
                        Handles { file: scene.file, template, objects: &scene.objects, layers: &scene.layers };
                    update_object_settings(core, object, [(handles, &old), (handles, new)]);
                    self.update_components(core, object, [(handles, &old), (handles, new)], &[]);
                }
            }
        }
        self.scenes.push(scene);
        is_read
    }

    /// For each changed block, the index of its first object and what it now says.
    fn read_blocks(
        &self,
        core: &Core<'_>,
        scene: &SceneInstance,
        splices: &[Splice],
    ) -> Option<Vec<(usize, Template)>> {
        let document =
            self.documents().get(scene.file).filter(|_| scene.errors.is_empty() && !is_prefab(scene.file))?;
        let mut places =
            splices.iter().map(|it| (it.file == scene.file).then_some(it.at)).collect::<Option<Vec<_>>>()?;
        places.sort_unstable();
        places.dedup();
        let shown = core.assets.sources().display_path(&scene.file.name());
        let read = places.iter().map(|&at| {
            let block = Some(&document.blocks[at]).filter(|block| block.kind == BlockKind::Object)?;
            let origin = *scene.template.origins.iter().find(|origin| origin.block == block.id)?;
            let prefab = origin.prefab.and_then(|file| self.prefab_cache.last_read(file));
            let source = Arc::new(Source::from_text(shown.as_ref(), block.text.to_string()).ok()?);
            let allows = |name: &_| is_persistent(core.world, name);
            let part = read_again(&source, (&scene.template, origin), prefab.as_deref(), core.world, &allows)?;
            // Each block would give a new external name the same index.
            (places.len() == 1 || part.external == scene.template.external).then_some((origin.index, part))
        });
        read.collect()
    }
}
