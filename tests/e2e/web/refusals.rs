//! Plugins that cannot run in a browser.

use super::*;
use crate::support::{assert_mentions, coroutines_plugin};

#[track_caller]
fn assert_refused(project: &Project, words: &[&str]) {
    assert_mentions(&run(&mut kumiki_in(project, &["pack", "--web", "--out", "site"])).exits_with(1).stderr, words);
    assert!(!project.path("site").exists());
}

#[test]
fn threads_and_calls_into_c_are_named() {
    let (_turn, project) = (take_turn(), Project::new());
    let thread = "std::thread::spawn(|| ());";
    project.edit("plugins/game/src/lib.rs", "let input = cx.input();", &format!("{thread}\nlet input = cx.input();"));
    assert_refused(&project, &["plugin `game` cannot run in a browser: it starts threads", "#[kumiki::job]"]);
    project.edit("plugins/game/src/lib.rs", thread, r#"unsafe extern "C" { safe fn getpid() -> i32; } getpid();"#);
    assert_refused(&project, &["plugin `game` cannot run in a browser: it calls `getpid`"]);
}

#[test]
fn a_plugin_in_c_and_a_library_without_source_are_named() {
    let (_turn, project) = (take_turn(), Project::new());
    fs::copy(coroutines_plugin(), project.library("bought")).unwrap();
    assert_refused(&project, &["plugin `bought` cannot run in a browser", "has no source here"]);
    run(&mut project.kumiki(&["add", "crows", "--lang", "c"])).success();
    assert_refused(&project, &["plugin `crows` cannot run in a browser: it is written in C or C++"]);
}

#[test]
fn a_missing_target_is_added_or_named() {
    let (_turn, project, tools) = (take_turn(), Project::new(), tempfile::tempdir().unwrap());
    let rustc = run(Command::new("sh").args(["-c", "command -v rustc"])).success().stdout;
    let scripts = [
        ("rustc", format!("[ \"$2\" = target-libdir ] && echo /absent || exec {} \"$@\"", rustc.trim())),
        ("rustup", "echo \"$@\" > \"$0.asked\"; exit 1".to_owned()),
    ];
    for (name, script) in scripts {
        let write = r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#;
        run(Command::new("sh").args(["-c", write]).arg(tools.path().join(name)).arg(script)).success();
    }
    let path = format!("{}:{}", tools.path().display(), std::env::var("PATH").unwrap());
    let outcome = run(kumiki_in(&project, &["pack", "--web", "--out", "site"]).env("PATH", path)).exits_with(1);
    assert_mentions(&outcome.stderr, &["run `rustup target add wasm32-unknown-unknown`"]);
    assert_eq!(fs::read_to_string(tools.path().join("rustup.asked")).unwrap(), "target add wasm32-unknown-unknown\n");
}
