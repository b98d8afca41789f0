//! The command line of a packed game, which is that of `run` without a folder.

use std::env::consts::ARCH;
use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches, Parser};
use kumiki_assets::Settings;
use kumiki_base::{Result, diagnostic};
use kumiki_editor::Editor;
use kumiki_native::{log, platform};
use kumiki_runtime::{Mode, PlayOptions};

#[derive(Parser)]
#[command(name = "Kumiki", version)]
struct Arguments {
    #[command(flatten)]
    options: PlayOptions,
}

/// Plays the game in `dir`, and writes its log file.
pub fn play(dir: PathBuf) -> Result<bool> {
    // The log is needed most when the settings are broken. Launching reports their errors.
    let own_name = || Some(std::env::current_exe().ok()?.file_stem()?.to_string_lossy().into_owned());
    let settings = Settings::read(&dir)
        .unwrap_or_else(|_| Settings { name: own_name().unwrap_or_default(), ..Settings::default() });
    let (usual_folder, name) = (kumiki_runtime::user_folder(&settings), settings.name);
    let mut command = Arguments::command().about(format!("Plays {name}"));
    if let Ok(folder) = &usual_folder {
        command = command.after_help(format!("Without --profile, the log is in {}", folder.display()));
    }
    let arguments = Arguments::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit());

    let heading = format!("{name}, on Kumiki {} for {} {ARCH}", env!("CARGO_PKG_VERSION"), platform::SYSTEM.name);
    let keep_log = |folder: PathBuf| {
        log::start_file(&folder, &heading).map_err(|error| {
            diagnostic!("cannot write in {}: {error}", folder.display()).help("name another with --profile")
        })
    };
    if let Err(why) = arguments.options.profile.clone().map_or(usual_folder, Ok).and_then(keep_log) {
        tracing::warn!("warning: no log is kept: {why}");
    }
    kumiki_runtime::launch(&PlayOptions { dir, ..arguments.options }, Mode::Run, Editor::overlay)
}
