//! The manual is true where a test can tell.

use std::fs;
use std::path::{Path, PathBuf};

use kumiki_host::Code;

use crate::support::{Game, plugin_from_source, workspace};

pub fn page(name: &str) -> PathBuf {
    workspace().join(name)
}

fn pages() -> Vec<PathBuf> {
    let files = fs::read_dir(page("docs")).unwrap().map(|file| file.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|end| end == "md")).chain([page("README.md")]).collect()
}

pub fn code_blocks(page: &Path, language: &str) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    text.split(&format!("```{language}\n")).skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}

#[test]
fn every_rust_example_is_a_plugin_that_loads() {
    // The tutorials' examples build on each other, and have tests of their own.
    let pages = pages().into_iter().filter(|page| !page.ends_with("tutorial.md") && !page.ends_with("tutorial-2d.md"));
    let examples: Vec<String> = pages.flat_map(|page| code_blocks(&page, "rust")).collect();
    assert!(examples.len() >= 10, "only {} examples were found", examples.len());
    for example in examples {
        let left_out = [("kumiki::prelude", "use kumiki::prelude::*;\n"), ("kumiki::plugin!", "kumiki::plugin!();\n")];
        let head: String = left_out.iter().filter(|(sign, _)| !example.contains(sign)).map(|(_, line)| *line).collect();
        let source = format!("#![allow(dead_code, unused_imports)]\n{head}{example}");
        let game = Game::new("", &[&plugin_from_source("example", &source)]);
        let mut session = game.start();
        session.step(1);
        let stats = session.stats();
        assert!(
            stats["plugins"][0]["name"] == "example" || stats["waiting"][0]["name"] == "example",
            "{example}{stats}"
        );
    }
}

#[test]
fn the_example_settings_and_scene_load() {
    let [settings] = code_blocks(&page("docs/command-line.md"), "toml").try_into().unwrap();
    let [scene, prefab, instance] = code_blocks(&page("docs/assets.md"), "toml").try_into().unwrap();
    let game = Game::new(&(scene + &instance), &[]);
    game.write("assets/prefabs/cart.toml", prefab);
    game.write("mods/example/mod.toml", code_blocks(&page("docs/mods.md"), "toml").concat());
    game.write("kumiki.toml", settings);
    let mut session = game.start();
    assert_eq!(session.object_names(), ["cart", "lamp", "red cart", "wheel"]);
    session.assert_no_problems();
}

#[test]
fn the_guide_to_extending_shows_a_hill_with_snow_and_every_example_shader_is_valid() {
    let block = |language| code_blocks(&page("docs/extending.md"), language).concat();
    let game = Game::new(&block("toml"), &[&plugin_from_source("terrain", &block("rust"))]);
    game.write("assets/hill.heights", block("text"));
    game.write("assets/terrain/snow.wgsl", block("wgsl"));
    let image = game.start().screenshot();
    let (grass, snow) =
        (image.find(|[r, g, b]| g / 3 > r / 2 && g / 3 > b / 2), image.find(|it| it.iter().all(|&part| part > 200)));
    assert!(grass.len() > 50_000 && snow.len() > 3000, "{} and {}", grass.len(), snow.len());

    for (index, shader) in pages().iter().flat_map(|page| code_blocks(page, "wgsl")).enumerate() {
        game.write(format!("assets/{index}.wgsl"), shader);
    }
    game.write_scene("cameras", &code_blocks(&page("docs/cameras.md"), "toml").concat());
    let checked = game.run("check", &[]).success();
    assert!(!checked.stderr.contains("warning"), "{}", checked.stderr);
}

#[test]
fn every_problem_code_has_its_line() {
    let text = fs::read_to_string(page("docs/problems.md")).unwrap();
    let listed: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    let mut codes: Vec<&str> = Code::ALL.iter().map(|code| code.name()).collect();
    codes.sort_unstable();
    assert_eq!(listed, codes);
}

#[test]
fn every_link_leads_to_a_file() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        // A lambda in C++ looks like a link.
        let text: String = text.split("```").step_by(2).collect();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for link in links.filter(|link| !link.is_empty() && !link.starts_with("https:")) {
            assert!(page.with_file_name(link).is_file(), "{} links to {link}", page.display());
        }
    }
}
