//! The editor's operations. Each changes the text of scenes and prefabs in memory, and the world follows the text.

mod clipboard;
mod layers;
mod objects;
mod outside;
mod overrides;
mod references;
mod values;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub use clipboard::copy;
use foldhash::HashMap;
use kumiki::{Asset, Object};
use kumiki_base::{Context, Result, diagnostic};
use kumiki_sim::Simulation;
use kumiki_world::World;
pub use objects::{NewObject, Placement};
pub use outside::{check_unchanged, has_changed, recover, resolve, take_in};
pub use overrides::overridden_fields;
use references::References;
use values::Check;

use crate::documents::{Address, BlockId, BlockKind, Document, Operation, Revision};
use crate::instances::Level;
use crate::template::{Origin, Template};
use crate::{Instances, ObjectKey};

/// Changes that are made together or not at all. Its operations see the world as it was when it began.
pub struct Transaction<'a> {
    sim: &'a mut Simulation,
    scene: Level,
    revision: Revision,
    created: Vec<ObjectKey>,
    checks: Vec<Check>,
    references: References,
    /// The `id` keys that it has added.
    ids: HashMap<(Asset, BlockId), String>,
    /// The files that it has made, which are removed again if it fails.
    new_files: Vec<PathBuf>,
}

#[derive(Default)]
pub struct Committed {
    pub revision: Revision,
    /// The new objects, without their children.
    pub created: Vec<ObjectKey>,
}

impl Transaction<'_> {
    /// Runs `work` between frames, and updates the world. With `is_silent`, the caller sets the changed values of the
    /// live objects itself. On an error nothing has changed.
    pub fn run(
        sim: &mut Simulation,
        is_silent: bool,
        work: impl FnOnce(&mut Transaction<'_>) -> Result<()>,
    ) -> Result<Committed> {
        let instances = sim.subsystem::<Instances>();
        if let Some(error) = instances.scene_error() {
            return Err(diagnostic!("{error}").help("nothing is written until the file is fixed"));
        }
        let scene = instances.scene_level().context("no scene is open")?;
        let (revision, created, checks, references, ids, new_files) = Default::default();
        let mut transaction = Transaction { sim, scene, revision, created, checks, references, ids, new_files };
        let outcome = work(&mut transaction).and_then(|()| transaction.repair_references());
        // The template is changed in place once nothing else holds it.
        let Transaction { sim, revision, created, checks, scene, references, new_files, .. } = transaction;
        drop((scene, references));
        let mut outcome = outcome.and_then(|()| update_world(sim, &revision, is_silent));
        if outcome.is_err() {
            sim.split::<Instances>().0.documents_mut().apply(&revision.reversed().splices);
            sim.split::<Instances>().0.prefab_cache.invalidate();
            new_files.iter().for_each(|path| _ = std::fs::remove_file(path));
        } else if !revision.is_structural {
            outcome = checks.iter().try_for_each(|check| check.verify(sim));
            outcome.is_err().then(|| apply(sim, &revision.reversed(), is_silent));
        }
        sim.split::<Instances>().0.written = None;
        outcome.map(|()| Committed { revision, created })
    }

    pub fn world(&self) -> &World {
        self.sim.world()
    }

    /// Makes the changes of an earlier revision again, on the text as it is now.
    pub fn repeat(&mut self, revision: &Revision) -> Result<()> {
        self.revision.is_structural |= revision.is_structural;
        revision.operations.iter().cloned().try_for_each(|(file, operation)| self.perform(file, operation))
    }

    fn perform(&mut self, file: Asset, operation: Operation) -> Result<()> {
        let (instances, core) = self.sim.split::<Instances>();
        instances.documents_mut().perform(file, operation, core.assets, &mut self.revision)
    }

    fn document(&mut self, file: Asset) -> Result<&mut Document> {
        let (instances, core) = self.sim.split::<Instances>();
        instances.documents_mut().open(file, core.assets)
    }

    /// The object as the scene's file sees it.
    fn level(&self, object: Object) -> Result<Level> {
        let (world, index) = (self.sim.world(), self.scene.objects.iter().position(|&it| it == object));
        let index = index.filter(|&it| world.objects.is_alive(object) && self.scene.template.origin_of(it).is_some());
        let index = index.ok_or_else(|| diagnostic!("{} is not in {}", world.describe(object), self.scene.file))?;
        Ok(Level { index, ..self.scene.clone() })
    }

    /// The table that declares the object, or the prefab instance that it is a member of.
    fn address(&mut self, file: Asset, template: &Template, index: usize) -> Result<Address> {
        let Origin { ordinal, block, .. } = template.origin_of(index).context("the object is not in the file")?;
        let is_whole = self.document(file)?.blocks[0].kind == BlockKind::Whole;
        Ok(match ordinal {
            Some(_) if !is_whole => Address::object(block),
            ordinal => Address { block: 0, table: ordinal.map(|ordinal| ("object", ordinal)) },
        })
    }
}

/// Applies the splices of a revision, to undo or redo it. If the result has errors, they are reported as those of a file.
pub fn apply(sim: &mut Simulation, revision: &Revision, is_silent: bool) {
    sim.split::<Instances>().0.documents_mut().apply(&revision.splices);
    if update_world(sim, revision, is_silent).is_err() {
        update_live(sim, true);
    }
}

/// Like [`apply`], for a caller that builds the scene again itself.
pub fn apply_to_text(sim: &mut Simulation, revision: &Revision) {
    sim.split::<Instances>().0.documents_mut().apply(&revision.splices);
}

/// Fails, with the world unchanged, if the text has errors.
fn update_world(sim: &mut Simulation, revision: &Revision, is_silent: bool) -> Result<()> {
    let (instances, mut core) = sim.split::<Instances>();
    if revision.splices.is_empty() {
        return Ok(());
    }
    if !revision.is_structural && instances.update_blocks(&mut core, &revision.splices, is_silent) {
        sim.commit();
        (!is_silent).then(|| sim.note_content_change());
        return Ok(());
    }
    for file in revision.splices.iter().map(|splice| splice.file).collect::<BTreeSet<_>>() {
        instances.validate(&core, file).context("nothing is changed, because the file would be invalid")?;
    }
    // A live update would leave new and moved objects out of the file's order.
    if revision.is_structural && core.clock.is_editing {
        return sim.rebuild_scene();
    }
    update_live(sim, true);
    Ok(())
}

fn update_live(sim: &mut Simulation, is_exact: bool) {
    let (instances, mut core) = sim.split::<Instances>();
    instances.update_from_documents(&mut core, is_exact);
    sim.commit();
    sim.note_content_change();
}
