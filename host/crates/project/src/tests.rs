//! Tests that run real cargo on tiny games, with a stub plugin API that has no dependencies.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use kumiki_base::testing::eventually;
use kumiki_native::platform::library_file_name;
use kumiki_native::watch::StopSignal;

use crate::api::{API_FOLDER, ApiFiles, write_api};
use crate::builder::Builder;
use crate::cargo::Cargo;
use crate::sources::Sources;
use crate::*;

const WORKSPACE: &str = "[workspace]\nresolver = '3'\nmembers = ['plugins/*']\n";
const WITH_API: &str = "exclude = ['.kumiki']\ndependencies.kumiki.path = '.kumiki/api'\n";
const SMALL: &str = "[profile.dev]\ndebug = false\nstrip = 'debuginfo'\n";
const CDYLIB: &str = "[lib]\ncrate-type = ['cdylib']\n";
const API_MANIFEST: (&str, &[u8]) = ("Cargo.toml", b"[package]\nname = 'kumiki'\nedition = '2024'\n");
const API_ONE: ApiFiles = &[API_MANIFEST, ("src/lib.rs", b"pub const MARK: &str = \"<api one>\";"), ("src/a/b", b"")];
const API_TWO: ApiFiles = &[API_MANIFEST, ("src/lib.rs", b"pub const MARK: &str = \"<api two>\";")];

/// A game beside a target folder that its siblings share.
struct Game(PathBuf);

impl Game {
    fn new(root: &Path, name: &str) -> Self {
        let game = Self(root.join(name));
        game.write(SETTINGS, "");
        game.write(MANIFEST, &format!("{WORKSPACE}{SMALL}"));
        game
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        kumiki_base::files::write_atomically(&path, text.as_bytes()).unwrap();
    }

    fn manifest(&self, name: &str, rest: &str) {
        self.write(
            &format!("plugins/{name}/Cargo.toml"),
            &format!("[package]\nname = '{name}'\nedition = '2024'\n{rest}"),
        );
    }

    /// Writes a source that embeds the value of `expression` in the crate's library.
    fn source(&self, name: &str, expression: &str) {
        let source = format!("#[unsafe(no_mangle)] pub static MARK: &str = {expression};");
        self.write(&format!("plugins/{name}/src/lib.rs"), &source);
    }

    fn plugin(&self, name: &str, mark: &str) {
        self.source(name, &format!("{mark:?}"));
        self.manifest(name, CDYLIB);
    }

    fn backdate(&self, name: &str) {
        let file = File::options().write(true).open(self.0.join(name)).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(86_400)).unwrap();
    }

    fn library(&self, name: &str) -> PathBuf {
        self.0.join(PLUGINS).join(library_file_name(name))
    }

    fn holds(&self, name: &str, mark: &str) -> bool {
        let bytes = fs::read(self.library(name)).unwrap_or_default();
        bytes.windows(mark.len()).any(|window| window == mark.as_bytes())
    }

    fn cargo(&self) -> Cargo {
        Cargo { target_dir: Some(self.0.with_file_name("target")), ..Cargo::for_game(&self.0) }
    }

    fn build_with(&self, cargo: Cargo, api: ApiFiles) -> Result<BuildReport, ProjectError> {
        let mut builder = Builder::new(cargo);
        builder.api = api;
        builder.build(Sources::read(&self.0), &StopSignal::default())
    }

    fn build(&self) -> BuildReport {
        self.build_with(self.cargo(), API_ONE).unwrap()
    }
}

fn modified(path: &Path) -> SystemTime {
    path.metadata().unwrap().modified().unwrap()
}

/// Builds if needed, and returns the names of the plugins that failed.
fn build_now(builder: &mut AutoBuilder) -> Vec<String> {
    builder.build_now().into_iter().flat_map(|report| report.unwrap().failures).map(|failure| failure.plugin).collect()
}

#[test]
fn failing_crates_are_explained_and_do_not_hold_back_the_others() {
    let root = tempfile::tempdir().unwrap();
    let game = Game::new(root.path(), "-組木's game #1");
    game.plugin("day-night", "<good>");
    game.plugin("day_night", "<twin>");
    game.plugin("broken", "");
    game.source("broken", "missing");
    game.plugin("plain", "");
    game.manifest("plain", "");
    let report = game.build();
    assert_eq!(report.published, [game.library("day_night")]);
    assert!(game.holds("day_night", "<good>") && !game.0.join(".kumiki").exists());
    let expected = [("day_night", "same name"), ("plain", "cdylib"), ("broken", "error[E0425]: cannot find value")];
    assert_eq!(report.failures.len(), expected.len());
    for (failure, (plugin, words)) in report.failures.iter().zip(expected) {
        assert!(failure.plugin == plugin && failure.message.contains(words), "{failure:?}");
    }
    assert!(game.build().published.is_empty());
}

#[test]
fn cargo_is_needed_only_when_there_are_crates() {
    let root = tempfile::tempdir().unwrap();
    assert!(matches!(build(root.path()), Err(ProjectError::NotAGame { .. })));
    let game = Game::new(root.path(), "game");
    let absent = || Cargo { program: root.path().join("absent"), ..game.cargo() };
    assert!(game.build_with(absent(), API_ONE).unwrap().failures.is_empty());
    game.plugin("game", "");
    assert!(matches!(game.build_with(absent(), API_ONE), Err(ProjectError::CargoMissing)));
}

#[test]
fn games_that_share_a_target_folder_get_their_own_libraries() {
    let root = tempfile::tempdir().unwrap();
    // Their crates are byte-identical, but include different files.
    let games = ["<one>", "<two>"].map(|mark| {
        let game = Game::new(root.path(), &mark[1..4]);
        game.plugin("game", "");
        game.source("game", "include_str!(\"../../../mark\")");
        game.write("mark", mark);
        (game, mark)
    });
    let check = |(game, mark): &(Game, &str)| {
        game.build();
        assert!(game.holds("game", mark));
        fs::remove_file(game.library("game")).unwrap();
    };
    games.iter().chain(&games[..1]).for_each(check);
    std::thread::scope(|scope| games.iter().for_each(|game| _ = scope.spawn(|| check(game))));
}

#[test]
fn a_source_with_an_old_date_is_built_even_after_plain_cargo_was_there() {
    let root = tempfile::tempdir().unwrap();
    let (game, other) = (Game::new(root.path(), "game"), Game::new(root.path(), "other"));
    game.plugin("game", "<first>");
    game.build();
    game.source("game", "\"<restored>\"");
    game.backdate("plugins/game/src/lib.rs");
    game.build();
    assert!(game.holds("game", "<restored>"));
    other.plugin("game", "<other>");
    assert!(other.cargo().run(&["build"], &mut progress::Progress::new(), &StopSignal::default()).unwrap().succeeded);
    game.build();
    assert!(game.holds("game", "<restored>"));
}

#[test]
fn games_share_the_compiled_api_only_if_its_content_is_equal() {
    let root = tempfile::tempdir().unwrap();
    let build = |name: &str, api: ApiFiles, mark: &str| {
        let game = Game::new(root.path(), name);
        game.write(MANIFEST, &format!("{WORKSPACE}{WITH_API}{SMALL}"));
        game.source("game", "kumiki::MARK");
        game.manifest("game", &format!("{CDYLIB}[dependencies]\nkumiki.workspace = true\n"));
        game.build_with(game.cargo(), api).unwrap();
        assert!(game.holds("game", mark));
        let outputs = fs::read_dir(root.path().join("target/debug/deps")).unwrap().map(|entry| entry.unwrap().path());
        outputs.filter(|path| path.extension().is_some_and(|found| found == "rlib")).map(|path| modified(&path)).max()
    };
    let compiled = build("one", API_ONE, "<api one>");
    assert!(compiled.is_some());
    assert_eq!(build("same", API_ONE, "<api one>"), compiled);
    build("two", API_TWO, "<api two>");
}

#[test]
fn writing_the_api_touches_only_what_differs() {
    let game = tempfile::tempdir().unwrap();
    let api = game.path().join(API_FOLDER);
    write_api(game.path(), API_ONE).unwrap();
    let before = modified(&api.join(MANIFEST));
    fs::write(api.join("src/stale.rs"), "").unwrap();
    write_api(game.path(), API_TWO).unwrap();
    assert_eq!(modified(&api.join(MANIFEST)), before);
    assert_eq!(fs::read(api.join("src/lib.rs")).unwrap(), API_TWO[1].1);
    assert_eq!(fs::read_dir(api.join("src")).unwrap().count(), 1);
}

#[test]
fn saves_and_new_crates_are_built_and_the_users_changes_to_libraries_stand() {
    let root = tempfile::tempdir().unwrap();
    let game = Game::new(root.path(), "game");
    game.plugin("deleted", "<a>");
    game.plugin("edited", "<a>");
    let mut builder = AutoBuilder::start_with(game.cargo(), None);
    assert_eq!(builder.build_now().remove(0).unwrap().published.len(), 2);
    for name in ["src/.lib.rs.swp", "src/lib.rs~", "target/debug/output"] {
        game.write(&format!("plugins/edited/{name}"), "noise");
    }
    game.source("edited", "\"<a>\"");
    fs::remove_file(game.library("deleted")).unwrap();
    assert!(builder.build_now().is_empty());

    game.source("edited", "\"<b>\"");
    assert_eq!(eventually(|| builder.poll()).unwrap().published, [game.library("edited")]);
    game.plugin("new", "<c>");
    eventually(|| builder.poll().filter(|_| game.holds("new", "<c>"))).unwrap();
    game.write(MANIFEST, &format!("{WORKSPACE}{SMALL}opt-level = 1\n"));
    assert!(build_now(&mut builder).is_empty() && !game.library("deleted").exists());
    game.source("deleted", "\"<d>\"");
    assert!(build_now(&mut builder).is_empty() && game.holds("deleted", "<d>"));
}

#[test]
fn a_failure_is_reported_once_and_a_shared_crate_can_fix_it() {
    let root = tempfile::tempdir().unwrap();
    let game = Game::new(root.path(), "game");
    game.write("plugins/common/src/lib.rs", "");
    game.manifest("common", "");
    game.source("user", "common::WORD");
    game.manifest("user", &format!("{CDYLIB}[dependencies]\ncommon.path = '../common'\n"));
    game.plugin("other", "<a>");
    let mut builder = AutoBuilder::start_with(game.cargo(), None);
    assert_eq!(build_now(&mut builder), ["user"]);
    game.source("other", "\"<b>\"");
    assert!(build_now(&mut builder).is_empty() && game.holds("other", "<b>"));
    game.write("plugins/common/src/lib.rs", "pub const WORD: &str = 1;");
    assert!(builder.build_now().remove(0).unwrap().failures[0].message.contains("mismatched types"));
    for mark in ["<mended>", "<changed>"] {
        game.write("plugins/common/src/lib.rs", &format!("pub const WORD: &str = {mark:?};"));
        assert!(build_now(&mut builder).is_empty() && game.holds("user", mark));
    }
}

#[test]
fn an_error_remains_until_its_crate_is_fixed_or_removed() {
    let root = tempfile::tempdir().unwrap();
    let game = Game::new(root.path(), "game");
    for name in ["mended", "removed"] {
        game.plugin(name, "");
        game.source(name, "missing");
    }
    let mut builder = AutoBuilder::start_with(game.cargo(), None);
    let mut unresolved = || {
        builder.build_now();
        builder.errors().iter().map(|failure| failure.plugin.clone()).collect::<Vec<_>>()
    };
    assert_eq!(unresolved(), ["mended", "removed"]);
    game.plugin("mended", "<a>");
    assert_eq!(unresolved(), ["removed"]);
    fs::remove_dir_all(game.0.join("plugins/removed")).unwrap();
    assert_eq!(unresolved(), [""; 0]);
}

#[test]
fn a_broken_workspace_is_explained_and_built_once_it_is_fixed() {
    let root = tempfile::tempdir().unwrap();
    let game = Game::new(root.path(), "game");
    game.plugin("game", "<a>");
    game.manifest("game", "[lib");
    fs::create_dir(game.0.join("plugins/notes")).unwrap();
    let mut builder = AutoBuilder::start_with(game.cargo(), None);
    let message = builder.build_now().remove(0).unwrap_err().to_string();
    assert!(message.contains("Cargo.toml:4"), "{message}");
    game.manifest("game", CDYLIB);
    assert!(matches!(&builder.build_now()[..], [Err(ProjectError::NotACrate { folder })] if folder.ends_with("notes")));
    fs::remove_dir(game.0.join("plugins/notes")).unwrap();
    assert!(build_now(&mut builder).is_empty() && game.holds("game", "<a>"));
}

#[test]
fn a_save_during_a_build_causes_another_and_dropping_stops_one() {
    /// A build script that creates the file `running`, and then blocks until the file `go` exists.
    const GATE: &str = r#"fn main() {
        std::fs::write("../../running", "").unwrap();
        while !std::fs::exists("../../go").unwrap() { std::thread::sleep(std::time::Duration::from_millis(5)); }
    }"#;
    let root = tempfile::tempdir().unwrap();
    let game = Game::new(root.path(), "game");
    let wait_for_gate = || eventually(|| fs::remove_file(game.0.join("running")).ok());
    game.plugin("game", "<a>");
    let mut builder = AutoBuilder::start_with(game.cargo(), None);
    game.write("plugins/game/build.rs", GATE);
    wait_for_gate();
    game.plugin("late", "<b>");
    game.write("go", "");
    eventually(|| builder.poll().filter(|_| game.holds("late", "<b>"))).unwrap();

    builder.build_now();
    fs::remove_file(game.0.join("go")).unwrap();
    let _ = fs::remove_file(game.0.join("running"));
    game.source("game", "\"<c>\"");
    wait_for_gate();
    drop(builder);
    assert!(game.holds("game", "<a>"));
}
