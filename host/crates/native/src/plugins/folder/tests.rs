//! Tests the watcher on real folders and libraries, with a shell script as the validator.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use abi_stable::library::ROOT_MODULE_LOADER_NAME;
use kumiki_base::Code::{
    LibraryCrashed, LibraryDamaged, LibraryForeign, LibraryHung, LibraryRejected, LibraryUnreadable,
};
use kumiki_base::files::{content_hash, write_atomically};
use kumiki_base::testing::eventually;
use tempfile::TempDir;

use super::*;
use crate::platform::library_file_name;

/// A mock validator. It acts on the word that [`plugin`] appends to a library, and logs each run.
const VALIDATOR: &str = r#"#!/bin/sh
[ "$1" = vet-library ] || exit 2
echo $$ >> "$0.runs"
case "$(tail -c 8 "$2" | tr -d ' ')" in
    reject) echo "kumiki-vet: refused: $2 is too old; build it again"; exit 1 ;;
    crash) echo "about to go wrong" >&2; kill -KILL $$ ;;
    quit) exit 0 ;;
    hang) exec sleep 600 ;;
    chatter) head -c 3000000 /dev/zero; head -c 3000000 /dev/zero >&2; sleep 600 & ;;
esac
echo "kumiki-vet: ok"
"#;

fn compile(entry: &str, body: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let source = format!("#[export_name = {entry:?}] pub extern \"C\" fn entry() {{ {body} }}");
    fs::write(folder.path().join("tiny.rs"), source).unwrap();
    let arguments = ["tiny.rs", "--crate-type=cdylib", "-Cstrip=debuginfo", "-o", "tiny"];
    assert!(Command::new("rustc").args(arguments).current_dir(&folder).status().unwrap().success());
    fs::read(folder.path().join("tiny")).unwrap()
}

/// A library with the entry symbol and `word` appended. The length is the same for every word.
fn plugin(word: &str) -> Vec<u8> {
    static LIBRARY: LazyLock<Vec<u8>> = LazyLock::new(|| compile(ROOT_MODULE_LOADER_NAME, ""));
    [LIBRARY.as_slice(), format!("{word:8}").as_bytes()].concat()
}

struct Game {
    watcher: PluginWatcher,
    folder: PathBuf,
    root: TempDir,
}

impl Game {
    fn new() -> Self {
        Self::with_time_limit(Duration::from_secs(600))
    }

    fn with_time_limit(time_limit: Duration) -> Self {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("組木 'plugins'");
        fs::create_dir(&folder).unwrap();
        // A child process writes it: if it were open here while another test forks, running it would fail as busy.
        let executable = root.path().join("validator");
        let install = r#"printf %s "$1" > "$0" && chmod +x "$0""#;
        assert!(Command::new("sh").args(["-c", install]).arg(&executable).arg(VALIDATOR).status().unwrap().success());
        let copies = CopyStore::open(root.path()).unwrap();
        let watcher =
            PluginWatcher::start_with(Scanner::new(folder.clone(), copies, Validator { executable, time_limit }))
                .unwrap();
        Self { watcher, folder, root }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(library_file_name(name))
    }

    fn put(&self, name: &str, bytes: &[u8]) {
        write_atomically(&self.path(name), bytes).unwrap();
    }

    /// All changes, merged across batches.
    fn rescan(&self) -> Changes {
        let mut all =
            Changes { noticed: Instant::now(), accepted: Vec::new(), refused: Vec::new(), removed: Vec::new() };
        for changes in self.watcher.rescan() {
            all.accepted.extend(changes.accepted);
            all.refused.extend(changes.refused);
            all.removed.extend(changes.removed);
        }
        all
    }

    #[track_caller]
    fn expect_refusal(&self, path: &Path, code: Code, words: &str) {
        let Changes { accepted, refused, removed, .. } = self.rescan();
        assert!(
            accepted.is_empty() && removed.is_empty() && refused.len() == 1,
            "{accepted:?} {refused:?} {removed:?}"
        );
        let refusal = &refused[0];
        assert_eq!((refusal.path.as_path(), refusal.code), (path, code), "{refusal:?}");
        assert!(
            refusal.diagnostic.to_string().starts_with(path.to_str().unwrap())
                && refusal.diagnostic.to_string().contains(words),
            "{refusal:?}"
        );
        assert!(self.watcher.rescan().is_empty(), "a refusal is made once");
    }

    fn validator_runs(&self) -> Vec<String> {
        let runs = fs::read_to_string(self.root.path().join("validator.runs")).unwrap_or_default();
        runs.lines().map(str::to_owned).collect()
    }
}

#[test]
fn content_decides_and_timestamps_do_not() {
    let game = Game::new();
    for word in ["a", "b", "a"] {
        for expected in [vec![content_hash(&plugin(word))], vec![]] {
            fs::write(game.path("game"), plugin(word)).unwrap();
            File::open(game.path("game")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
            let accepted = game.rescan().accepted;
            assert_eq!(accepted.iter().map(|candidate| candidate.hash).collect::<Vec<_>>(), expected);
            assert!(accepted.iter().all(|candidate| fs::read(candidate.copy.path()).unwrap() == plugin(word)));
        }
    }
}

#[test]
fn a_rename_is_one_batch_and_needs_no_rescan() {
    let game = Game::new();
    game.put("old", &plugin("a"));
    assert_eq!(eventually(|| game.watcher.poll()).accepted[0].path, game.path("old"));
    fs::rename(game.path("old"), game.path("new")).unwrap();
    let changes = eventually(|| game.watcher.poll());
    assert_eq!((&changes.removed, &changes.accepted[0].path), (&vec![game.path("old")], &game.path("new")));
}

#[test]
fn a_folder_that_goes_and_comes_back_does_so_in_sorted_batches() {
    let game = Game::new();
    let paths = ["a", "b", "c"].map(|name| game.path(name));
    ["c", "a", "b"].iter().for_each(|name| game.put(name, &plugin(name)));
    assert_eq!(game.rescan().accepted.len(), 3);
    let away = game.root.path().join("away");
    fs::rename(&game.folder, &away).unwrap();
    assert_eq!(eventually(|| game.watcher.poll()).removed, paths);
    fs::rename(&away, &game.folder).unwrap();
    let accepted = eventually(|| game.watcher.poll()).accepted;
    assert_eq!(accepted.into_iter().map(|candidate| candidate.path).collect::<Vec<_>>(), paths);
}

#[test]
fn a_link_is_followed_to_its_target() {
    let game = Game::new();
    let target = game.root.path().join("elsewhere");
    fs::write(&target, plugin("a")).unwrap();
    symlink(&target, game.path("game")).unwrap();
    assert_eq!(game.rescan().accepted.len(), 1);
    write_atomically(&target, &plugin("b")).unwrap();
    assert_eq!(eventually(|| game.watcher.poll()).accepted[0].hash, content_hash(&plugin("b")));
    fs::remove_file(&target).unwrap();
    let changes = game.rescan();
    assert_eq!((changes.removed, changes.refused[0].code), (vec![game.path("game")], LibraryUnreadable));
}

#[test]
fn bad_files_are_refused_before_validation_and_change_nothing() {
    let game = Game::new();
    let good = plugin("a");
    game.put("game", &good);
    assert_eq!(game.rescan().accepted.len(), 1);
    let filled_to = |length: usize| [&good[..length], &vec![0; good.len() - length]].concat();
    let mut cases = vec![
        (Vec::new(), LibraryDamaged, "empty"),
        (good[..2].to_vec(), LibraryDamaged, "truncated"),
        (good[..good.len() / 2].to_vec(), LibraryDamaged, "truncated"),
        (good[..good.len() - 20].to_vec(), LibraryDamaged, "truncated"),
        (filled_to(0), LibraryDamaged, "half-written"),
        (filled_to(good.len() / 2), LibraryDamaged, "half-written"),
        (b"<html>Not found</html>".to_vec(), LibraryForeign, "not a shared library"),
        (b"MZ\x90\0 and so on".to_vec(), LibraryForeign, "for Windows"),
        (compile("something_else", ""), LibraryForeign, "kumiki::plugin!()"),
    ];
    if cfg!(target_os = "linux") {
        cases.push((filled_to(good.len() - 80), LibraryDamaged, "half-written"));
        cases.push(([&good[..18], &[22, 0], &good[20..]].concat(), LibraryForeign, "S390x processors"));
    }
    for (bytes, code, words) in cases {
        game.put("game", &bytes);
        game.expect_refusal(&game.path("game"), code, words);
    }
    game.put("game", &good);
    assert!(game.watcher.rescan().is_empty(), "this build never stopped running");
    assert_eq!(game.validator_runs().len(), 1);
}

#[test]
fn a_file_that_stays_damaged_is_reported_without_a_rescan() {
    let game = Game::new();
    game.put("game", &plugin("a")[..1000]);
    assert_eq!(eventually(|| game.watcher.poll()).refused[0].code, LibraryDamaged);
}

#[test]
fn what_is_no_ordinary_file_is_refused_unread() {
    let game = Game::new();
    assert!(Command::new("mkfifo").arg(game.path("pipe")).status().unwrap().success());
    game.expect_refusal(&game.path("pipe"), LibraryUnreadable, "not a file");
    fs::create_dir(game.path("folder")).unwrap();
    game.expect_refusal(&game.path("folder"), LibraryUnreadable, "not a file");
    let sparse = game.root.path().join("sparse");
    File::create(&sparse).unwrap().set_len(LIBRARY_LIMIT_BYTES + 1).unwrap();
    fs::rename(sparse, game.path("huge")).unwrap();
    game.expect_refusal(&game.path("huge"), LibraryUnreadable, "limit of 1024 MiB");
}

#[test]
fn other_files_are_ignored_and_another_systems_library_needs_a_native_build() {
    let game = Game::new();
    game.put("game", &plugin("a"));
    for name in ["game.dll", "notes.txt", ".hidden.so", "libgame.so.bak"] {
        fs::write(game.folder.join(name), "text").unwrap();
    }
    let changes = game.rescan();
    assert_eq!((changes.accepted.len(), changes.refused), (1, vec![]));
    fs::write(game.folder.join("alone.dll"), "text").unwrap();
    game.expect_refusal(&game.folder.join("alone.dll"), LibraryForeign, "for Windows");
}

#[test]
fn a_library_that_can_start_threads_is_marked() {
    let game = Game::new();
    game.put("plain", &plugin("a"));
    game.put("threaded", &compile(ROOT_MODULE_LOADER_NAME, "std::thread::spawn(|| ());"));
    let marks: Vec<bool> = game.rescan().accepted.iter().map(|candidate| candidate.inspection.spawns_threads).collect();
    assert_eq!(marks, [false, true]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_library_that_links_more_than_the_runtime_is_marked() {
    let game = Game::new();
    let body = r#"#[link(name = "libudev.so.1", modifiers = "+verbatim")] extern "C" { fn udev_new(); }
        unsafe { udev_new() }"#;
    game.put("linking", &compile(ROOT_MODULE_LOADER_NAME, body));
    assert!(game.rescan().accepted[0].inspection.spawns_threads);
}

#[test]
fn the_validators_verdict_is_reported_under_the_users_path_and_asked_for_once() {
    let game = Game::new();
    let path = game.path("game");
    let too_old = format!("{} is too old; build it again", path.display());
    let cases = [
        ("reject", LibraryRejected, too_old.as_str()),
        ("crash", LibraryCrashed, "go wrong"),
        ("quit", LibraryCrashed, "status 0"),
    ];
    for (word, code, words) in cases {
        game.put("game", &plugin(word));
        game.expect_refusal(&path, code, words);
    }
    assert_eq!(game.validator_runs().len(), 3);
    game.put("game", &plugin("chatter"));
    assert_eq!(game.rescan().accepted.len(), 1);
}

#[test]
fn a_library_that_hangs_is_refused() {
    let game = Game::with_time_limit(Duration::from_millis(50));
    game.put("game", &plugin("hang"));
    game.expect_refusal(&game.path("game"), LibraryHung, "hangs");
}

#[test]
fn dropping_the_watcher_ends_validation_and_removes_the_copies() {
    let game = Game::new();
    game.put("game", &plugin("hang"));
    let process = eventually(|| game.validator_runs().pop());
    drop(game.watcher);
    assert!(!Command::new("sh").args(["-c", "kill -0 $0", &process]).output().unwrap().status.success());
    let mut left = fs::read_dir(game.root.path()).unwrap().map(|entry| entry.unwrap().file_name());
    assert!(!left.any(|name| name.to_string_lossy().starts_with("kumiki")));
}
