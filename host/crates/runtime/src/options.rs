//! The command-line options for running a game.

use std::num::NonZeroU16;
use std::path::PathBuf;

#[derive(clap::Args, Clone, Debug, Default)]
pub struct PlayOptions {
    /// The game folder, which a packed game does not take from its arguments
    #[arg(skip)]
    pub dir: PathBuf,
    /// Start with this scene instead of the one in kumiki.toml
    #[arg(long, value_name = "NAME")]
    pub scene: Option<String>,
    /// The seed of the random numbers [default: 0 when headless, otherwise a new one]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How many threads do parallel work [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroU16>,
    /// Open no window, and run frames as fast as possible
    #[arg(long)]
    pub headless: bool,
    /// End after this many frames
    #[arg(long, value_name = "N")]
    pub frames: Option<u64>,
    /// Write the last frame as a PNG
    #[arg(long, value_name = "FILE")]
    pub screenshot: Option<PathBuf>,
    /// Control the game with the commands in a file, or with - from standard input
    #[arg(long, value_name = "FILE")]
    pub script: Option<PathBuf>,
    /// Start from this save instead of a scene
    #[arg(long, value_name = "SAVE", conflicts_with = "scene")]
    pub load: Option<PathBuf>,
    /// Record the run to a file that --replay can play
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Play a recording, and name the first frame that differs from it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["record", "load"])]
    pub replay: Option<PathBuf>,
    /// Keep the player's settings and saves here [default: the user's data folder; a temporary one when headless]
    #[arg(long, value_name = "DIR")]
    pub profile: Option<PathBuf>,
    /// Enable the editor under `run` too; F1 opens it
    #[arg(long)]
    pub inspector: bool,
    /// Goes back some frames in every frame, for `test --rollback`
    #[arg(long, hide = true, conflicts_with_all = ["record", "replay", "supervised"])]
    pub rollback: bool,
    /// Marks this process as the one that `dev` supervises, and gives its profile folder
    #[arg(long, hide = true)]
    pub supervised: Option<PathBuf>,
}
