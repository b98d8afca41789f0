//! The command line.

mod arguments;
mod packed;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use arguments::{Arguments, Command, Template};
use clap::{CommandFactory, Parser};
use kumiki_base::Result;
use kumiki_editor::Editor;
use kumiki_native::plugins::folder::{VALIDATE_OK, VALIDATE_REFUSED, VALIDATE_SUBCOMMAND};
use kumiki_native::plugins::{OpenMode, open_library};
use kumiki_native::{log, platform};
use kumiki_project::{Origin, describe};
use kumiki_runtime::{Mode, PlayOptions};
use kumiki_sim::Module;

use crate::licenses::engine_notice;

/// Runs the command line. The status is 0 when done, 1 when something failed, and 2 for wrong usage.
pub fn main() -> ExitCode {
    platform::prepare_process();
    log::start();
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let outcome = match (&arguments[..], kumiki_project::packed_game()) {
        // A packed game validates its libraries too. This bypasses clap, so no help or completion offers it.
        ([_, command, library], _) if command == VALIDATE_SUBCOMMAND => Ok(validate(library.as_ref())),
        (_, Some(dir)) => packed::play(dir),
        (_, None) => run(Arguments::parse().command),
    };
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            tracing::error!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Returns whether the command succeeded. With `Ok(false)`, the failure has already been reported.
fn run(command: Command) -> Result<bool> {
    match command {
        Command::New { dir, plugin: true, .. } => {
            kumiki_project::new_plugin(&dir)?;
            tracing::info!("made a plugin in {}; run `kumiki dev` in that folder to try it", dir.display());
        }
        Command::New { dir, template, lang, .. } => {
            match (lang.unless_rust(), template) {
                (Some(language), _) => kumiki_project::new_c_game(&dir, language)?,
                (None, Template::TwoD) => kumiki_project::new_2d_game(&dir)?,
                (None, Template::ThreeD) => kumiki_project::new_game(&dir)?,
            }
            tracing::info!("made a game in {}; run `kumiki dev` in that folder to play it", dir.display());
        }
        Command::Add { name, game, lang: Some(lang), .. } if let Some(language) = lang.unless_rust() => {
            kumiki_project::add_c_plugin(&name, &game.dir, language)?;
        }
        Command::Add { name, game, new, git, rev, path, .. } => {
            let bundled = (!new && kumiki_project::is_bundled(&name)).then_some(Origin::Bundled);
            let origin = git.map(|url| Origin::Git { url, rev }).or(path.map(Origin::Path)).or(bundled);
            kumiki_project::add_plugin(&name, &game.dir, origin)?;
        }
        Command::Update { game, only } => return Ok(kumiki_project::update_plugins(&game.dir, only.as_deref())?),
        Command::Build(game) => return Ok(kumiki_project::build(&game.dir)?.failures.is_empty()),
        Command::Run(play) => return kumiki_runtime::launch(&play.into(), Mode::Run, Editor::overlay),
        Command::Dev { play, web: true, port } => {
            let PlayOptions { dir, scene, seed, .. } = play.into();
            kumiki_project::serve(&dir, port, scene, seed)?;
        }
        Command::Dev { play, .. } => return kumiki_runtime::launch(&play.into(), Mode::Dev, Editor::overlay),
        Command::Edit(edit) => return kumiki_runtime::launch(&edit.into(), Mode::Edit, Editor::overlay),
        Command::Check { game, load } => return kumiki_runtime::check(&game.dir, &load),
        Command::Test { game, only, rollback } => {
            return kumiki_runtime::test(&game.dir, &only.unwrap_or_default(), rollback);
        }
        Command::Pack { game, out, web: true } => {
            let (megabytes, out) = (kumiki_project::pack_for_web(&game.dir, &out)? as f64 / 1e6, out.display());
            tracing::info!(
                "packed the game for browsers, a download of {megabytes:.1} MB; put {out} on any web server"
            );
        }
        Command::Pack { game, out, .. } => {
            let executable = kumiki_project::pack(&game.dir, &out, engine_notice()?)?;
            tracing::info!("packed the game, and tested it headless; players start {}", executable.display());
        }
        Command::Info { library, json } => print_about(&library, |module| {
            let summary = describe::summary(&module.manifest);
            if json { format!("{summary:#}\n") } else { describe::outline(&summary) }
        })?,
        Command::Bindings { library, lang } => print_about(&library, |module| {
            lang.unless_rust().map_or_else(|| describe::bindings(module), |language| describe::header(module, language))
        })?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "kumiki", &mut script);
            print(io::stdout(), script)?;
        }
        Command::Licenses => print(io::stdout(), engine_notice()?)?,
    }
    Ok(true)
}

fn print_about(library: &Path, describe: impl FnOnce(&Module) -> String) -> Result<()> {
    // What the library prints while it loads must not end up in the text.
    let output = platform::take_standard_output()?;
    Ok(print(output, describe(&describe::read_library(library)?))?)
}

fn print(mut output: impl Write, text: impl AsRef<[u8]>) -> io::Result<()> {
    match output.write_all(text.as_ref()) {
        // A reader that stops early, as `head` does, is no failure.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

/// Loads a library in this short-lived process, so that a crash or a hang costs the game nothing.
fn validate(library: &Path) -> bool {
    let verdict = open_library(OpenMode::Validate(library), kumiki_builtins::find_capability)
        .and_then(|module| module.try_defaults());
    // The plugin may have printed an unfinished line.
    match &verdict {
        Ok(()) => println!("\n{VALIDATE_OK}"),
        Err(cause) => println!("\n{VALIDATE_REFUSED}{}", cause.to_string().replace('\n', " ")),
    }
    verdict.is_ok()
}
