//! Assembles a game and its mods in the staging folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use kumiki_assets::join_path;
use kumiki_base::diagnostic;
use kumiki_native::mods::{MOD_FILE, Mod};
use kumiki_native::plugins::folder::{companions, list_libraries};
use kumiki_native::watch::StopSignal;

use super::copying::{Copier, copy_file};
use super::destination::Destination;
use super::{ASSETS, LICENSES, MODS};
use crate::builder::Builder;
use crate::cargo::Cargo;
use crate::disk::create;
use crate::error::cannot;
use crate::licenses::{Crate, notice};
use crate::sources::Sources;
use crate::{PLUGINS, ProjectError, SETTINGS};

pub(super) struct Packer<'a> {
    game: &'a Path,
    destination: &'a Destination,
    /// The libraries in the staging folder.
    pub(super) libraries: Vec<PathBuf>,
    /// The file names of the libraries that have no source here.
    prebuilt: Vec<String>,
    linked: BTreeSet<Crate>,
}

impl<'a> Packer<'a> {
    pub(super) fn new(game: &'a Path, destination: &'a Destination) -> Self {
        Self { game, destination, libraries: Vec::new(), prebuilt: Vec::new(), linked: BTreeSet::new() }
    }

    pub(super) fn add_game(&mut self) -> Result<(), ProjectError> {
        let staged = self.destination.staged();
        fs::create_dir(staged.join(MODS)).map_err(cannot("write in", &staged))?;
        // The game's assets folder may be a link to somewhere else, and so may a whole mod's folder.
        self.add(self.game, SETTINGS, &self.game.join(ASSETS), &staged)
    }

    pub(super) fn add_mod(&mut self, it: &Mod) -> Result<(), ProjectError> {
        let to = self.destination.staged().join(MODS).join(it.folder.file_name().unwrap_or_default());
        self.add(&it.folder, MOD_FILE, &it.folder, &to)
    }

    pub(super) fn add_licenses(&self, engine_notice: &str) -> Result<(), ProjectError> {
        write_licenses(&self.destination.staged(), engine_notice, &self.linked, &self.prebuilt)
    }

    /// Packs the game or the mod in `from`. Links may point into the game's folder and into `home`.
    fn add(&mut self, from: &Path, settings: &str, home: &Path, to: &Path) -> Result<(), ProjectError> {
        let plugins = to.join(PLUGINS);
        fs::create_dir_all(&plugins).map_err(cannot("create", &plugins))?;
        self.build_plugins(from, &plugins)?;
        self.copy_prebuilt(&join_path(from, PLUGINS), &plugins)?;
        let mut libraries = list_libraries(&plugins).map_err(cannot("read", &plugins))?;
        for library in libraries.clone() {
            let bytes = fs::read(&library).map_err(cannot("read", &library))?;
            let original = from.join(PLUGINS).join(library.file_name().unwrap_or_default());
            let is_linked = |file: &PathBuf| file.is_file() && file.extension().is_none_or(|it| it != "pdb");
            for linked in companions(&original, &bytes).into_iter().filter(is_linked) {
                let copy = plugins.join(linked.file_name().unwrap_or_default());
                if !libraries.remove(&copy) && !copy.exists() {
                    copy_file(&linked, &copy)?;
                }
            }
        }
        self.libraries.extend(libraries);
        let copier = Copier::new([self.game, home], &self.destination.folders());
        if from.join(ASSETS).is_dir() {
            copier.copy_folder(&join_path(from, ASSETS), &to.join(ASSETS))?;
        }
        copier.copy_licenses(from, to)?;
        copy_file(&from.join(settings), &to.join(settings))
    }

    fn build_plugins(&mut self, from: &Path, to: &Path) -> Result<(), ProjectError> {
        let cargo = Cargo { profile: "release", ..Cargo::for_game(from) };
        let (mut builder, stop) = (Builder::new(cargo), StopSignal::default());
        let sources = Sources::read(builder.game());
        to.clone_into(&mut builder.destination);
        let report = builder.build(sources, &stop)?;
        if let Some(failure) = report.failures.first() {
            return Err(ProjectError::NotPacked(
                diagnostic!("plugin `{}` does not build", failure.plugin).help("see above"),
            ));
        }
        self.linked.extend(builder.linked_crates()?);
        Ok(())
    }

    /// Skips a library whose crate was just built, so that the release build replaces the development build.
    fn copy_prebuilt(&mut self, from: &Path, to: &Path) -> Result<(), ProjectError> {
        for library in list_libraries(from).map_err(cannot("read", from))? {
            let name = library.file_name().unwrap_or_default();
            if !to.join(name).exists() {
                tracing::info!("{} has no source here, and is packed as it is", library.display());
                copy_file(&library, &to.join(name))?;
                self.prebuilt.push(name.to_string_lossy().into_owned());
            }
        }
        Ok(())
    }
}

/// `prebuilt` names the libraries whose crates are unknown.
pub(super) fn write_licenses(
    pack: &Path,
    engine_notice: &str,
    linked: &BTreeSet<Crate>,
    prebuilt: &[String],
) -> Result<(), ProjectError> {
    let mut preface = "The licenses of the crates in this game's plugins and mods.".to_owned();
    if !prebuilt.is_empty() {
        preface += &format!("\nIt does not cover these prebuilt libraries: {}", prebuilt.join(", "));
    }
    let (text, missing) = notice(&preface, linked);
    for name in missing {
        tracing::warn!("warning: the crate `{name}` has no license text; put its terms in the game's {LICENSES}/");
    }
    create(&pack.join(LICENSES).join("kumiki-engine.txt"), engine_notice)?;
    create(&pack.join(LICENSES).join("kumiki-plugins.txt"), text)
}
