//! Loading scenes, and freeing what they used.

use std::fs;
use std::path::Path;

use kumiki_host::{Game, GameOptions};

use crate::harness::{game_folder, own_executable};
use crate::table::{Row, Target};
use crate::timing::{best_times, time};

const CART: &str = "
Model.path = \"slime.glb\"

[[object]]
name = \"flag\"
Transform.position = [0, 1, 0]
Sprite.path = \"hearts.png\"
";

pub fn add_demo_art(game: &Path) {
    fs::write(game.join("assets/slime.glb"), include_bytes!("../../../../assets/models/slime.glb")).unwrap();
    fs::write(game.join("assets/hearts.png"), include_bytes!("../../../../assets/images/hearts.png")).unwrap();
}

pub fn scene_load() -> Vec<Row> {
    const SMALL: usize = 3000;
    // A plain object and an instance of two, each of which names the one before it.
    let three = |index: usize| {
        let post = format!("[[object]]\nname = \"post {index}\"\nTransform.position = [{index}, 0, 0]\nMesh = {{}}\n");
        format!("{post}[[object]]\nparent = \"post {index}\"\nprefab = \"cart\"\n\"/flag\".Sprite.frame = {index}\n")
    };
    let [mut small, mut large] = [SMALL, SMALL * 10].map(|count| {
        let folder = game_folder(&(0..count / 3).map(three).collect::<String>());
        fs::create_dir(folder.path().join("assets/prefabs")).unwrap();
        fs::write(folder.path().join("assets/prefabs/cart.toml"), CART).unwrap();
        add_demo_art(folder.path());
        let mut game = open(folder.path());
        move || {
            // Leaving the scene frees its files, so that each load reads them anew.
            fs::write(folder.path().join("assets/scenes/empty.toml"), "").unwrap();
            game.simulation.change_scene("empty").unwrap();
            let taken = time(|| load(&mut game, "main"));
            assert_eq!(game.simulation.world().objects.count(), count);
            taken
        }
    });
    let [small, large] = best_times(8, [&mut small, &mut large]);
    vec![Row {
        what: "loading a scene ten times larger",
        target: Target::AtMost(12.0),
        measured: large / small,
        unit: "x",
        detail: format!("{:.1} ms for 3,000 objects, {:.1} ms for 30,000", small / 1e6, large / 1e6),
    }]
}

pub fn freeing() -> Vec<Row> {
    const IMAGES: usize = 200;
    let folder = game_folder(
        &(0..IMAGES).map(|index| format!("[[object]]\nSprite.path = \"{index}.png\"\n")).collect::<String>(),
    );
    let assets = folder.path().join("assets");
    add_demo_art(folder.path());
    (0..IMAGES).for_each(|index| _ = fs::copy(assets.join("hearts.png"), assets.join(format!("{index}.png"))).unwrap());
    fs::write(assets.join("scenes/empty.toml"), "").unwrap();
    let mut game = open(folder.path());
    let [with, without] = ["main", "empty"].map(|scene| {
        load(&mut game, scene);
        // The scene's own file is one of them.
        game.simulation.assets().count() - 1
    });
    assert_eq!(with, IMAGES);
    let detail = format!("of the {with} images of the scene before");
    vec![Row {
        what: "assets left after a scene change",
        target: Target::AtMost(0.0),
        measured: without as f64,
        unit: "",
        detail,
    }]
}

fn open(dir: &Path) -> Game {
    let (dir, profile) = (dir.to_owned(), dir.join("profile"));
    Game::open(GameOptions { dir, profile, seed: 0, parallel: false, builds: false, validator: own_executable() })
        .unwrap()
}

fn load(game: &mut Game, scene: &str) {
    game.simulation.change_scene(scene).unwrap();
    game.simulation.settle_assets();
    assert_eq!(game.simulation.problems.all(), []);
}
