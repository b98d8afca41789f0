//! A steady frame allocates nothing. The game runs in this process, whose allocator counts.

#[path = "../../bench/src/counting.rs"]
mod counting;

use std::sync::mpsc;
use std::thread;

use kumiki::abi::access::RESOURCES;
use kumiki::abi::manifest::Class;
use kumiki::value::Value;
use kumiki_host::GameOptions;

use crate::support::{Game, plugin_from_source};

const WORKERS: i128 = 20;
const WARM_UP_FRAMES: i128 = 60;
const FRAMES: i128 = 300;

#[test]
fn a_steady_frame_allocates_nothing() {
    let library = plugin_from_source("steady", include_str!("../../bench/plugins/steady/src/lib.rs"));
    let spawner = format!("steady.Spawner = {{ workers = {WORKERS}, warm_up_frames = {WARM_UP_FRAMES} }}");
    let scene = format!("[[layer]]\nname = \"world\"\n[[object]]\nname = \"spawner\"\n{spawner}");
    let folder = Game::new(&scene, &[&library]);
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        sender.send(play(folder)).unwrap();
        // A thread that has run a game must never end.
        loop {
            thread::park();
        }
    });
    let (in_engine, tally) = receiver.recv().unwrap();

    assert_eq!(in_engine, 0);
    assert_eq!(tally.field("allocations"), Some(&Value::Int(0)));
    for work in ["updates", "rows", "messages", "broadcasts", "patches", "wakes"] {
        assert_eq!(tally.field(work), Some(&Value::Int(WORKERS * FRAMES)), "{work}");
    }
}

/// What the engine allocated after the warm-up, and the plugin's tally.
fn play(folder: Game) -> (u64, Value) {
    let (dir, profile) = (folder.path().to_owned(), folder.path().join("profile"));
    let validator = env!("CARGO_BIN_EXE_kumiki").into();
    let options = GameOptions { dir, profile, seed: 0, parallel: false, builds: false, validator };
    counting::count_this_thread(true);
    let mut game = kumiki_host::Game::open(options).unwrap();
    game.simulation.change_scene("main").unwrap();
    (0..WARM_UP_FRAMES).for_each(|_| game.step());

    let before = counting::allocations();
    (0..FRAMES).for_each(|_| game.step());
    let in_engine = counting::allocations() - before;

    assert!(before > 0, "nothing is being counted");
    assert_eq!(game.simulation.problems.all(), []);
    let world = game.simulation.world();
    let tally = world.types.find(Class::Resource, "steady.Tally").unwrap();
    (in_engine, world.value(RESOURCES, tally).unwrap().unwrap())
}
