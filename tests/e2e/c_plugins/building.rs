//! `add`, `build`, `dev` and `pack` with the system's compiler.

use std::fs;
use std::process::Command;

use crate::support::system::eventually;
use crate::support::{Project, Session, assert_mentions, run};

/// The PATH has the compiler, and no Rust.
fn without_rust(project: &Project, arguments: &[&str]) -> Command {
    let mut command = project.kumiki(arguments);
    let folders = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect::<Vec<_>>();
    command.env("PATH", std::env::join_paths(folders.iter().filter(|it| !it.join("cargo").exists())).unwrap());
    command
}

fn counts_by(session: &mut Session) -> i64 {
    let count = |session: &mut Session| session.get("cube", "game.Counter.count").as_i64().unwrap();
    let before = count(session);
    session.step(1);
    count(session) - before
}

#[test]
fn a_game_without_rust_builds_on_each_save_of_a_source_or_a_header_and_packs() {
    for (language, source) in [("c", "plugins/game/plugin.c"), ("c++", "plugins/game/plugin.cpp")] {
        let project = Project::made_with("my game", &["--lang", language]);
        let mut session = Session::spawn(&mut without_rust(&project, &["dev", "--headless"]));
        assert_eq!(counts_by(&mut session), 1);
        let database: serde_json::Value =
            serde_json::from_slice(&fs::read(project.path("compile_commands.json")).unwrap()).unwrap();
        assert_eq!(database[0]["file"], source);

        project.edit(source, "count += 1", "count += STEP");
        session.rescan();
        assert_mentions(&session.problem("build-failed").message, &[&format!("{source}:"), "STEP"]);
        assert_eq!(counts_by(&mut session), 1);

        let header = project.path("../common header.h");
        fs::write(&header, "#define STEP 10\n").unwrap();
        project.edit(source, "KUMIKI_PLUGIN", "#include \"../../../common header.h\"\nKUMIKI_PLUGIN");
        session.rescan();
        assert_eq!(counts_by(&mut session), 10);
        fs::write(&header, "#define STEP 20\n").unwrap();
        eventually("the rebuild", || counts_by(&mut session) == 20);
        session.finish();

        assert_mentions(&run(&mut without_rust(&project, &["build"])).success().stderr, &["up to date"]);
        run(&mut without_rust(&project, &["pack", "--out", "dist"])).success();
        assert!(project.path("dist/plugins/libgame.so").is_file() && !project.path("Cargo.toml").exists());
        assert!(project.path("dist/modding/bindings/game.hpp").is_file());
    }
}

#[test]
fn rust_cpp_and_c_use_each_others_bindings_in_one_build() {
    let project = Project::new();
    run(&mut project.kumiki(&["add", "middle", "--lang", "c++"])).success();
    run(&mut project.kumiki(&["add", "last-one", "--lang", "c"])).success();
    run(&mut project.kumiki(&["add", "reader"])).success();
    let append = |file: &str, text: &str| {
        fs::write(project.path(file), fs::read_to_string(project.path(file)).unwrap() + text).unwrap()
    };
    append(
        "plugins/game/src/lib.rs",
        "#[service]\nfn twice(_: &ReadContext, of: Vec<f32>) -> Result<f32> { Ok(of[0] * 2.0) }\n",
    );
    append(
        "plugins/middle/plugin.cpp",
        "#include <bindings/game.hpp>\nfloat more(Context cx, float of) { return game::twice(cx, {of}) + 1; }\nKUMIKI_SERVICE(more, of);\n",
    );
    append(
        "plugins/last-one/plugin.c",
        "#include <bindings/middle.h>\nKUMIKI_STRUCT(Nothing);
        KUMIKI_SERVICE(total, Nothing, float) { middle_more(cx, &(MiddleMoreArguments){20}, answer); }\n",
    );
    append(
        "plugins/reader/src/lib.rs",
        "kumiki::bindings!(last_one);\n#[processor]\nfn ask(cx: &Context) -> Result { info!(\"{}\", last_one::total(cx)?); Ok(()) }\n",
    );
    run(&mut project.kumiki(&["build"])).success();
    assert_mentions(
        &run(&mut project.kumiki(&["run", "--headless", "--frames", "1"])).success().stderr,
        &["[reader] 41"],
    );

    project.edit("plugins/game/src/lib.rs", "fn twice", "fn double");
    assert_mentions(
        &run(&mut project.kumiki(&["build"])).exits_with(1).stderr,
        &["plugins/middle/plugin.cpp:", "twice"],
    );
}

#[test]
fn a_mod_in_c_is_built_and_a_missing_compiler_is_named() {
    let project = Project::made_with("farm", &["--lang", "c"]);
    let failed = run(project.kumiki(&["build"]).env("CC", "no-such-compiler")).exits_with(1);
    assert_mentions(&failed.stderr, &["cannot run no-such-compiler", "install gcc or clang"]);
    fs::create_dir_all(project.path("mods/crows")).unwrap();
    fs::write(project.path("mods/crows/mod.toml"), "name = 'crows'\nversion = '1.0.0'\n").unwrap();
    run(&mut project.kumiki(&["add", "crows", "mods/crows", "--lang", "c"])).success();
    let mut session = Session::spawn(&mut without_rust(&project, &["dev", "--headless"]));
    session.rescan();
    let plugins = session.stats()["plugins"].clone();
    assert_eq!([&plugins[0]["name"], &plugins[1]["name"]], ["crows", "game"]);
}
