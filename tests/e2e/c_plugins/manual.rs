//! The headers and the manual's examples, under both compilers.

use std::fs;
use std::process::Command;

use crate::support::{
    Game, Project, assert_mentions, bundled, c_plugin_by, include_folder, kumiki, plugin_from_source, run, workspace,
};
use crate::tools::manual::{code_blocks, page};

const COMPILERS: [&str; 2] = ["gcc", "clang"];

#[test]
fn the_abi_header_compiles_as_c11_and_cpp17_without_a_warning() {
    for compiler in COMPILERS {
        for language in [["-xc", "-std=c11"], ["-xc++", "-std=c++17"]] {
            let strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"];
            run(Command::new(compiler).args(language).args(strict).arg(include_folder().join("kumiki.h"))).success();
        }
    }
}

#[test]
fn every_example_is_a_plugin_that_loads() {
    let languages =
        [("c", "#include <kumiki/plugin.h>\n"), ("cpp", "#include <kumiki/plugin.hpp>\nusing namespace kumiki;\n")];
    for (language, head) in languages {
        let examples = code_blocks(&page("docs/c-and-cpp.md"), language).into_iter();
        let sources = Vec::from_iter(examples.map(|example| format!("{head}KUMIKI_PLUGIN(example);\n{example}")));
        assert!(!sources.is_empty());
        for (source, compiler) in sources.iter().flat_map(|it| COMPILERS.map(|compiler| (it, compiler))) {
            let library = c_plugin_by(compiler, &format!("example.{language}"), source, &[]);
            assert_mentions(&run(kumiki().arg("info").arg(library)).success().stdout, &["example."]);
        }
    }
}

#[test]
fn the_three_players_play_alike_and_the_cpp_one_is_not_half_as_long_again() {
    let source = |language| code_blocks(&page("docs/three-languages.md"), language).concat();
    let demo = fs::read_to_string(workspace().join("plugins/playground/src/lib.rs")).unwrap();
    assert!(demo.lines().filter(|line| !line.trim().starts_with("//")).skip(1).eq(source("rust").lines()));
    assert!(2 * source("cpp").len() <= 3 * source("rust").len());

    let flash = "use kumiki::prelude::*;\nkumiki::plugin!();\n#[message]\n#[derive(Default)]\nstruct Hit;
        #[handler]\nfn hit(_: &Hit) { info!(\"hit\"); }";
    let play = |library: &std::path::Path| {
        let scene = "[[object]]\nname = 'player'\nTransform = {}\nMesh = {}\nplayground.Walker.speed = 1.8\n";
        let mut session = Game::new(scene, &[library, &plugin_from_source("flash", flash)]).start();
        session.ok("press D");
        session.ok("press W");
        let mut states = Vec::new();
        for key in ["Space", "T", "F", "T"].into_iter().chain(["Z"; 80]).chain(["E"]) {
            session.tap(key);
            let parts = ["Transform.position", "Transform.rotation", "Mesh.color"];
            let text = parts.map(|name| session.get("player", name).to_string()).concat();
            states.push(text);
        }
        session.step(3);
        assert_eq!(session.take_log(), ["[flash] hit"]);
        session.assert_no_problems();
        (states, session.screenshot())
    };
    let (states, picture) = play(&plugin_from_source("playground", &source("rust")));
    for (language, compiler) in [("cpp", "gcc"), ("cpp", "clang"), ("c", "gcc")] {
        let played = play(&c_plugin_by(compiler, &format!("playground.{language}"), &source(language), &["-O2"]));
        for (frame, (ours, theirs)) in played.0.iter().zip(&states).enumerate() {
            let parts = |text: &str| {
                Vec::from_iter(text.split(['[', ']', ',']).map(|it| it.parse::<f32>().map_err(|_| it.to_owned())))
            };
            // An angle of 180 degrees can come out with either sign.
            let is_alike = |pair: (Result<f32, _>, Result<f32, _>)| match pair {
                (Ok(ours), Ok(theirs)) => ((ours - theirs).abs() + 1e-3) % 360.0 < 2e-3,
                (ours, theirs) => ours == theirs,
            };
            assert!(
                parts(ours).into_iter().zip(parts(theirs)).all(is_alike),
                "{language}, {frame}: {ours} and {theirs}"
            );
        }
        let differing = picture.find(|_| true).into_iter().filter(|&(x, y)| !played.1.shows(x, y, picture.at(x, y)));
        assert!(differing.count() <= 4, "{language}");
    }
}

#[test]
fn the_bindings_of_each_bundled_plugin_compile_and_bind() {
    let names = ["aseprite", "navigation", "particles", "physics", "post", "tilemap", "ui"];
    for (language, extension) in [("c", "c"), ("c++", "cpp")] {
        let header =
            |name| run(kumiki().args(["bindings", "--lang", language]).arg(bundled(name).unwrap())).success().stdout;
        let mut source = names.map(header).concat().replace("#pragma once", "") + "KUMIKI_PLUGIN(user);\n";
        if language == "c++" {
            // C++ registers only the views that are used.
            let views = source.lines().filter_map(|line| line.strip_prefix("KUMIKI_VIEW(")?.split(',').next());
            source += &format!(
                "void use(kumiki::Context cx) {{ {} }}",
                views.map(|it| format!("cx.has<{it}>({{}});")).collect::<String>()
            );
        }
        let library = c_plugin_by("gcc", &format!("user.{extension}"), &source, &[]);
        assert_mentions(&run(kumiki().arg("info").arg(&library)).success().stdout, &["physics.Collider", "ui."]);
        let game = Game::new("", &names.map(|name| bundled(name).unwrap()));
        game.install(&library);
        game.start().assert_no_problems();
    }
}

#[test]
fn the_cmake_example_builds_a_plugin() {
    let project = Project::made_with("farm", &["--lang", "c++"]);
    fs::rename(project.path("plugins/game"), project.path("src")).unwrap();
    fs::rename(project.path("src/plugin.cpp"), project.path("src/crows.cpp")).unwrap();
    fs::write(project.path("CMakeLists.txt"), code_blocks(&page("docs/c-and-cpp.md"), "cmake").concat()).unwrap();
    for arguments in [["-B", "build"], ["--build", "build"]] {
        run(Command::new("cmake").args(arguments).current_dir(project.path(""))).success();
    }
    run(&mut project.kumiki(&["check"])).success();
}
