//! Where a player's settings and saves are kept.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use kumiki_assets::Settings;
use kumiki_base::files::is_windows_device;
use kumiki_base::{Diagnostic, Result, diagnostic};

use crate::PlayOptions;

/// The folder is created when something is first written to it.
pub struct ProfileFolder {
    path: PathBuf,
    is_temporary: bool,
}

impl ProfileFolder {
    pub fn choose(options: &PlayOptions) -> Result<Self> {
        // A replay has the profile of its recording, and neither reads nor writes the player's.
        let is_replay = options.replay.is_some();
        if let Some(path) = options.supervised.as_ref().or(options.profile.as_ref().filter(|_| !is_replay)) {
            return Ok(Self { path: path.clone(), is_temporary: false });
        }
        if options.headless || is_replay {
            let name = format!("kumiki-profile-{:016x}", RandomState::new().hash_one(()));
            return Ok(Self { path: std::env::temp_dir().join(name), is_temporary: true });
        }
        Ok(Self { path: user_folder(&Settings::read(&options.dir).map_err(Diagnostic::join)?)?, is_temporary: false })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for ProfileFolder {
    fn drop(&mut self) {
        if self.is_temporary {
            // Usually it was never created.
            _ = std::fs::remove_dir_all(&self.path);
        }
    }
}

/// A game's profile folder in the user's data folder.
pub fn user_folder(Settings { id, name, .. }: &Settings) -> Result<PathBuf> {
    let folders = directories::BaseDirs::new()
        .ok_or_else(|| diagnostic!("cannot find the user's data folder").help("name one with --profile"))?;
    Ok(folders.data_dir().join("kumiki").join(folder_name(if id.is_empty() { name } else { id })))
}

/// Turns a game's name into a single, safe path component.
fn folder_name(game: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || " -".contains(letter);
    let name: String = game.trim().chars().take(60).map(|letter| if is_plain(letter) { letter } else { '_' }).collect();
    // Windows also drops a space at the end.
    if name.is_empty() || name.ends_with(' ') || is_windows_device(&name) { name + "_" } else { name }
}

#[cfg(test)]
mod tests {
    use super::folder_name;

    #[test]
    fn a_games_name_cannot_lead_out_of_the_data_folder() {
        assert_eq!(["../x", "C:\\y", "", "組木 2", "Con"].map(folder_name), ["___x", "C__y", "_", "組木 2", "Con_"]);
    }
}
