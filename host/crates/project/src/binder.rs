//! Writes the bindings that plugins include, with `kumiki::bindings!` or `#include <bindings/NAME.h>`.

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
    /// Each file's last content, with the hash of the library that it describes.
    known: BTreeMap<String, (u128, Vec<u8>)>,
}

/// The file names of the bindings that the sources in `folder` include.
pub(crate) fn bound_by(folder: &Path) -> BTreeSet<String> {
    let in_file = |file: PathBuf| {
        let source = || read_bytes(&file, u64::MAX).unwrap_or_default();
        match file.extension().and_then(|it| it.to_str()) {
            Some("rs") => bound_plugins(&file, &source()).into_iter().map(|plugin| plugin + ".rs").collect(),
            Some("c" | "cc" | "cpp" | "cxx" | "h" | "hpp") => included_bindings(&String::from_utf8_lossy(&source())),
            _ => Vec::new(),
        }
    };
    list_crate_files(folder).files.into_keys().flat_map(in_file).collect()
}

fn included_bindings(source: &str) -> Vec<String> {
    let included = |line: &str| {
        let header =
            line.trim_start_matches([' ', '\t', '\u{feff}']).strip_prefix('#')?.trim_start().strip_prefix("include")?;
        let file = header.split(['<', '>', '"']).nth(1)?.strip_prefix("bindings/")?;
        let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        matches!(file.split_once('.')?, (name, "h" | "hpp") if is_name(name)).then(|| file.to_owned())
    };
    source.lines().filter_map(included).collect()
}

pub(crate) fn plugin_of(bindings_file: &str) -> &str {
    bindings_file.split('.').next().unwrap_or_default()
}

impl Binder {
    /// Brings one file of bindings of the plugin in `folder` up to date. Returns whether it changed.
    pub(crate) fn write(&mut self, folder: &Path, name: &str, owner: &Owner) -> Result<bool, ProjectError> {
        let (file, plugin) = (folder.join(FOLDER).join(name), plugin_of(name));
        let present = read_bytes(&file, u64::MAX).ok();
        let source = match owner {
            Owner::Built(library) => self.describe(name, library)?,
            // The running game keeps the last good library too.
            Owner::Failing if present.is_some() => return Ok(false),
            Owner::Failing => compile_error(
                name,
                &format!(
                    "the plugin `{plugin}` has no bindings until it builds; fix its errors first. \
                 If the two plugins include each other's bindings, write the views of one by hand"
                ),
            ),
            Owner::Absent => compile_error(
                name,
                &format!("this game has no plugin `{plugin}`; check the name, or add it with `kumiki add {plugin}`"),
            ),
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
    fn describe(&mut self, name: &str, library: &Path) -> Result<Vec<u8>, ProjectError> {
        let hash = content_hash(&fs::read(library).map_err(cannot("read", library))?);
        if let Some((_, source)) = self.known.get(name).filter(|(known, _)| *known == hash) {
            return Ok(source.clone());
        }
        let (plugin, language) = match name.split_once('.').unwrap_or_default() {
            (plugin, "h") => (plugin, "c"),
            (plugin, "hpp") => (plugin, "c++"),
            (plugin, _) => (plugin, "rust"),
        };
        let run = |engine| {
            Command::new(engine).args(["bindings", "--lang", language, "--"]).arg(library).stdin(Stdio::null()).output()
        };
        let output = own_executable().and_then(run).map_err(cannot("describe", library))?;
        if !output.status.success() {
            let cause = String::from_utf8_lossy(&output.stderr);
            return Ok(compile_error(
                name,
                &format!("the plugin `{plugin}` has no bindings, since it does not load: {cause}"),
            ));
        }
        self.known.insert(name.to_owned(), (hash, output.stdout.clone()));
        Ok(output.stdout)
    }
}

fn compile_error(name: &str, message: &str) -> Vec<u8> {
    if name.ends_with(".rs") { format!("compile_error!({message:?});\n") } else { format!("#error {message:?}\n") }
        .into_bytes()
}
