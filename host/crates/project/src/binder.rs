//! Writes the bindings that crates include with `kumiki::bindings!`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use kumiki_base::files::{content_hash, read_bytes, write_atomically};
use kumiki_native::platform::{library_file_name, own_executable};

use crate::ProjectError;
use crate::error::cannot;
use crate::macro_calls::bound_plugins;
use crate::sources::list_crate_files;

/// The folder in each crate. It is hidden, so writing there does not count as saving a source file.
const FOLDER: &str = ".kumiki/bindings";

/// Where a plugin's library is, as far as one build knows.
pub(crate) enum Owner {
    Built(PathBuf),
    /// Its crate does not compile.
    Failing,
    Absent,
}

impl Owner {
    /// Looks for a library that has no crate in this workspace.
    pub(crate) fn prebuilt(plugin: &str, folders: &[PathBuf]) -> Self {
        let mut libraries = folders.iter().map(|folder| folder.join(library_file_name(plugin)));
        libraries.find(|library| library.is_file()).map_or(Self::Absent, Self::Built)
    }
}

#[derive(Default)]
pub(crate) struct Binder {
    /// Each plugin's last bindings, with the hash of the library that they describe.
    known: BTreeMap<String, (u128, Vec<u8>)>,
}

/// The plugins whose bindings the crate in `folder` includes.
pub(crate) fn bound_by(folder: &Path) -> BTreeSet<String> {
    let sources =
        list_crate_files(folder).files.into_keys().filter(|file| file.extension().is_some_and(|it| it == "rs"));
    sources.flat_map(|file| bound_plugins(&file, &read_bytes(&file, u64::MAX).unwrap_or_default())).collect()
}

impl Binder {
    /// Brings one plugin's bindings in the crate in `folder` up to date. Returns whether they changed.
    pub(crate) fn write(&mut self, folder: &Path, plugin: &str, owner: &Owner) -> Result<bool, ProjectError> {
        let file = folder.join(FOLDER).join(plugin).with_extension("rs");
        let present = read_bytes(&file, u64::MAX).ok();
        let source = match owner {
            Owner::Built(library) => self.describe(plugin, library)?,
            // The running game keeps the last good library too.
            Owner::Failing if present.is_some() => return Ok(false),
            Owner::Failing => compile_error(&format!(
                "the plugin `{plugin}` has no bindings until it builds; fix its errors first. \
                 If the two plugins include each other's bindings, write the views of one by hand"
            )),
            Owner::Absent => compile_error(&format!(
                "this game has no plugin `{plugin}`; check the name, or add it with `kumiki add {plugin}`"
            )),
        };
        if present.as_ref() == Some(&source) {
            return Ok(false);
        }
        fs::create_dir_all(folder.join(FOLDER))
            .and_then(|()| write_atomically(&file, &source))
            .map_err(cannot("write", &file))?;
        Ok(true)
    }

    /// Uses another process, because this one may be a running game, which must not load every build twice.
    fn describe(&mut self, plugin: &str, library: &Path) -> Result<Vec<u8>, ProjectError> {
        let hash = content_hash(&fs::read(library).map_err(cannot("read", library))?);
        if let Some((_, source)) = self.known.get(plugin).filter(|(known, _)| *known == hash) {
            return Ok(source.clone());
        }
        let run = |engine| Command::new(engine).args(["bindings", "--"]).arg(library).stdin(Stdio::null()).output();
        let output = own_executable().and_then(run).map_err(cannot("describe", library))?;
        if !output.status.success() {
            let cause = String::from_utf8_lossy(&output.stderr);
            return Ok(compile_error(&format!(
                "the plugin `{plugin}` has no bindings, since it does not load: {cause}"
            )));
        }
        self.known.insert(plugin.to_owned(), (hash, output.stdout.clone()));
        Ok(output.stdout)
    }
}

fn compile_error(message: &str) -> Vec<u8> {
    format!("compile_error!({message:?});\n").into_bytes()
}
