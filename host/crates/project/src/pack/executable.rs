//! The game's executable, which is the engine under the game's name.

use std::env::consts::EXE_SUFFIX;
use std::path::Path;
use std::{fs, io};

use kumiki_native::platform;

use super::record::RECORD_FILE;
use crate::ProjectError;
use crate::disk::entries;
use crate::error::cannot;

const MAX_NAME_BYTES: usize = 100;
const ICON: &str = "assets/icon.png";

/// Copies this executable into `pack`, and returns its file name there.
pub(super) fn install(pack: &Path, game: &str) -> Result<String, ProjectError> {
    let present = entries(pack)?.into_iter().map(|name| name.to_string_lossy().to_lowercase());
    let taken: Vec<String> = present.chain([RECORD_FILE.to_owned()]).collect();
    let name = file_stem(game, &taken) + EXE_SUFFIX;
    let copy = pack.join(&name);
    platform::own_executable().and_then(|engine| fs::copy(engine, &copy)).map_err(cannot("write", &copy))?;
    if cfg!(windows) {
        let edited = fs::read(&copy).and_then(|program| for_players(program, &pack.join(ICON)));
        edited.and_then(|program| fs::write(&copy, program)).map_err(cannot("write", &copy))?;
    }
    Ok(name)
}

/// Keeps a Windows program from opening a console, and gives it the icon if there is one.
fn for_players(program: Vec<u8>, icon: &Path) -> io::Result<Vec<u8>> {
    let mut program = editpe::Image::parse(program).map_err(io::Error::other)?;
    program.set_subsystem(editpe::constants::IMAGE_SUBSYSTEM_WINDOWS_GUI);
    if icon.exists() {
        let icon = image::open(icon).map_err(|error| io::Error::other(format!("{ICON}: {error}")))?;
        let mut resources = program.resource_directory().cloned().unwrap_or_default();
        resources.set_main_icon(icon).map_err(io::Error::other)?;
        program.set_resource_directory(resources).map_err(io::Error::other)?;
    }
    Ok(program.data().to_vec())
}

/// The game's name, made valid on every system, since archives get unpacked anywhere. `taken` is in lower case.
fn file_stem(game: &str, taken: &[String]) -> String {
    let is_forbidden = |letter: char| letter.is_control() || r#"<>:"/\|?*"#.contains(letter);
    let words = game.replace(is_forbidden, " ").split_whitespace().collect::<Vec<_>>().join(" ");
    // A leading dot would hide it, and a leading hyphen would make it an option.
    let words = words.trim_start_matches(['.', '-', ' ']);
    let mut name = words[..words.floor_char_boundary(MAX_NAME_BYTES)].trim_end_matches(['.', ' ']).to_owned();
    if name.is_empty() {
        "game".clone_into(&mut name);
    }
    while taken.contains(&name.to_lowercase()) || kumiki_base::files::is_windows_device(&name) {
        name = format!("play {name}");
    }
    name
}

#[cfg(test)]
mod tests {
    use super::file_stem;

    #[test]
    fn any_name_gives_one_visible_file_that_takes_no_others_place() {
        let long = "組".repeat(40);
        let names = [
            ("My game", "My game"),
            ("組木 2: \"Again\"?", "組木 2 Again"),
            ("../../etc/x", "etc x"),
            ("-rf\n*", "rf"),
            (" ... ", "game"),
            ("Assets", "play Assets"),
            ("NUL.txt", "play NUL.txt"),
            (&long, &long[..99]),
        ];
        for (game, expected) in names {
            assert_eq!(file_stem(game, &["assets".to_owned()]), expected);
        }
    }
}
