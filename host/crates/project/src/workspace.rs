//! A game's workspace, as `cargo metadata` reports it. It is read again only when a manifest changes.

use std::path::{Path, PathBuf};

use cargo_metadata::{CrateType, MetadataCommand};
use kumiki_native::watch::StopSignal;

use crate::ProjectError;
use crate::cargo::Cargo;
use crate::disk::real_path;
use crate::progress::Progress;

pub(crate) struct Workspace {
    pub(crate) target_dir: PathBuf,
    members: Vec<Member>,
}

pub(crate) struct Member {
    /// The package id. Unlike the name, it cannot also refer to a dependency, such as `inventory`.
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
        if !output.succeeded {
            return Err(cargo.failure(&output.stderr));
        }
        let json = output.stdout.lines().last().unwrap_or_default();
        let metadata = MetadataCommand::parse(json).map_err(|error| cargo.failure(&error.to_string()))?;
        let dependencies = metadata.packages.iter().flat_map(|package| &package.dependencies);
        let shared: Vec<_> = dependencies.filter_map(|dependency| dependency.path.as_deref()).collect();
        let members = metadata.packages.iter().map(|package| {
            let folder = package.manifest_path.parent().unwrap_or(&package.manifest_path);
            let cdylib =
                package.targets.iter().find(|it| it.crate_types.contains(&CrateType::CDyLib) && !it.is_example());
            Member {
                id: package.id.repr.clone(),
                name: cdylib.map_or(package.name.as_str(), |target| &target.name).replace('-', "_"),
                is_cdylib: cdylib.is_some(),
                is_shared: shared.contains(&folder),
                real_folder: real_path(folder.as_ref()),
            }
        });
        Ok(Self { members: members.collect(), target_dir: metadata.target_directory.into() })
    }

    pub(crate) fn plugin_named(&self, name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.is_cdylib && member.name == name)
    }

    pub(crate) fn member_at(&self, folder: &Path) -> Option<&Member> {
        let folder = real_path(folder);
        self.members.iter().find(|member| member.real_folder == folder)
    }
}
