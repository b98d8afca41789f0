//! Other programs, crashes and moved assets.

use serde_json::json;

use super::*;
use crate::support::{assert_mentions, png};

const SCENE: &str =
    "[[object]]\nname = 'a'\nMesh.color = '#111111'\n\n[[object]]\nname = 'b'\nMesh.color = '#222222'\n";

#[test]
fn a_change_from_outside_is_merged_and_a_conflict_asks() {
    let game = game(SCENE);
    let mut session = edit(&game);
    session.set("a", "Mesh.color", "#333333");
    game.write(MAIN, SCENE.replace("#222222", "#444444"));
    // Saving notices it, even before the watcher does.
    session.ok("write");
    let merged = SCENE.replace("#222222", "#444444").replace("#111111", "#333333");
    assert_eq!(read(&game, MAIN), merged);
    session.expect("b", "Mesh.color", "#444444");

    for (choice, mine, theirs, kept) in
        [("theirs", "#555555", "#666666", "#666666"), ("mine", "#777777", "#888888", "#777777")]
    {
        session.set("a", "Mesh.color", mine);
        game.write(MAIN, merged.replace("#333333", theirs));
        session.rescan();
        assert_eq!(session.stats()["conflicts"], json!(["scenes/main.toml"]));
        assert_mentions(&session.error("write"), &["main.toml", "conflict"]);
        assert_eq!(read(&game, MAIN), merged.replace("#333333", theirs));
        run(&mut session, &format!("resolve {choice}; write"));
        session.expect("a", "Mesh.color", kept);
        assert_eq!(read(&game, MAIN), merged.replace("#333333", kept));
    }
}

#[test]
fn a_broken_file_is_never_overwritten_and_the_edits_wait_for_it() {
    let game = game(SCENE);
    let mut session = edit(&game);
    session.set("a", "Mesh.color", "#333333");
    for broken in [format!("{SCENE}oops = \n"), format!("{SCENE}Mseh = {{}}\n")] {
        game.write(MAIN, &broken);
        session.rescan();
        assert_mentions(&session.error("write"), &["main.toml"]);
        assert_eq!(read(&game, MAIN), broken);
    }
    game.write(MAIN, format!("{SCENE}PointLight = {{}}\n"));
    run(&mut session, "rescan; get b PointLight; write");
    assert_eq!(read(&game, MAIN), SCENE.replace("#111111", "#333333") + "PointLight = {}\n");

    game.write(MAIN, format!("{SCENE}Mseh = {{}}\n"));
    session.rescan();
    assert_mentions(&session.error("create c"), &["Mseh", "until the file is fixed"]);
    game.write(MAIN, SCENE);
    run(&mut session, "rescan; create c");
    assert_eq!(session.object_names(), ["a", "b", "c"]);
}

#[cfg(unix)]
#[test]
fn unsaved_edits_come_back_after_a_kill_and_merge_with_what_has_changed_since() {
    use crate::support::system::{eventually, has_ended, only_child, signal};

    let game = game(SCENE);
    let mut session = edit(&game);
    run(&mut session, "rename a c; set c Mesh.color \"#333333\"; set c Mesh.color \"#999999\"; undo");
    let mut second = edit(&game);
    assert_eq!(second.object_names(), ["a", "b"]);
    second.ok("create thrown_away");
    assert!(second.finish().success());
    let child = only_child(session.process_id());
    [child, session.process_id()].into_iter().for_each(|process| signal("KILL", process));
    eventually("the editor to end", || has_ended(child));
    game.write(MAIN, SCENE.replace("#222222", "#444444"));

    // Looking at the edits does not lose them.
    assert!(edit(&game).finish().success());
    let mut session = edit(&game);
    assert_eq!(session.object_names(), ["c", "b"]);
    session.ok("write");
    assert_eq!(
        read(&game, MAIN),
        SCENE.replace("#222222", "#444444").replace("#111111", "#333333").replace("'a'", "'c'")
    );
    assert_eq!(fs::read_dir(game.path().join(".kumiki/unsaved")).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn unsaved_edits_of_a_run_with_the_inspector_come_back_after_a_kill() {
    let game = game(SCENE);
    let mut session = game.start_with("run", &["--inspector"]);
    session.ok("create box");
    crate::support::system::signal("KILL", session.process_id());
    assert!(!session.finish().success());
    assert_eq!(edit(&game).object_names(), ["a", "b", "box"]);
}

#[test]
fn moving_an_asset_fixes_the_files_that_name_it() {
    let scene = "[[object]]\nname = 'art/a.png'\nprefab = 'cart' # kept\nSprite.path = 'art/a.png'\n";
    let game = game(scene);
    game.write("assets/art/a.png", png(1, &[[255; 4]]));
    game.write("assets/maps/set.tsx", "<tileset><image source=\"../art/a.png\"/></tileset>");
    game.write("assets/art/m.gltf", "{\"images\":[{\"uri\":\"a.png\"}]}");
    game.write("plugins/notes/lib.rs", "spawn(\"cart\")");
    let mut session = edit(&game);
    session.ok("create x");
    assert_mentions(&session.error("move art/a.png b.png"), &["save first"]);
    session.ok("undo");
    assert_mentions(&session.error("move art/a.png art/m.gltf"), &["exists already"]);
    assert_mentions(&session.error("move prefabs/cart.toml cart.toml"), &["prefabs/"]);
    run(&mut session, "move art/a.png \"new art/b&c.png\"; move maps deep/maps; move scenes/main.toml scenes/one.toml");
    assert_mentions(&session.ok("move prefabs/cart.toml prefabs/wagon.toml")["mentions"].to_string(), &["lib.rs"]);
    let fixed = "[[object]]\nname = 'art/a.png'\nprefab = \"wagon\" # kept\nSprite.path = \"new art/b&c.png\"\n";
    assert_eq!(read(&game, "assets/scenes/one.toml"), fixed);
    assert_mentions(&read(&game, "assets/deep/maps/set.tsx"), &["\"../../new art/b&amp;c.png\""]);
    assert_mentions(&read(&game, "assets/art/m.gltf"), &["\"../new%20art/b&c.png\""]);
    assert_eq!(session.dump(), game.start().dump());
}
