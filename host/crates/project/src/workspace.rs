//! What cargo says of a game's workspace. It is asked again only when a manifest changes.

use std::path::{Path, PathBuf};

use kumiki_native::watch::StopSignal;
use serde_json::Value;

use crate::ProjectError;
use crate::cargo::Cargo;
use crate::disk::real_path;
use crate::progress::Progress;

pub(crate) struct Workspace {
    pub(crate) target_dir: PathBuf,
    members: Vec<Member>,
}

pub(crate) struct Member {
    /// Unlike the name, this cannot also mean a dependency, such as `inventory`.
    pub(crate) id: String,
    /// The library's name, which is the plugin's.
    pub(crate) name: String,
    pub(crate) is_cdylib: bool,
    /// Another member depends on it.
    pub(crate) is_shared: bool,
    real_folder: PathBuf,
}

impl Workspace {
    pub(crate) fn describe(cargo: &Cargo, progress: &mut Progress, stop: &StopSignal) -> Result<Self, ProjectError> {
        let output = cargo.run(&["metadata", "--no-deps", "--format-version=1"], progress, stop)?;
        let Some(metadata) = output.messages.last().filter(|_| output.succeeded) else {
            return Err(cargo.failure(&output.remarks));
        };
        let packages = list(&metadata["packages"]);
        let dependencies = packages.iter().flat_map(|package| list(&package["dependencies"]));
        let shared: Vec<&Path> =
            dependencies.filter_map(|dependency| dependency["path"].as_str()).map(Path::new).collect();
        let members = packages.iter().map(|package| {
            let folder = package_folder(package);
            let cdylib = list(&package["targets"])
                .iter()
                .find(|target| has(&target["crate_types"], "cdylib") && !has(&target["kind"], "example"));
            Member {
                id: text(&package["id"]).to_owned(),
                name: text(&cdylib.unwrap_or(package)["name"]).replace('-', "_"),
                is_cdylib: cdylib.is_some(),
                is_shared: shared.contains(&folder),
                real_folder: real_path(folder),
            }
        });
        Ok(Self { target_dir: text(&metadata["target_directory"]).into(), members: members.collect() })
    }

    pub(crate) fn member_at(&self, folder: &Path) -> Option<&Member> {
        let folder = real_path(folder);
        self.members.iter().find(|member| member.real_folder == folder)
    }
}

pub(crate) fn package_folder(package: &Value) -> &Path {
    Path::new(text(&package["manifest_path"])).parent().unwrap_or(Path::new(""))
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn has(words: &Value, word: &str) -> bool {
    list(words).iter().any(|item| item == word)
}
