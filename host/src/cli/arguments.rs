//! The commands, their options and their help.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;
use kumiki_project::Language;
use kumiki_runtime::PlayOptions;

/// A game engine in which all gameplay is a plugin that you can change while the game runs.
#[derive(Parser)]
#[command(
    name = "kumiki",
    version,
    after_help = "Examples:
  kumiki new game               # make a game
  kumiki dev game               # play it, and rebuild its plugins when you save
  kumiki pack game --out dist   # make a folder for players"
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Make a game with one plugin and one scene, or a repository for one plugin
    #[command(after_help = "Examples:
  kumiki new coin-run
  kumiki new hop --template 2d
  kumiki new .                  # in an empty folder
  kumiki new terrain --plugin   # a plugin that any game can add")]
    New {
        /// The folder to make, which also names the game or the plugin
        dir: PathBuf,
        /// Make one plugin, with a scene to try it in
        #[arg(long)]
        plugin: bool,
        /// What the game starts as
        #[arg(long, default_value = "3d", ignore_case = true, conflicts_with = "plugin")]
        template: Template,
        /// The language of the game's first plugin
        #[arg(long, default_value = "rust", ignore_case = true, conflicts_with_all = ["plugin", "template"])]
        lang: Lang,
    },
    /// Add a plugin to a game, with the plugins that it needs
    #[command(after_help = "Examples:
  kumiki add enemies              # a new crate, plugins/enemies
  kumiki add enemies --lang c++   # plugins/enemies/plugin.cpp
  kumiki add physics              # the bundled physics plugin, with its source
  kumiki add magnet mods/magnet   # a crate in a mod
  kumiki add terrain --git https://example.com/terrain.git --rev v1.2
  kumiki add terrain --path ../terrain")]
    Add {
        /// The plugin's name; aseprite, navigation, particles, physics, post, tilemap and ui are bundled
        name: String,
        #[command(flatten)]
        game: GameFolder,
        /// Make a new crate, even if a bundled plugin has this name
        #[arg(long, group = "origin")]
        new: bool,
        /// Make a new plugin in this language
        #[arg(long, ignore_case = true, conflicts_with_all = ["git", "path"])]
        lang: Option<Lang>,
        /// Copy it from a git repository, and record the commit
        #[arg(long, value_name = "URL", group = "origin")]
        git: Option<String>,
        /// The branch, tag or commit, instead of the default branch
        #[arg(long, requires = "git", conflicts_with_all = ["new", "path"])]
        rev: Option<String>,
        /// Copy it from a folder
        #[arg(long, value_name = "FOLDER", group = "origin")]
        path: Option<PathBuf>,
    },
    /// Merge the newest version of each added plugin into the game's copy, keeping your edits
    #[command(after_help = "Examples:
  kumiki update                  # fails if there is a conflict to resolve
  kumiki update --only physics")]
    Update {
        #[command(flatten)]
        game: GameFolder,
        /// Update only this plugin
        #[arg(long, value_name = "NAME")]
        only: Option<String>,
    },
    /// Build the plugins, and put their libraries in plugins/
    #[command(after_help = "Examples:
  kumiki build               # a game that is running picks the libraries up
  kumiki build mods/magnet   # the plugins of a mod")]
    Build(GameFolder),
    /// Run a game, and hot reload its libraries and assets when they change
    #[command(after_help = "Examples:
  kumiki run --scene arena
  kumiki run --headless --frames 60 --screenshot game.png
  kumiki run --headless --script test.txt   # fails if an `expect` line does")]
    Run(Play),
    /// Run a game, and build its plugins whenever their source is saved
    #[command(after_help = "Examples:
  kumiki dev                    # F1 opens the editor
  kumiki dev --web              # play it in a browser
  kumiki dev --record bug.rec   # keep this run
  kumiki dev --replay bug.rec   # see it again")]
    Dev {
        #[command(flatten)]
        play: Play,
        /// Serve the game to a browser on this computer, and reload it there
        #[arg(long, conflicts_with_all = [
            "threads", "headless", "frames", "screenshot", "script", "load", "record", "replay", "profile", "inspector"
        ])]
        web: bool,
        /// The port to serve it on [default: 8770, or the next free one]
        #[arg(long, value_name = "N", requires = "web")]
        port: Option<u16>,
    },
    /// Open a scene in the editor, and build the plugins whenever their source is saved
    #[command(after_help = "Examples:
  kumiki edit
  kumiki edit --scene arena
  kumiki edit --headless --script build.txt   # the script's `write` saves")]
    Edit(Edit),
    /// Load every plugin, scene, prefab and asset without running the game, and report all problems
    #[command(after_help = "Examples:
  kumiki check                   # after `kumiki build`; fails if there is a problem
  kumiki check --load old.save   # what would this build do to a player's save?")]
    Check {
        #[command(flatten)]
        game: GameFolder,
        /// Also load this save, and report the data that it would set aside and the coroutines that it would hold
        #[arg(long, value_name = "SAVE")]
        load: Vec<PathBuf>,
    },
    /// Build the plugins, and run each script in tests/*.txt in a fresh, headless game
    #[command(after_help = "Examples:
  kumiki test
  kumiki test --only jump   # the scripts with this text in their names
  kumiki test --rollback    # is all of the game's state in its checkpoints?")]
    Test {
        #[command(flatten)]
        game: GameFolder,
        /// Run only the scripts with this text in their names
        #[arg(long, value_name = "TEXT")]
        only: Option<String>,
        /// In every frame, go back 8 frames and run them again, and fail if anything then differs
        #[arg(long)]
        rollback: bool,
    },
    /// Make a folder for players: an executable, optimized plugins, assets, licenses and a kit for modders
    #[command(after_help = "Examples:
  kumiki pack --out dist
  kumiki pack --web --out site
  kumiki pack games/coin-run --out releases/coin-run")]
    Pack {
        #[command(flatten)]
        game: GameFolder,
        /// A new or empty folder, or an earlier pack to replace
        #[arg(long, value_name = "FOLDER")]
        out: PathBuf,
        /// Make static files that play in a browser instead
        #[arg(long)]
        web: bool,
    },
    /// Show what a built plugin offers and needs
    #[command(after_help = "Examples:
  kumiki info plugins/libgame.so
  kumiki info plugins/libgame.so --json")]
    Info {
        /// The plugin's library file
        library: PathBuf,
        /// Print JSON, for tools
        #[arg(long)]
        json: bool,
    },
    /// Print views of a built plugin's components, messages, resources and services
    #[command(after_help = "Examples:
  kumiki bindings plugins/libphysics.so   # what `kumiki::bindings!(physics)` includes
  kumiki bindings plugins/libphysics.so --lang c++ > physics.hpp")]
    Bindings {
        /// The plugin's library file
        library: PathBuf,
        /// The language to write them in
        #[arg(long, default_value = "rust", ignore_case = true)]
        lang: Lang,
    },
    /// Print the script that completes these commands in a shell
    #[command(after_help = "Examples:
  kumiki completions bash > ~/.local/share/bash-completion/completions/kumiki
  kumiki completions fish > ~/.config/fish/completions/kumiki.fish
  kumiki completions zsh > ~/.zfunc/_kumiki   # or another folder in $fpath")]
    Completions {
        /// The shell that will read it
        shell: Shell,
    },
    /// Print the licenses of the engine, and of the crates and fonts in it
    #[command(after_help = "Examples:
  kumiki licenses > licenses.txt")]
    Licenses,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Template {
    /// A small platformer, with a Tiled map, Aseprite sprites and physics
    #[value(name = "2d")]
    TwoD,
    /// A lit scene with a ball to steer
    #[value(name = "3d")]
    ThreeD,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Lang {
    Rust,
    C,
    #[value(name = "c++", aliases = ["cpp", "cxx"])]
    Cpp,
}

impl Lang {
    pub fn unless_rust(self) -> Option<Language> {
        match self {
            Self::Rust => None,
            Self::C => Some(Language::C),
            Self::Cpp => Some(Language::Cpp),
        }
    }
}

#[derive(Args)]
pub struct GameFolder {
    /// The game folder
    #[arg(default_value = ".")]
    pub dir: PathBuf,
}

#[derive(Args)]
pub struct Play {
    #[command(flatten)]
    game: GameFolder,
    #[command(flatten)]
    options: PlayOptions,
}

impl From<Play> for PlayOptions {
    fn from(play: Play) -> Self {
        Self { dir: play.game.dir, ..play.options }
    }
}

#[derive(Args)]
pub struct Edit {
    #[command(flatten)]
    game: GameFolder,
    /// Open this scene instead of the one in kumiki.toml, or a prefab such as prefabs/coin.toml
    #[arg(long, value_name = "NAME")]
    scene: Option<String>,
    /// Open no window
    #[arg(long, requires = "script")]
    headless: bool,
    /// Control the editor with the commands in a file, or with - from standard input
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Keep the player's settings and saves here [default: the user's data folder; a temporary one when headless]
    #[arg(long, value_name = "DIR")]
    profile: Option<PathBuf>,
    #[arg(long, hide = true)]
    supervised: Option<PathBuf>,
}

impl From<Edit> for PlayOptions {
    fn from(Edit { game, scene, headless, script, profile, supervised }: Edit) -> Self {
        Self { dir: game.dir, scene, headless, script, profile, supervised, ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_has_examples_of_itself_that_parse() {
        let top = Arguments::command();
        for command in top.get_subcommands().chain([&top]) {
            let help = command.get_after_help().unwrap_or_else(|| panic!("{command} has no examples")).to_string();
            let examples: Vec<&str> = help.strip_prefix("Examples:\n").unwrap().lines().collect();
            assert!(!examples.is_empty());
            for example in examples {
                let words: Vec<&str> = example.split(['#', '>']).next().unwrap().split_whitespace().collect();
                assert!(words[..2].contains(&command.get_name()), "{example}");
                assert!(Arguments::try_parse_from(words).is_ok(), "{example}");
            }
        }
    }
}
