//! Reading a mod's manifest, `mod.toml`.

use std::path::PathBuf;
use std::sync::Arc;

use kumiki::Field;
use kumiki_assets::{Checker, Source, offset_of};
use kumiki_base::{Diagnostic, Result, diagnostic};
use kumiki_sim::Need;
use semver::Version;

pub const MOD_FILE: &str = "mod.toml";

#[derive(Clone)]
pub struct Mod {
    pub folder: PathBuf,
    pub name: String,
    pub version: Version,
    pub is_active: bool,
    /// The other mods and the game's plugins that this mod depends on.
    pub needs: Vec<Need>,
    /// Mods that are ordered before this one if they are present.
    pub after: Vec<String>,
    /// The parsed manifest. Its `[prefabs]` table holds the changes to prefabs.
    pub source: Arc<Source>,
}

#[derive(Default, Field)]
struct RawManifest {
    name: Option<String>,
    version: Option<String>,
    active: Option<bool>,
    needs: Vec<String>,
    after: Vec<String>,
}

/// Keys that are allowed beside those of `RawManifest`. All but the first two are only informational.
const OTHER_KEYS: [&str; 7] = ["format", "prefabs", "description", "author", "authors", "license", "homepage"];

impl Mod {
    pub(super) fn read(folder: PathBuf) -> Result<Self> {
        let file = folder.join(MOD_FILE);
        if !file.exists() {
            return Err(diagnostic!("it has no {MOD_FILE}").help("add one that gives its `name` and `version`"));
        }
        let source = Arc::new(Source::read(&file)?);
        let (mut checker, top) = (Checker::new(&source), source.root());
        let raw: RawManifest = checker.fields(top, &OTHER_KEYS);
        let version = raw.version.as_deref().map_or(Some(Version::new(0, 0, 0)), parse_version);
        if version.is_none() {
            checker
                .error(offset_of(top, "version"), diagnostic!("write the version as three numbers, such as \"1.0.0\""));
        }
        let needs = raw.needs.iter().map(|need| Need::parse(need));
        let needs =
            needs.filter_map(|need| need.map_err(|why| checker.error(offset_of(top, "needs"), why)).ok()).collect();
        let is_tables = |item: &toml_edit::Item| {
            item.as_table_like().is_some_and(|all| all.iter().all(|(_, it)| it.is_table_like()))
        };
        if !top.get("prefabs").is_none_or(is_tables) {
            checker.error(
                offset_of(top, "prefabs"),
                diagnostic!("write the changes to each prefab under a line `[prefabs.NAME]`"),
            );
        }
        checker.finish(()).map_err(Diagnostic::join)?;
        let name = raw.name.unwrap_or_else(|| folder.file_name().unwrap_or_default().to_string_lossy().into_owned());
        let (version, is_active) = (version.unwrap_or(Version::new(0, 0, 0)), raw.active.unwrap_or(true));
        Ok(Self { folder, name, version, is_active, needs, after: raw.after, source })
    }

    /// Whether `name` is the name of this mod or of its folder. Hyphens count as underscores, as in plugin names.
    pub fn is_named(&self, name: &str) -> bool {
        let folder = self.folder.file_name().unwrap_or_default().to_string_lossy();
        [self.name.as_str(), &folder].iter().any(|own| own.replace('-', "_") == name.replace('-', "_"))
    }

    pub fn plugins(&self) -> PathBuf {
        self.folder.join("plugins")
    }

    pub fn assets(&self) -> PathBuf {
        self.folder.join("assets")
    }
}

/// Also accepts `1` and `1.2`.
fn parse_version(text: &str) -> Option<Version> {
    ["", ".0", ".0.0"].iter().find_map(|rest| Version::parse(&format!("{text}{rest}")).ok())
}
