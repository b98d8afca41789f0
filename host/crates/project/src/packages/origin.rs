//! Where each added plugin came from, as `kumiki.lock` records it.

use std::path::{Path, PathBuf};

use kumiki_base::{Result, diagnostic};
use toml_edit::{DocumentMut, Item, Table, value};

use super::git::without_credentials;
use crate::disk::real_path;
use crate::manifest::read_toml;
use crate::name::check_plugin_name;

pub(super) const LOCK_FILE: &str = "kumiki.lock";
const HEADING: &str = "# Where `kumiki add` got each plugin, for `kumiki update`. Commit this file.\n\n";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Bundled,
    /// `rev` is a branch, a tag or a commit. Without one, the repository's default branch is used.
    Git {
        url: String,
        rev: Option<String>,
    },
    Path(PathBuf),
}

impl std::fmt::Display for Origin {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Bundled => out.write_str("the engine"),
            Self::Git { url, .. } => write!(out, "{:?}", without_credentials(url)),
            Self::Path(folder) => write!(out, "{}", folder.display()),
        }
    }
}

pub(super) struct Lock {
    game: PathBuf,
    document: DocumentMut,
}

impl Lock {
    pub(super) fn read(game: &Path) -> Result<Self> {
        let file = game.join(LOCK_FILE);
        let document = if file.exists() { read_toml(&file)? } else { DocumentMut::new() };
        Ok(Self { game: real_path(game), document })
    }

    pub(super) fn origins(&self) -> Result<Vec<(String, Origin)>> {
        let origin = |(name, entry): (&str, &Item)| {
            check_plugin_name(name).map_err(|error| diagnostic!("{error}"))?;
            let text = |key: &str| entry.get(key).and_then(Item::as_str);
            let origin = match (text("git"), text("path"), text("bundled")) {
                (Some(url), None, None) => Origin::Git { url: url.to_owned(), rev: text("rev").map(str::to_owned) },
                (None, Some(path), None) => Origin::Path(self.game.join(path)),
                (None, None, Some(_)) => Origin::Bundled,
                _ => {
                    return Err(diagnostic!(
                        "`[{name}]` needs exactly one of `git`, `path` and `bundled`, as a string"
                    ));
                }
            };
            Ok((name.to_owned(), origin))
        };
        self.document
            .iter()
            .map(origin)
            .collect::<Result<_>>()
            .map_err(|error| error.in_file(self.game.join(LOCK_FILE)))
    }

    pub(super) fn set(&mut self, name: &str, origin: &Origin, commit: Option<&str>) {
        let entries = match origin {
            Origin::Bundled => vec![("bundled", Some(env!("CARGO_PKG_VERSION").to_owned()))],
            Origin::Git { url, rev } => {
                vec![
                    ("git", Some(without_credentials(url))),
                    ("rev", rev.clone()),
                    ("commit", commit.map(str::to_owned)),
                ]
            }
            Origin::Path(folder) => {
                let relative = pathdiff::diff_paths(real_path(folder), &self.game).unwrap_or_else(|| real_path(folder));
                vec![("path", Some(relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")))]
            }
        };
        let mut table: Table = entries.into_iter().filter_map(|(key, text)| Some((key, value(text?)))).collect();
        match self.document.get(name).and_then(Item::as_table) {
            Some(old) => *table.decor_mut() = old.decor().clone(),
            None if self.document.is_empty() => table.decor_mut().set_prefix(HEADING),
            None => {}
        }
        self.document[name] = Item::Table(table);
    }

    /// Returns whether it had the plugin.
    pub(super) fn remove(&mut self, name: &str) -> bool {
        self.document.remove(name).is_some()
    }

    pub(super) fn to_file(&self) -> (PathBuf, Vec<u8>) {
        (self.game.join(LOCK_FILE), self.document.to_string().into_bytes())
    }
}
