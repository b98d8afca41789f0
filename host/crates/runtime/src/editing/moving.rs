//! Renaming or moving an asset, and fixing the files that name it.

use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use kumiki_assets::{AssetFolders, resolve_dots};
use kumiki_base::{Context, Result, diagnostic};
use kumiki_scene::Instances;
use kumiki_scene::documents::{TextFile, TomlValue};
use kumiki_scene::template::prefab_file;
use toml_edit::visit::{self, Visit};
use toml_edit::{Document, Formatted, Item};

use crate::Game;

/// The formats that name other files by paths that are relative to their own.
const RELATIVE_FORMATS: [&str; 8] = ["gltf", "tmx", "tmj", "tsx", "tsj", "tx", "ldtk", "ldtkl"];

#[derive(Default)]
pub struct Moved {
    /// The files that were changed to name the new path.
    pub fixed: Vec<PathBuf>,
    /// Source files that have the old path in quotes, which are left to their author.
    pub mentions: Vec<PathBuf>,
}

struct Move<'a> {
    from: &'a str,
    to: &'a str,
    folders: &'a AssetFolders,
}

impl Game {
    /// Moves a file or a folder within `assets`. Clears the undo history, whose steps name the old path.
    pub fn move_asset(&mut self, from: &str, to: &str) -> Result<Moved> {
        self.simulation
            .is_editing()
            .then_some(())
            .context("an asset can be moved only under `kumiki edit`, while nothing plays")?;
        if let Some(file) = self.documents().unsaved().next() {
            return Err(diagnostic!("{file} has unsaved edits, and may name the asset").help("save first"));
        }
        let (folders, from) = (self.simulation.assets().folders().clone(), &resolve_dots(from)?);
        let (old, new) = (folders.locate(from).context(format_args!("{from}"))?, folders.new_file(to)?);
        let change = Move { from, to, folders: &folders };
        let home = |path: &str| {
            ["scenes/", "prefabs/"].iter().position(|it| path.starts_with(it)).filter(|_| path.ends_with(".toml"))
        };
        if folders.list("").iter().any(|path| change.moved(path).is_some_and(|new| home(&new) != home(path))) {
            return Err(diagnostic!("a scene must be a .toml file in scenes/, and a prefab one in prefabs/"));
        }
        let rewritten = change.rewritten_files()?;
        let mentions = change.mentions();
        let undo = |count: usize| {
            rewritten[..count]
                .iter()
                .for_each(|(file, _)| _ = TextFile::read(&file.path).and_then(|it| it.replace(&file.text)))
        };
        for (index, (file, text)) in rewritten.iter().enumerate() {
            file.replace(text).inspect_err(|_| undo(index))?;
        }
        let renamed = new.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::rename(&old, &new));
        renamed.inspect_err(|_| undo(rewritten.len())).context(format_args!("cannot move {from}"))?;

        self.simulation.split::<Instances>().0.documents_mut().close_all();
        (self.workspace.stacks, self.workspace.set_aside) = Default::default();
        let renamed = |name: &str| change.moved(name).or_else(|| change.scene(name)).unwrap_or_else(|| name.to_owned());
        self.workspace.last_scene = renamed(&self.workspace.last_scene);
        self.open_in_editor(&renamed(self.workspace.opened().unwrap_or_default()))?;
        Ok(Moved { fixed: rewritten.into_iter().map(|(file, _)| file.path).collect(), mentions })
    }
}

impl Move<'_> {
    /// The new path of an asset, or of a part of one, if it moves.
    fn moved(&self, path: &str) -> Option<String> {
        let path = resolve_dots(path).ok()?;
        let rest = path.strip_prefix(self.from).filter(|rest| rest.is_empty() || rest.starts_with(['/', '#']))?;
        // A word that happens to be the name of a folder is no path.
        path.contains('.').then(|| format!("{}{rest}", self.to))
    }

    fn scene(&self, name: &str) -> Option<String> {
        Some(self.moved(&format!("scenes/{name}.toml"))?.strip_prefix("scenes/")?.strip_suffix(".toml")?.to_owned())
    }

    fn prefab(&self, name: &str) -> Option<String> {
        let new = self.moved(&prefab_file(self.folders, name).name())?;
        Some(new.strip_prefix("prefabs/").and_then(|it| it.strip_suffix(".toml")).map_or(new.clone(), str::to_owned))
    }

    /// Each file that needs a change, with its new text. Fails if a TOML file is broken, and so cannot be checked.
    fn rewritten_files(&self) -> Result<Vec<(TextFile, String)>> {
        let own = self.folders.list("").into_iter().filter_map(|path| Some((self.folders.locate(&path).ok()?, path)));
        let mut all = Vec::new();
        for (file, path) in own.chain([(self.folders.game().join("kumiki.toml"), String::new())]) {
            let ending = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            if ending != "toml" && !RELATIVE_FORMATS.contains(&&*ending) {
                continue;
            }
            let file = TextFile::read(&file)?;
            let mut edits = if ending == "toml" { self.in_toml(&file)? } else { self.in_quotes(&path, &file.text) };
            edits.sort_by_key(|edit| edit.0.start);
            let mut text = file.text.clone();
            edits.into_iter().rev().for_each(|(range, new)| text.replace_range(range, &new));
            all.extend((text != file.text).then_some((file, text)));
        }
        Ok(all)
    }

    fn in_toml(&self, file: &TextFile) -> Result<Vec<(Range<usize>, String)>> {
        struct Strings<'d>(&'d str, Vec<(&'d str, &'d Formatted<String>)>);
        impl<'d> Visit<'d> for Strings<'d> {
            fn visit_table_like_kv(&mut self, key: &'d str, node: &'d Item) {
                let outer = std::mem::replace(&mut self.0, key);
                visit::visit_table_like_kv(self, key, node);
                self.0 = outer;
            }

            fn visit_string(&mut self, node: &'d Formatted<String>) {
                self.1.push((self.0, node));
            }
        }
        let document = Document::parse(&*file.text);
        let document = document.map_err(|_| {
            diagnostic!("{} is not valid TOML, and may name the asset", file.path.display()).help("fix it first")
        })?;
        let mut strings = Strings("", Vec::new());
        strings.visit_table(document.as_table());
        let edits = strings.1.into_iter().filter_map(|(key, text)| {
            let new = match key {
                "name" | "parent" | "id" | "layer" | "text" => None,
                "prefab" => self.prefab(text.value()),
                "scene" => self.scene(text.value()),
                _ => self.moved(text.value()),
            };
            Some((text.span()?, TomlValue::Text(new?).to_string()))
        });
        Ok(edits.collect())
    }

    /// The quoted paths in the asset at `path` that no longer lead to their files once either end has moved.
    fn in_quotes(&self, path: &str, text: &str) -> Vec<(Range<usize>, String)> {
        let new_path = self.moved(path).unwrap_or_else(|| path.to_owned());
        let is_xml = text.trim_start().starts_with('<');
        let escapes: &[(&str, &str)] = match () {
            () if is_xml => &[("&", "&amp;"), ("'", "&apos;")],
            () if path.ends_with(".gltf") => &[("%", "%25"), (" ", "%20")],
            () => &[],
        };
        let quotes: Vec<usize> = text.match_indices('"').map(|it| it.0).collect();
        let edits = quotes.windows(2).map(|ends| ends[0] + 1..ends[1]).filter_map(|range| {
            let written =
                Some(&text[range.clone()]).filter(|it| it.len() < 1024 && it.contains('.'))?.replace("\\/", "/");
            let written = escapes.iter().rev().fold(written, |text, (plain, escaped)| text.replace(escaped, plain));
            let target = resolve_dots(&format!("{path}/../{written}")).ok()?;
            let new_target = self.moved(&target).or_else(|| (new_path != path).then(|| target.clone()))?;
            let new =
                Some(relative(&new_path, &new_target)).filter(|new| *new != written && self.folders.has(&target))?;
            Some((range, escapes.iter().fold(new, |text, (plain, escaped)| text.replace(plain, escaped))))
        });
        edits.collect()
    }

    fn mentions(&self) -> Vec<PathBuf> {
        let short = self.from.strip_suffix(".toml").and_then(|it| it.split_once('/')).map(|it| format!("\"{}\"", it.1));
        let needles = [Some(format!("\"{}", self.from)), short];
        let (mut found, mut folders) = (Vec::new(), vec![self.folders.game().join("plugins")]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten().filter(|it| it.file_name() != "target") {
                let is_source = entry
                    .path()
                    .extension()
                    .is_some_and(|it| ["rs", "c", "h", "cpp", "hpp"].iter().any(|known| it == *known));
                let text = is_source.then(|| fs::read_to_string(entry.path()).ok()).flatten().unwrap_or_default();
                found.extend(needles.iter().flatten().any(|needle| text.contains(needle)).then(|| entry.path()));
                folders.extend(entry.file_type().is_ok_and(|it| it.is_dir()).then(|| entry.path()));
            }
        }
        found.sort();
        found
    }
}

/// The path by which the file `from` names the file `to`.
fn relative(from: &str, to: &str) -> String {
    let (from, to): (Vec<&str>, Vec<&str>) = (from.split('/').collect(), to.split('/').collect());
    let shared = from[..from.len() - 1].iter().zip(&to).take_while(|(a, b)| a == b).count();
    "../".repeat(from.len() - 1 - shared) + &to[shared..].join("/")
}
