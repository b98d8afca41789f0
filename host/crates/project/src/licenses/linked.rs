//! Asking cargo which crates end up in a package's library or executable.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::process::Command;

use cargo_metadata::{MetadataCommand, Package};

/// Metadata from a crate's manifest. Missing fields are empty.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Crate {
    pub name: String,
    pub version: String,
    /// An SPDX expression.
    pub license: String,
    pub license_file: String,
    pub authors: Vec<String>,
    pub repository: String,
    pub folder: PathBuf,
}

/// The crates that are linked into `packages` for `target`, except local ones that declare no license.
///
/// `cargo` creates a command that runs a cargo subcommand in the packages' workspace.
pub fn linked_crates(cargo: impl Fn(&str) -> Command, packages: &[&str], target: &str) -> io::Result<BTreeSet<Crate>> {
    // Only `cargo tree` knows which features are on, and only `cargo metadata` knows where the sources are.
    let mut tree = cargo("tree");
    tree.args(["--edges=normal,no-proc-macro", "--prefix=none", "--color=never", "--target", target]);
    let tree = output_of(tree.args(packages.iter().flat_map(|package| ["--package", package])))?;
    let is_linked = |it: &Crate| {
        let (name, version) = (it.name.as_str(), format!("v{}", it.version));
        tree.lines().any(|line| line.split(' ').take(2).eq([name, &version]))
    };
    let metadata = output_of(cargo("metadata").args(["--format-version=1", "--filter-platform", target]))?;
    let described = MetadataCommand::parse(metadata).map_err(io::Error::other)?.packages.into_iter();
    let licensed = described.filter(|it| it.source.is_some() || it.license.is_some() || it.license_file.is_some());
    Ok(licensed.map(read_crate).filter(is_linked).collect())
}

fn read_crate(package: Package) -> Crate {
    Crate {
        name: package.name.into_inner(),
        version: package.version.to_string(),
        license: package.license.unwrap_or_default(),
        license_file: package.license_file.unwrap_or_default().into(),
        authors: package.authors,
        repository: package.repository.unwrap_or_default(),
        folder: package.manifest_path.with_file_name("").into(),
    }
}

fn output_of(command: &mut Command) -> io::Result<String> {
    let output = command.output().map_err(|error| io::Error::other(format!("cannot run cargo: {error}")))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim_end())),
    }
}
