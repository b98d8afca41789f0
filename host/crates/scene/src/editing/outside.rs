//! Versions of an open file that come from elsewhere: from another program, or from the recovery journal.

use kumiki::Asset;
use kumiki_assets::from_toml;
use kumiki_base::{Context, Result, diagnostic};
use kumiki_sim::Simulation;

use super::update_live;
use crate::Instances;
use crate::documents::{Block, Document, Revision, Splice, join, parse, read_file};

/// Whether the file on the disk differs from what its document was read from.
pub fn has_changed(sim: &mut Simulation, file: Asset) -> bool {
    let (instances, core) = sim.split::<Instances>();
    let (Ok(Some(disk)), Ok(document)) =
        (read_file(file, core.assets), instances.documents_mut().open(file, core.assets))
    else {
        return false;
    };
    let has_changed = disk.text != join(&document.saved);
    document.conflict.take_if(|_| !has_changed);
    has_changed
}

/// Merges the file on the disk into its document. If the unsaved edits conflict with it, marks the document and leaves
/// it as it is. A file that is not valid TOML is left for the asset cache to report.
pub fn take_in(sim: &mut Simulation, file: Asset) -> Option<Revision> {
    let (instances, core) = sim.split::<Instances>();
    let theirs = read_file(file, core.assets).ok()??.text;
    let document = instances.documents_mut().open(file, core.assets).ok()?;
    let (base, ours) = (join(&document.saved), join(&document.blocks));
    if theirs == base || parse(file, theirs.clone(), core.assets).ok()?.is_blank() {
        return None;
    }
    let merged = if ours == base { Ok(theirs.clone()) } else { diffy::merge(&base, &ours, &theirs) };
    document.conflict = Some(theirs.clone());
    let revision = replacement(file, document, &merged.ok()?);
    instances.documents_mut().apply(&revision.splices);
    // Changes to different lines can still contradict each other, as a new child of a renamed object does.
    if ours != base && instances.validate(&core, file).is_err() {
        instances.documents_mut().apply(&revision.reversed().splices);
        return None;
    }
    accept(instances.documents_mut().open(file, core.assets).ok()?, &theirs);
    show(sim);
    Some(revision)
}

/// Ends a conflict, by keeping the unsaved edits or by taking the file as it is.
pub fn resolve(sim: &mut Simulation, file: Asset, keeps_edits: bool) -> Result<Revision> {
    let (instances, core) = sim.split::<Instances>();
    let document = instances.documents_mut().open(file, core.assets)?;
    let theirs = document.conflict.take().context("there is no conflict")?;
    let revision = if keeps_edits { Revision::default() } else { replacement(file, document, &theirs) };
    instances.documents_mut().apply(&revision.splices);
    accept(instances.documents_mut().open(file, core.assets)?, &theirs);
    show(sim);
    Ok(revision)
}

/// Brings back the unsaved `text` of a file whose content then was `base`. Follow it with [`take_in`].
pub fn recover(sim: &mut Simulation, file: Asset, base: &str, text: &str) -> Result<Revision> {
    let (instances, core) = sim.split::<Instances>();
    parse(file, text.to_owned(), core.assets)?;
    let document = instances.documents_mut().open(file, core.assets)?;
    if document.is_unsaved() {
        return Err(diagnostic!("{file} has other unsaved edits"));
    }
    let revision = replacement(file, document, text);
    accept(document, base);
    instances.documents_mut().apply(&revision.splices);
    show(sim);
    Ok(revision)
}

/// Fails if the file has changed since the game read it, except in its comments and layout.
pub fn check_unchanged(sim: &mut Simulation, file: Asset) -> Result<()> {
    let (instances, core) = sim.split::<Instances>();
    let (shown, document) =
        (core.assets.sources().display_path(&file.name()), instances.documents_mut().open(file, core.assets)?);
    let (now, before) =
        (read_file(file, core.assets)?.ok_or_else(|| diagnostic!("{shown} is gone"))?.text, join(&document.saved));
    if now == before {
        return Ok(());
    }
    parse(file, now.clone(), core.assets)
        .map_err(|error| diagnostic!("{error}").help("nothing is written until the file is fixed"))?;
    let [now, before] =
        [now, before].map(|text| toml_edit::Document::parse(text).ok().map(|it| from_toml(it.as_item())));
    (now == before).then_some(()).ok_or_else(|| {
        diagnostic!("{shown} has changed since the game read it").help("write again once the game has reloaded it")
    })
}

fn replacement(file: Asset, document: &mut Document, text: &str) -> Revision {
    let inserted: Vec<Block> = document.split(text);
    let splices = vec![Splice { file, at: 0, removed: document.blocks.clone(), inserted }];
    Revision { splices, operations: Vec::new(), is_structural: true }
}

/// Notes that the file now has this text.
fn accept(document: &mut Document, text: &str) {
    (document.saved, document.conflict) = (document.split(text), None);
}

fn show(sim: &mut Simulation) {
    update_live(sim, false);
    sim.split::<Instances>().0.has_drifted = true;
}
