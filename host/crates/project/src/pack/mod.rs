//! `kumiki pack`: a folder for players, which needs neither Rust nor the game's source.

mod copying;
mod destination;
mod executable;
mod modding;
mod packer;
mod record;
mod smoke_test;
mod web;

use std::path::{Path, PathBuf};

pub(crate) use copying::Copier;
use destination::Destination;
use kumiki_assets::Settings;
use kumiki_base::{Diagnostic, diagnostic};
use kumiki_native::mods::{Mod, find_mods};
use packer::Packer;
pub use record::packed_game;
pub use web::pack_for_web;

use crate::ProjectError;

pub(crate) const ASSETS: &str = "assets";
const LICENSES: &str = "licenses";
const MODS: &str = "mods";

/// Packs the game in `dir` into `out`, and returns the path of its executable. After an error `out` is unchanged.
pub fn pack(dir: &Path, out: &Path, engine_notice: &str) -> Result<PathBuf, ProjectError> {
    let (settings, mods) = read_game(dir)?;
    let destination = Destination::acquire(out, dir, &mods)?;
    let staged = destination.staged();

    let mut packer = Packer::new(dir, &destination);
    packer.add_game()?;
    mods.iter().try_for_each(|it| packer.add_mod(it))?;
    smoke_test::check(&staged)?;
    packer.add_licenses(engine_notice)?;
    modding::write_kit(&staged, &packer.libraries)?;
    let executable = executable::install(&staged, &settings.name)?;
    record::write(&staged)?;
    smoke_test::play(&staged.join(&executable))?;
    destination.replace()?;
    if cfg!(debug_assertions) {
        tracing::warn!("warning: this kumiki is a debug build, and so is the game's executable; it will be slow");
    }
    Ok(out.join(executable))
}

fn read_game(dir: &Path) -> Result<(Settings, Vec<Mod>), ProjectError> {
    if dir.join(record::RECORD_FILE).exists() {
        let why =
            diagnostic!("{} is a packed game already", dir.display()).help("pack the folder that it was made from");
        return Err(ProjectError::NotPacked(why));
    }
    Ok((Settings::read(dir).map_err(Diagnostic::join).map_err(ProjectError::NotPacked)?, active_mods(dir)?))
}

fn active_mods(game: &Path) -> Result<Vec<Mod>, ProjectError> {
    let mut active = Vec::new();
    for (folder, read) in find_mods(game) {
        match read
            .map_err(|why| ProjectError::NotPacked(diagnostic!("the mod {} is broken: {why}", folder.display())))?
        {
            it if it.is_active => active.push(it),
            it => tracing::info!("mod `{}` is not active, and is left out", it.name),
        }
    }
    Ok(active)
}
