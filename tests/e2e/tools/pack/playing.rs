//! The packed executable in a player's hands.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::Path;

use super::{game, names, pack, player, survey};
use crate::support::{Session, assert_mentions, run};

const NOBODY: u32 = 65534;
const DATA_FOLDER: &str = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/share" };

fn set_mode(path: &Path, change: impl Fn(u32) -> u32) {
    fs::set_permissions(path, Permissions::from_mode(change(path.metadata().unwrap().mode()))).unwrap();
}

#[test]
fn it_plays_from_a_read_only_place_through_a_link_and_logs_in_the_users_folder() {
    let (game, place, home) = (game(), tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    set_mode(&game.path().join("assets/scenes/main.toml"), |_| 0o600);
    pack(&game, &place.path().join("made")).success();
    drop(game);
    let out = place.path().join("moved 組木");
    fs::rename(place.path().join("made"), &out).unwrap();
    symlink(out.join("Test"), home.path().join("shortcut")).unwrap();
    [&place, &home].iter().for_each(|folder| set_mode(folder.path(), |_| 0o777));
    let set_modes = |change: fn(u32) -> u32| {
        names(place.path()).iter().for_each(|name| set_mode(&place.path().join(name), change));
    };
    set_modes(|mode| mode & !0o222);
    let before = survey(place.path());
    let start = || {
        let mut command = player(&home.path().join("shortcut"), home.path());
        // Permissions do not bind root.
        if out.metadata().unwrap().uid() == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    };

    run(start().args(["--frames", "5", "--seed", "7"])).success();
    let mut session = Session::spawn(&mut start());
    session.assert_no_problems();
    session.set("thing", "ready.Fault.kind", 2);
    session.send("step 1");
    assert_eq!(session.finish().code(), Some(1));
    let log = |file: &str| fs::read_to_string(home.path().join(DATA_FOLDER).join("kumiki/Test").join(file)).unwrap();
    assert_mentions(&log("game.log"), &["Test, on Kumiki", "[ready] started", "error[plugin-crashed]: plugin `ready`"]);
    assert!(log("previous.log").contains("[ready] started") && !log("previous.log").contains("error"));

    let unwritable = run(start().args(["--frames", "1", "--profile"]).arg(&out)).success();
    assert_mentions(&unwritable.stderr, &["no log is kept", "[ready] started"]);
    assert_eq!(survey(place.path()), before);
    set_modes(|mode| mode | 0o200);
}

#[test]
fn it_takes_the_flags_of_run_and_its_log_has_a_limit_and_tells_of_broken_settings() {
    let (game, home) = (game(), tempfile::tempdir().unwrap());
    let out = home.path().join("out");
    game.write_scene("noisy", "[[object]]\nready.Fault.noise = 1000");
    pack(&game, &out).success();
    let play = |flags: &[&str]| run(player(&out.join("Test"), home.path()).args(["--profile", "mine"]).args(flags));
    let flags = |help: String| -> Vec<String> {
        help.split_whitespace().filter(|word| word.starts_with("--") && *word != "--version").map(Into::into).collect()
    };
    let of_run = flags(game.run("run", &["--help"]).success().stdout.split("Examples").next().unwrap().to_owned());
    assert!(of_run.iter().any(|flag| flag == "--headless"), "{of_run:?}");
    assert_eq!(flags(play(&["--help"]).success().stdout.split("Without").next().unwrap().to_owned()), of_run);
    play(&["another-game"]).exits_with(2);

    let log = || fs::read_to_string(home.path().join("mine/game.log")).unwrap();
    assert!(play(&["--scene", "noisy", "--frames", "4"]).success().stderr.len() > 4_500_000);
    assert!(log().len() < (4 << 20) + 200 && log().ends_with("the log is full; only a crash will be added\n"));
    fs::write(out.join("kumiki.toml"), "name = ").unwrap();
    play(&[]).exits_with(1);
    assert_mentions(&log(), &["kumiki.toml:1"]);
}
