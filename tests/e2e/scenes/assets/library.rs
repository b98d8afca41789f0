//! Finding, refusing and freeing assets.

use super::{png, sprite};
use crate::scenes::prefabs::workshop;
use crate::support::{Game, assert_mentions};

const WHITE: [u8; 4] = [255; 4];

#[track_caller]
fn only_problem(game: &Game, path: &str) -> String {
    game.write_scene("main", &sprite(path));
    let mut session = game.start();
    session.step(130);
    let [problem] = session.all_problems().try_into().unwrap();
    assert_eq!((problem.code.as_str(), problem.count), ("asset-error", 1));
    problem.message
}

#[test]
fn a_wrong_path_is_said_once_with_its_fix() {
    let game = Game::new("", &[]);
    game.write("assets/art/Hero.png", png(1, WHITE));
    for (path, fix) in [
        ("Art/hero.png", "letter case differs from the file's, which fails on some systems; write `art/Hero.png`"),
        ("assets/art/Hero.png", "write `art/Hero.png`"),
        ("art/Herro.png", "did you mean `Hero.png`"),
        ("art", "folder"),
    ] {
        assert_mentions(&only_problem(&game, path), &[path, fix]);
    }
    game.write_scene("main", &sprite(r".\art\\..\art\Hero.png"));
    game.start().assert_no_problems();
}

#[test]
fn no_path_leaves_the_game_folder() {
    let (game, elsewhere) = (Game::new("", &[]), Game::new("", &[]));
    let outside = elsewhere.write("secret.png", png(1, WHITE));
    let around = format!("../../{}/secret.png", elsewhere.path().file_name().unwrap().display());
    for path in [outside.to_str().unwrap(), &around, r"C:\secret.png", "art/../../kumiki.toml"] {
        assert_mentions(&only_problem(&game, path), &["leads out of assets/"]);
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(elsewhere.path(), game.path().join("assets/linked")).unwrap();
        assert_mentions(&only_problem(&game, "linked/secret.png"), &["a link that leads out of the game folder"]);
    }
}

#[test]
fn a_damaged_or_absurd_image_names_the_cause() {
    let game = Game::new("", &[]);
    let good = png(64, WHITE);
    let mut huge = Vec::new();
    let mut writer = png::Encoder::new(&mut huge, 60_000, 60_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0; 16]).unwrap();
    drop(writer);
    for (bytes, cause) in
        [(&good[..good.len() / 2], "cut short"), (b"text", "not a PNG"), (b"", "not a PNG"), (&huge, "8192")]
    {
        game.write("assets/a.png", bytes);
        assert_mentions(&only_problem(&game, "a.png"), &["a.png", cause]);
    }
}

#[test]
fn an_asset_that_nothing_uses_is_freed_from_memory_and_from_the_device() {
    let game = workshop(&(sprite("kept.png") + &sprite("lost.png").replace("'sprite'", "'doomed'")));
    game.write_scene("other", "");
    game.configure("window = { width = 32, height = 32 }");
    ["kept", "lost"].into_iter().for_each(|name| _ = game.write(format!("assets/{name}.png"), png(4, WHITE)));
    let mut session = game.start();
    let counts = |session: &mut crate::support::Session| {
        session.screenshot();
        let stats = session.stats();
        ["assets", "gpu_resources"].map(|count| stats[count].as_i64().unwrap())
    };
    let [assets, on_device] = counts(&mut session);
    assert_eq!(assets, 3, "the scene and its two images");
    session.tap("D");
    session.step(60 * 8);
    assert_eq!(counts(&mut session), [3, on_device]);
    session.step(60 * 4);
    assert_eq!(counts(&mut session), [2, on_device - 1]);
    session.ok("scene other");
    assert_eq!(counts(&mut session), [1, on_device - 2]);
}
