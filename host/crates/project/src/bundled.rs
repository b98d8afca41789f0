//! The plugins whose source is embedded in the executable, for `kumiki add` to write into a game.

use std::fs;
use std::path::Path;

use kumiki_base::files::write_atomically;
use toml_edit::{DocumentMut, Item, Table};

use crate::disk::create;
use crate::error::cannot;
use crate::{MANIFEST, PLUGINS, ProjectError};

pub(crate) struct Bundled {
    name: &'static str,
    /// Paths under the crate's folder, with their content.
    files: &'static [(&'static str, &'static [u8])],
    /// Its entries for `[profile.dev.package]`, without which it would be too slow to play with.
    profile: &'static str,
}

const BUNDLED: &[Bundled] = &[Bundled {
    name: "physics",
    files: include!(concat!(env!("OUT_DIR"), "/physics_files.rs")),
    profile: include_str!("../templates/physics-profile.toml"),
}];

impl Bundled {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        BUNDLED.iter().find(|bundled| bundled.name == name)
    }

    pub(crate) fn add_to(&self, game: &Path, manifest: &str) -> Result<(), ProjectError> {
        let folder = game.join(PLUGINS).join(self.name);
        let workspace = game.join(MANIFEST);
        let optimized = self.with_profile(&workspace)?;
        let mut manifest = parse(manifest);
        for &(name, content) in self.files {
            if name == MANIFEST {
                // The rest of the bundled manifest inherits from the engine's workspace, which the game does not have.
                manifest["dependencies"] = parse(&String::from_utf8_lossy(content))["dependencies"].clone();
            } else {
                create(&folder.join(name), content)?;
            }
        }
        write_atomically(&workspace, optimized.as_bytes()).map_err(cannot("write", &workspace))?;
        // The manifest comes last, since it is what makes a running `kumiki dev` build the crate.
        create(&folder.join(MANIFEST), manifest.to_string())
    }

    /// Returns the workspace manifest with this plugin's profile entries added. The game's own entries are kept.
    fn with_profile(&self, workspace: &Path) -> Result<String, ProjectError> {
        let invalid = |message: String| ProjectError::Cargo { manifest: workspace.to_owned(), message };
        let text = fs::read_to_string(workspace).map_err(cannot("read", workspace))?;
        let mut manifest = text.parse::<DocumentMut>().map_err(|error| invalid(error.to_string()))?;
        let mut section = Table::new();
        section.set_implicit(true);
        let mut table = manifest.as_item_mut().as_table_like_mut();
        for key in ["profile", "dev", "package"] {
            table =
                table.and_then(|table| table.entry(key).or_insert(Item::Table(section.clone())).as_table_like_mut());
        }
        let packages = table.ok_or_else(|| invalid("`profile.dev.package` is not a table".to_owned()))?;
        for (package, settings) in parse(self.profile).iter() {
            packages.entry(package).or_insert(settings.clone());
        }
        Ok(manifest.to_string())
    }
}

fn parse(embedded: &str) -> DocumentMut {
    embedded.parse().expect("the embedded manifests are valid")
}
