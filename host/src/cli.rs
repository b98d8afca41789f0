//! The command line.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use kumiki::abi::manifest::Manifest;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::app::{self, PlayOptions};
use crate::plugins::folder::{VET_OK, VET_REFUSED, VET_SUBCOMMAND};
use crate::plugins::{Purpose, open_library};
use crate::{describe, frame, platform, project};

const EXAMPLES: &str = "\
Examples:
  kumiki new game                       make a game
  kumiki dev game                       play it, and rebuild its plugins when you save
  kumiki run game --headless --frames 60 --screenshot game.png";

/// A game engine in which all gameplay is a plugin that you can change while the game runs.
#[derive(Parser)]
#[command(name = "kumiki", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Make a game with one plugin and one scene
    New {
        /// The folder to make, which also names the game
        dir: PathBuf,
    },
    /// Add a plugin crate to a game
    Add {
        /// The plugin's name
        name: String,
        /// The game folder
        #[arg(default_value = ".")]
        dir: PathBuf,
    },
    /// Build the plugin crates, and put their libraries in plugins/
    Build {
        /// The game folder
        #[arg(default_value = ".")]
        dir: PathBuf,
    },
    /// Run a game, following changes to its libraries
    Run(PlayOptions),
    /// Run a game, and build its plugin crates whenever their source is saved
    Dev(PlayOptions),
    /// Load every plugin, scene, prefab and asset without running the game, and report all problems
    Check {
        /// The game folder
        #[arg(default_value = ".")]
        dir: PathBuf,
    },
    /// Show what a built plugin offers and needs
    Info {
        /// The plugin's library file
        library: PathBuf,
        /// Print JSON, for tools
        #[arg(long)]
        json: bool,
    },
    /// Print Rust views of a built plugin's components, messages, resources and services
    Bindings {
        /// The plugin's library file
        library: PathBuf,
    },
    #[command(name = VET_SUBCOMMAND, hide = true)]
    Vet { library: PathBuf },
}

/// Runs the command line. The status is 0 when done, 1 when something failed, and 2 for wrong usage.
pub fn main() -> ExitCode {
    platform::prepare_process();
    let command = Arguments::parse().command;
    start_logging();
    match run(command) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            tracing::error!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Says whether all went well. What did not has been reported, unless it is the error.
fn run(command: Command) -> Result<bool, Box<dyn std::error::Error>> {
    match command {
        Command::New { dir } => {
            project::new_game(&dir)?;
            tracing::info!("made a game in {}; run `kumiki dev` in that folder to play it", dir.display());
        }
        Command::Add { name, dir } => {
            project::add_plugin(&name, &dir)?;
            tracing::info!("added {}", dir.join("plugins").join(name).display());
        }
        Command::Build { dir } => return Ok(project::build(&dir)?.failures.is_empty()),
        Command::Run(options) => return Ok(app::launch(&options, false)?),
        Command::Dev(options) => return Ok(app::launch(&options, true)?),
        Command::Check { dir } => return Ok(app::check(&dir)?),
        Command::Info { library, json } => print_about(&library, |manifest| {
            let facts = describe::facts(manifest);
            if json { format!("{facts:#}\n") } else { describe::outline(&facts) }
        })?,
        Command::Bindings { library } => print_about(&library, describe::bindings)?,
        Command::Vet { library } => return Ok(vet(&library)),
    }
    Ok(true)
}

fn print_about(library: &Path, describe: impl FnOnce(&Manifest) -> String) -> Result<(), Box<dyn std::error::Error>> {
    // What the library prints while it loads must not end up in the text.
    let mut output = platform::take_standard_output()?;
    match output.write_all(describe(&describe::read_manifest(library)?).as_bytes()) {
        // A reader that stops early, as `head` does, is no failure.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => Ok(outcome?),
    }
}

/// Loads a library in this short-lived process, so that a crash or a hang costs the game nothing.
fn vet(library: &Path) -> bool {
    let verdict =
        open_library(Purpose::Vetting(library), frame::find_capability).and_then(|module| module.try_defaults());
    // The plugin may have printed an unfinished line.
    match &verdict {
        Ok(()) => println!("\n{VET_OK}"),
        Err(cause) => println!("\n{VET_REFUSED}{}", cause.replace('\n', " ")),
    }
    verdict.is_ok()
}

fn start_logging() {
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .without_time()
        .with_level(false)
        .with_target(false);
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::INFO);
    tracing_subscriber::registry().with(lines).with(ours).init();
}
