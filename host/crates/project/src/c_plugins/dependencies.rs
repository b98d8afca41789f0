//! The headers that each source file has included, as the compiler lists them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::{BUILD_FOLDER, plugin_name};
use crate::disk::real_path;

pub(super) const EXTENSION: &str = "d";

/// The files that a rule in Make's syntax depends on.
pub(super) fn read(game: &Path, rule: &Path) -> Vec<PathBuf> {
    let rule = fs::read_to_string(game.join(rule)).unwrap_or_default();
    parse(&rule).into_iter().map(|file| game.join(file)).collect()
}

fn parse(rule: &str) -> Vec<String> {
    let files = rule.split_once(": ").map_or("", |(_, files)| files);
    let files = files.replace("\\\r\n", " ").replace("\\\n", " ").replace("\\ ", "\0");
    files.split_ascii_whitespace().map(|file| file.replace('\0', " ").replace("\\#", "#").replace("$$", "$")).collect()
}

/// The user's headers that a plugin's last development build has included from outside its folder.
pub(crate) fn outside_headers(game: &Path, folder: &Path) -> BTreeSet<PathBuf> {
    let rules =
        game.join(BUILD_FOLDER).join("dev").join(plugin_name(folder)).read_dir().into_iter().flatten().flatten();
    let rules = rules.map(|entry| entry.path()).filter(|file| file.extension().is_some_and(|it| it == EXTENSION));
    let inside = [folder, &game.join(".kumiki")].map(real_path);
    let headers = rules.flat_map(|rule| read(game, &rule)).map(|file| real_path(&file));
    headers.filter(|file| !inside.iter().any(|it| file.starts_with(it))).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_rule_gives_its_files_without_their_escapes() {
        let rule = "object: a.c my\\ folder/b\\#1.h \\\r\n C:\\x\\$$y.h\n";
        assert_eq!(super::parse(rule), ["a.c", "my folder/b#1.h", "C:\\x\\$y.h"]);
    }
}
