//! `kumiki pack --web`: static files that any web server can serve.

use std::path::Path;

use kumiki_base::diagnostic;
use kumiki_native::watch::StopSignal;

use super::destination::Destination;
use super::packer::write_licenses;
use super::{Copier, MODS, read_game, record, smoke_test};
use crate::ProjectError;
use crate::disk::create;
use crate::web::{Engine, Purpose, SiteBuilder};

/// Packs the game in `dir` into `out`, and returns how many bytes a player downloads. After an error `out` is unchanged.
pub fn pack_for_web(dir: &Path, out: &Path) -> Result<usize, ProjectError> {
    let (_, mods) = read_game(dir)?;
    let destination = Destination::acquire(out, dir, &mods)?;
    let (staged, stop) = (destination.staged(), StopSignal::default());
    let mut builder = SiteBuilder::new(dir, Purpose::Pack, &destination.folders())?;
    let errors = builder.build(&stop)?;
    if !errors.is_empty() {
        let headings = Vec::from_iter(errors.iter().filter_map(|error| error.lines().next()));
        return Err(ProjectError::NotPacked(diagnostic!("{}", headings.join("\n"))));
    }
    smoke_test::check(dir)?;
    let engine = Engine::cached(&stop)?;
    let site = builder.site(&engine, &[])?;
    site.files.iter().try_for_each(|(path, bytes)| create(&staged.join(path), bytes))?;

    Copier::new([dir, dir], &destination.folders()).copy_licenses(dir, &staged)?;
    for it in &mods {
        let to = staged.join(MODS).join(it.folder.file_name().unwrap_or_default());
        Copier::new([dir, &it.folder], &destination.folders()).copy_licenses(&it.folder, &to)?;
    }
    write_licenses(&staged, &engine.licenses, &builder.linked_crates()?, &[])?;
    record::write(&staged)?;
    destination.replace()?;
    Ok(site.files.values().map(|bytes| bytes.len()).sum())
}
