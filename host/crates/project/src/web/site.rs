//! All that a browser downloads: the page, its scripts, and the game's files in compressed parts.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use flate2::Compression;
use flate2::write::GzEncoder;
use kumiki_assets::Settings;
use kumiki_base::Diagnostic;
use kumiki_base::files::content_hash;
use kumiki_native::mods::{MOD_FILE, Mod, Skipped, find_mods, sort_mods};
use kumiki_native::plugins::folder::list_libraries;
use kumiki_native::watch::StopSignal;
use serde_json::{Value, json};

use super::plugins::PluginBuilder;
use super::{Engine, Purpose, short_hash};
use crate::api::ApiFiles;
use crate::describe::read_library;
use crate::error::cannot;
use crate::licenses::Crate;
use crate::pack::{ASSETS, Copier};
use crate::{PLUGINS, ProjectError, SETTINGS};

const PAGE: ApiFiles = include!(concat!(env!("OUT_DIR"), "/web_page.rs"));
pub(super) const INDEX: &str = "index.html";
/// Game sites limit both the number of files and the size of each.
const PART_BYTES: usize = 16 << 20;

pub(crate) struct Site {
    /// By their paths below the site's folder.
    pub files: BTreeMap<String, Arc<[u8]>>,
    /// What the page is told of the game. Its form is `Manifest` in `page/download.js`.
    pub(super) manifest: Value,
}

/// Builds one game repeatedly, and keeps enough state to skip what has not changed.
pub(crate) struct SiteBuilder {
    pub(super) game: PathBuf,
    purpose: Purpose,
    /// No asset is read from these folders.
    forbidden: Vec<PathBuf>,
    /// For the game and for each mod, by its folder.
    builders: BTreeMap<PathBuf, PluginBuilder>,
    /// In load order.
    mods: Vec<Mod>,
    /// The compressed parts of the last site, by their paths.
    parts: BTreeMap<String, Arc<[u8]>>,
}

impl SiteBuilder {
    pub(crate) fn new(game: &Path, purpose: Purpose, forbidden: &[&Path]) -> Result<Self, ProjectError> {
        let (game, forbidden) =
            (path::absolute(game).map_err(cannot("read", game))?, forbidden.iter().map(PathBuf::from));
        let (builders, mods, parts) = Default::default();
        Ok(Self { game, purpose, forbidden: forbidden.collect(), builders, mods, parts })
    }

    /// Builds the plugins. Returns the errors that the user must fix, each with a first line that can stand alone.
    pub(crate) fn build(&mut self, stop: &StopSignal) -> Result<Vec<String>, ProjectError> {
        let mut errors = self.build_folder(&self.game.clone(), stop)?;
        // Mods are built against the game's plugins, so their errors would only follow from these.
        if !errors.is_empty() {
            self.mods.retain(|it| it.folder.join(MOD_FILE).exists());
            return Ok(errors);
        }
        let (mut mods, mut skipped, mut versions) = (Vec::new(), Skipped::new(), BTreeMap::new());
        for (folder, read) in find_mods(&self.game) {
            match (read, self.mods.iter().find(|it| it.folder == folder && folder.join(MOD_FILE).exists())) {
                (Ok(read), _) => mods.push(read),
                (Err(why), Some(active)) => {
                    errors.push(format!("the mod {} stays as it was: {why}", folder.display()));
                    mods.push(active.clone());
                }
                (Err(why), None) => _ = skipped.insert(folder, why),
            }
        }
        if mods.iter().any(|it| it.is_active && !it.needs.is_empty()) {
            let folder = self.game.join(PLUGINS);
            for library in list_libraries(&folder).map_err(cannot("read", &folder))? {
                let module = read_library(&library)?;
                versions.insert(module.name().to_owned(), module.version.clone());
            }
        }
        self.mods = sort_mods(&Vec::from_iter(&mods), &versions, &mut skipped).into_iter().cloned().collect();
        errors.extend(skipped.iter().map(|(folder, why)| format!("the mod {} is skipped: {why}", folder.display())));
        for folder in Vec::from_iter(self.mods.iter().map(|it| it.folder.clone())) {
            errors.extend(self.build_folder(&folder, stop)?);
        }
        Ok(errors)
    }

    fn build_folder(&mut self, folder: &Path, stop: &StopSignal) -> Result<Vec<String>, ProjectError> {
        let profile = if self.purpose == Purpose::Pack { "release" } else { "dev" };
        let builder = self.builders.remove(folder).map_or_else(|| PluginBuilder::new(folder, profile), Ok)?;
        self.builders.entry(folder.to_owned()).or_insert(builder).build(stop)
    }

    pub(crate) fn linked_crates(&self) -> Result<BTreeSet<Crate>, ProjectError> {
        let all: Result<Vec<_>, _> = self.builders.values().map(|builder| builder.web.linked_crates()).collect();
        Ok(all?.into_iter().flatten().collect())
    }

    /// The site as of the last build. The page shows the `errors` over the game.
    pub(crate) fn site(&mut self, engine: &Engine, errors: &[String]) -> Result<Site, ProjectError> {
        let settings = Settings::read(&self.game).map_err(Diagnostic::join)?;
        let scripts =
            PAGE.iter().copied().filter(|(name, _)| *name != INDEX).chain([("engine.js", &engine.script[..])]);
        let folder = short_hash(&Vec::from_iter(scripts.clone().map(|it| it.1).chain([&engine.module[..]])).concat());
        let folder = format!("engine-{folder}");
        // With the ending .gz, some servers would add a header that makes the browser unpack it too.
        let scripts = scripts.chain([("engine.bin", &engine.module[..])]);
        let mut files = BTreeMap::from_iter(scripts.map(|(name, bytes)| (format!("{folder}/{name}"), bytes.into())));

        let parts = self.compress(self.game_files()?);
        files.extend(self.parts.clone());
        let mut manifest = json!({
            "id": if settings.id.is_empty() { &settings.name } else { &settings.id },
            "engine": { "url": format!("{folder}/engine.bin"), "size": engine.module.len() },
            "parts": parts,
            "mods": Vec::from_iter(self.mods.iter().map(|it| self.site_path(&it.folder.join(MOD_FILE)))),
        });
        if let Purpose::Dev { scene, seed } = &self.purpose {
            manifest["dev"] = json!({ "scene": scene, "seed": seed.map(|it| it.to_string()), "errors": errors });
        }
        files.insert(INDEX.to_owned(), index(&settings.name, &folder, &manifest).as_bytes().into());
        Ok(Site { files, manifest })
    }

    fn site_path(&self, file: &Path) -> String {
        let parts = file.strip_prefix(&self.game).unwrap_or(file).iter().map(|part| part.to_string_lossy());
        Vec::from_iter(parts).join("/")
    }

    fn game_files(&self) -> Result<Vec<(String, Vec<u8>)>, ProjectError> {
        let (mut files, forbidden) = (Vec::new(), Vec::from_iter(self.forbidden.iter().map(PathBuf::as_path)));
        let settings = self.game.join(SETTINGS);
        files.push((self.site_path(&settings), fs::read(&settings).map_err(cannot("read", &settings))?));
        files.extend(self.mods.iter().map(|it| (self.site_path(&it.folder.join(MOD_FILE)), it.source.text().into())));
        // The game's assets folder may be a link to somewhere else, and so may a whole mod's folder.
        let mods = self.mods.iter().map(|it| (&it.folder, it.folder.clone()));
        for (folder, home) in [(&self.game, self.game.join(ASSETS))].into_iter().chain(mods) {
            let (assets, copier) = (folder.join(ASSETS), Copier::new([&self.game, &home], &forbidden));
            let listed = if assets.is_dir() { copier.list(&assets)? } else { Vec::new() };
            for file in listed.into_iter().filter(|path| path.is_file()) {
                files.push((self.site_path(&file), fs::read(&file).map_err(cannot("read", &file))?));
            }
            for (name, module) in self.builders.get(folder).into_iter().flat_map(|builder| &builder.modules) {
                files.push((self.site_path(&folder.join(PLUGINS).join(format!("{name}.wasm"))), module.clone()));
            }
        }
        Ok(files)
    }

    /// Fills `self.parts`, and describes them. Under `dev` each file is a part, so that a change sends only that file.
    fn compress(&mut self, files: Vec<(String, Vec<u8>)>) -> Vec<Value> {
        let (limit, level) =
            if self.purpose == Purpose::Pack { (PART_BYTES, Compression::best()) } else { (0, Compression::none()) };
        let (known, mut parts, mut files) = (std::mem::take(&mut self.parts), Vec::new(), files.into_iter().peekable());
        while files.peek().is_some() {
            let (mut content, mut listed) = (Vec::new(), Vec::new());
            while let Some((path, bytes)) = files.next_if(|it| listed.is_empty() || content.len() + it.1.len() < limit)
            {
                listed.push(json!({ "path": path, "size": bytes.len(), "hash": content_hash(&bytes) as u32 }));
                content.extend(bytes);
            }
            let url = format!("data/{}.bin", short_hash(&content));
            let compressed = known.get(&url).cloned().unwrap_or_else(|| gzip(&content, level).into());
            parts.push(json!({ "url": url, "size": compressed.len(), "files": listed }));
            self.parts.insert(url, compressed);
        }
        parts
    }
}

fn gzip(bytes: &[u8], level: Compression) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), level);
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("memory can be written")
}

fn index(title: &str, folder: &str, manifest: &Value) -> String {
    let (_, template) = PAGE.iter().find(|(name, _)| *name == INDEX).expect("the page is embedded");
    // In one pass, so that a name with a placeholder in it stays as it is.
    let fill = |(place, part): (usize, &str)| match part {
        _ if place % 2 == 0 => part.to_owned(),
        "title" => title.replace('&', "&amp;").replace('<', "&lt;"),
        "manifest" => manifest.to_string().replace('<', "\\u003c"),
        _ => folder.to_owned(),
    };
    String::from_utf8_lossy(template).split("@@").enumerate().map(fill).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_games_name_stays_text_in_the_page() {
        let name = "</title></script><script>alert(1)</script> <!-- &amp; @@folder@@";
        let page = index(name, "engine-1", &json!({ "id": name }));
        assert_eq!(page.matches('<').count(), index("", "engine-1", &json!({})).matches('<').count());
        assert!(page.contains("&lt;!-- &amp;amp; @@folder@@</title>"), "{page}");
        let manifest = page.split_once(r#"id="manifest">"#).unwrap().1.split_once("</script>").unwrap().0;
        assert_eq!(serde_json::from_str::<Value>(manifest).unwrap()["id"], name);
    }
}
