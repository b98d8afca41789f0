//! What each operation does to the text.

use serde_json::json;

use super::*;
use crate::support::assert_mentions;

/// Each case is a scene, script lines, and the scene that they must leave.
#[rustfmt::skip]
const CASES: &[[&str; 3]] = &[
    ["# Empty.\n", "create a; create b cart; attach a watched.Dials; set a watched.Dials.speed 2",
     "# Empty.\n\n[[object]]\nname = \"a\"\nwatched.Dials = { speed = 2 }\n\n[[object]]\nname = \"b\"\nprefab = \"cart\"\n"],
    ["[[object]]\nname = 'a'\n\n# Gone.\n[[object]]\nname = 'b'\n\n# -- Rest --\n\n[[object]]\nparent = 'b'\n", "delete b",
     "[[object]]\nname = 'a'\n\n# -- Rest --\n"],
    ["[[object]]\nname = 'a' # x\n[[object]]\nparent = 'a'\nwatched.Dials.friend = 'a'\n", "rename a \"it's\\n\"",
     "[[object]]\nname = \"it's\\n\" # x\n[[object]]\nparent = \"it's\\n\"\nwatched.Dials.friend = \"it's\\n\"\n"],
    ["[[object]]\nname = 'a'\nwatched.Dials.friend = 'b'\n[[object]]\nname = 'b'\n", "delete b",
     "[[object]]\nname = 'a'\nwatched.Dials = {}\n"],
    ["[[object]]\nname = 'a'\n\n[[object]]\nname = 'b'\nparent = 'a'\nwatched.Dials.friend = 'a'\n", "duplicate a",
     "[[object]]\nname = 'a'\n\n[[object]]\nname = 'b'\nparent = 'a'\nwatched.Dials.friend = 'a'\n\n\
      [[object]]\nname = 'a-2'\n\n[[object]]\nname = 'b'\nparent = 'a-2'\nwatched.Dials.friend = 'a-2'\n"],
    ["[[object]]\nname = 'a'\nTransform = { position = [1, 0, 0], rotation = [0, 90, 0], scale = [2, 2, 2] }\n[[object]]\nname = 'b'\n",
     "parent b a",
     "[[object]]\nname = 'a'\nTransform = { position = [1, 0, 0], rotation = [0, 90, 0], scale = [2, 2, 2] }\n[[object]]\nname = 'b'\n\
      Transform.rotation = [0, -90, 0]\nTransform.position = [0, 0, -0.5]\nTransform.scale = [0.5, 0.5, 0.5]\nparent = \"a\"\n"],
    ["[[object]]\nname = 'a'\ndisabled = ['Mesh']\n[object.Mesh] # look\nshape = 'cube'\n[object.watched.Dials.mood.hunting]\nrange = 1\n",
     "detach a Mesh; set a watched.Dials.mood \"calm\"",
     "[[object]]\nname = 'a'\nwatched.Dials.mood = \"calm\"\n# look\n"],
    ["[[object]]\nname = 'a'\nmissing.Thing = { kept = 1.50, changed = 2 }\n", "set a missing.Thing.changed 3",
     "[[object]]\nname = 'a'\nmissing.Thing = { kept = 1.50, changed = 3 }\n"],
    ["object = [{ name = 'a' }]\n", "set a Transform.position.y 1", "object = [{ name = 'a', Transform.position = [0, 1, 0] }]\n"],
];

#[test]
fn an_operation_changes_only_its_lines_and_undo_gives_back_the_bytes() {
    let game = game("[[object]]\n");
    CASES.iter().enumerate().for_each(|(index, case)| game.write_scene(&index.to_string(), case[0]));
    let mut session = edit(&game);
    for (index, [before, lines, after]) in CASES.iter().enumerate() {
        let file = format!("assets/scenes/{index}.toml");
        run(&mut session, &format!("scene {index}; {lines}"));
        assert_eq!(read(&game, &file), *before);
        session.ok("write");
        assert_eq!(read(&game, &file), *after);
        run(&mut session, &("undo; ".repeat(lines.split("; ").count()) + "write"));
        assert_eq!(read(&game, &file), *before);
    }
    assert_mentions(&session.error("create b"), &["consecutive lines"]);
    session.ok("problem type-absent");
}

#[test]
fn an_object_that_its_name_does_not_identify_gets_an_id() {
    let game =
        game("[[object]]\nname = 'a'\n[[object]]\nname = 'b'\nMesh = {}\n[[object]]\nname = 'c'\nparent = 'b'\n");
    let mut session = edit(&game);
    run(&mut session, "set b Transform.position.x 5; rename b a; parent c -; undo; write");
    let text = read(&game, MAIN);
    let id = text.lines().find_map(|line| line.strip_prefix("id = ")).unwrap().trim_matches('"');
    assert!(text.contains(&format!("parent = '{id}'")), "{text}");
    let mut session = edit(&game);
    session.ok("parent c -");
    session.expect("c", "Transform.position", json!([5, 0, 0]));
}

#[test]
fn overrides_are_reverted_and_applied_and_a_prefab_opens_by_itself() {
    let scene = "[[object]]\nname = 'a'\nprefab = 'cart'\n\n[[object]]\nname = 'b'\nprefab = 'cart'\n";
    let game = game(scene);
    let (cart, mut session) = (read(&game, CART), edit(&game));
    run(&mut session, "set a/wheel Mesh.color \"#ff0000\"; attach a PointLight; write");
    assert_eq!(
        read(&game, MAIN),
        scene.replacen("'\n\n", "'\n\"/wheel\".Mesh.color = \"#ff0000\"\nPointLight = {}\n\n", 1)
    );
    run(&mut session, "revert a PointLight; apply a/wheel Mesh.color; write");
    session.expect("b/wheel", "Mesh.color", "#ff0000");
    assert_eq!((read(&game, MAIN), read(&game, CART)), (scene.to_owned(), format!("{cart}Mesh.color = \"#ff0000\"\n")));
    for (line, why) in [
        ("delete a/wheel", "part of prefabs/cart.toml"),
        ("detach a Mesh", "from its prefab"),
        ("parent a a/wheel", "own descendant"),
    ] {
        assert_mentions(&session.error(line), &[why]);
    }

    run(&mut session, "scene prefabs/cart.toml; create lamp; set cart Mesh.color \"#0000ff\"");
    assert_mentions(&session.error("create loop cart"), &["contains itself"]);
    assert_mentions(&session.error("delete cart"), &["root of a prefab"]);
    session.ok("scene main");
    assert_eq!(session.object_names(), ["a", "wheel", "lamp", "b", "wheel", "lamp"]);
    session.expect("b", "Mesh.color", "#0000ff");
    assert_eq!(session.stats()["unsaved"], json!(["prefabs/cart.toml"]));
}

#[test]
fn a_prefab_is_made_of_a_tree_and_references_into_it_stay() {
    let tree = "[[object]]\nname = 'tower'\nTransform.position = [4, 0, 0]\n\n[[object]]\nname = 'gun'\nparent = 'tower'\nwatched.Dials.friend = 'hero'\n";
    let hero = "[[object]]\nname = 'hero'\nwatched.Dials.friend = 'gun'\n\n";
    let game = game(&format!("{hero}{tree}"));
    let mut session = edit(&game);
    let before = session.dump();
    assert_mentions(&session.error("prefab tower cart"), &["exists already"]);
    assert_mentions(&session.error("prefab tower ../x"), &["cannot be the name"]);
    run(&mut session, "prefab tower forts/tower; write");
    assert_eq!(
        read(&game, MAIN),
        format!("{hero}[[object]]\nname = \"tower\"\nprefab = \"forts/tower\"\nTransform.position = [4, 0, 0]\n")
    );
    assert_eq!(read(&game, "assets/prefabs/forts/tower.toml"), tree.replace("[4,", "[0,"));
    assert_eq!(session.dump(), before);
}

#[test]
fn slips_are_named_and_change_nothing() {
    let game = game("[[object]]\nname = 'hero'\nMesh = {}\n");
    let mut session = edit(&game);
    for (line, why) in [
        ("create", "create NAME [PREFAB]"),
        ("create a crat", "did you mean `cart`"),
        ("delete heor", "did you mean `hero`"),
        ("attach hero Mseh", "did you mean `Mesh`"),
        ("attach hero Mesh", "already"),
        ("detach hero Transform", "every object"),
        ("detach hero Mesh.color", "a field"),
        ("set hero Mesh.color.r 4", "from 0 to 1"),
        ("undo", "nothing to undo"),
        ("stop", "not playing"),
        ("rewind 1", "`play` first"),
        ("scene nowhere", "no scene `nowhere`"),
    ] {
        assert_mentions(&session.error(line), &[why]);
    }
    assert_eq!(session.ok("write")["files"], json!([]));
}

#[test]
fn a_scene_may_name_what_another_keeps_in_a_persistent_layer() {
    let scene = "[[object]]\nname = 'a'\nwatched.Dials.friend = 'music'\n";
    let game = game(scene);
    game.write_scene("title", "[[layer]]\nname = 'kept'\npersistent = true\n[[object]]\nname = 'music'\n");
    run(&mut edit(&game), "rename a b; set b watched.Dials.speed 1; write");
    assert_eq!(read(&game, MAIN), scene.replace("'a'", "'b'") + "watched.Dials.speed = 1\n");
}
