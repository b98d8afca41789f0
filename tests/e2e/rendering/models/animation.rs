//! Clips over time. A frame is a tenth of a second here, and every clip lasts one second.

use serde_json::json;

use super::builder::Gltf;
use super::{FILE, Studio, animator};
use crate::support::assert_mentions;

const MOVE: (usize, &str) = (0, "translation");

fn model() -> Gltf {
    let (zero, right) = ([0.0; 3], [10.0, 0.0, 0.0]);
    let quarter_turn = [0.0, -(0.5_f32.sqrt()), 0.0, -(0.5_f32.sqrt())];
    Gltf::square()
        .with_clip("slide", MOVE, "LINEAR", &[zero, right])
        .with_clip("hover", MOVE, "LINEAR", &[[0.0, 8.0, 0.0]; 2])
        .with_clip("snap", MOVE, "STEP", &[zero, right])
        .with_clip("ease", MOVE, "CUBICSPLINE", &[zero, zero, [0.0, 8.0, 0.0], [0.0, 0.0, 8.0], right, zero])
        .with_clip("turn", (0, "rotation"), "LINEAR", &[[0.0, 0.0, 0.0, 1.0], quarter_turn])
        .with_clip("", (0, "scale"), "LINEAR", &[[1.0; 3], [3.0; 3]])
}

fn studio(more: &str) -> Studio {
    let mut studio = Studio::new(&model(), more);
    studio.set("it", "animator.Actor.node", "square");
    studio
}

impl Studio {
    /// Fails unless the square is here after that many more frames.
    #[track_caller]
    fn expect_after(&mut self, frames: u64, position: [f64; 3]) {
        self.step(frames);
        self.expect_actor("at.position", position);
    }
}

#[test]
fn a_clip_named_in_a_scene_loops() {
    let mut studio = studio("Animation.clip = 'slide'");
    studio.expect_after(3, [3.0, 0.0, 0.0]);
    studio.expect_after(11, [4.0, 0.0, 0.0]);
    studio.expect_actor("ended", false);
    studio.assert_no_problems();
}

#[test]
fn keys_are_stepped_or_interpolated_along_lines_arcs_and_curves() {
    let mut studio = studio("");
    studio.order("once snap");
    studio.expect_after(9, [0.0; 3]);
    studio.expect_after(1, [10.0, 0.0, 0.0]);
    studio.order("once ease");
    studio.expect_after(2, [1.04, 1.024, -0.256]);
    studio.order("once turn");
    studio.expect_after(2, [0.0; 3]);
    studio.expect_actor("at.rotation", [0, 18, 0]);
    studio.order("once 5");
    studio.step(5);
    studio.expect_actor("at.scale", [2, 2, 2]);
    studio.order("inspect");
    studio.expect_actor("clips", json!(["slide", "hover", "snap", "ease", "turn", "5"].map(|name| (name, 1))));
}

#[test]
fn a_clip_played_once_ends_on_time_at_any_speed_and_holds_its_pose() {
    let mut studio = studio("");
    for (order, frames, first, last) in
        [("once slide", 10, 0.0, 10.0), ("once slide 2", 5, 0.0, 10.0), ("once slide -1", 10, 10.0, 0.0)]
    {
        studio.order(order);
        studio.expect_actor("at.position.x", first);
        studio.step(frames - 1);
        studio.expect_actor("ended", false);
        studio.expect_after(1, [last, 0.0, 0.0]);
        studio.expect_actor("ended", true);
        studio.expect_after(3, [last, 0.0, 0.0]);
    }
}

#[test]
fn asking_again_for_the_looping_clip_only_changes_its_speed() {
    let mut studio = studio("");
    studio.set("it", "animator.Actor.held", "slide");
    studio.expect_after(5, [4.0, 0.0, 0.0]);
    studio.set("it", "animator.Actor.held", "");
    studio.order("loop slide -2");
    studio.expect_after(1, [3.0, 0.0, 0.0]);
    studio.expect_after(2, [9.0, 0.0, 0.0]);
}

#[test]
fn a_fade_mixes_clips_that_both_play_on_and_can_be_interrupted_without_a_jump() {
    let mut studio = studio("Animation.clip = 'slide'");
    studio.order("loop hover 1 0.4");
    studio.expect_actor("at.position", [1, 0, 0]);
    studio.expect_after(1, [1.5, 2.0, 0.0]);
    studio.order("rest - 1 0.2");
    studio.expect_actor("at.position", [1.5, 4.0, 0.0]);
    studio.expect_after(1, [1.0, 2.0, 0.0]);
    studio.expect_after(1, [0.0; 3]);
    studio.expect("it", "Animation.fading", json!([]));
}

#[test]
fn an_object_can_be_animated_as_it_is_spawned() {
    let mut studio = studio("");
    studio.order("spawn slide");
    studio.step(3);
    studio.expect("copy", "Animation.time", 0.3);
    studio.assert_no_problems();
}

#[test]
fn time_follows_the_layer_and_stands_still_while_anything_is_paused_inactive_or_disabled() {
    let object = |name: &str, keys: &str| {
        format!("[[object]]\nname = '{name}'\nModel.path = 'models/it.glb'\nAnimation.clip = 'slide'\n{keys}\n")
    };
    let layers = "[[layer]]\nname = 'slow'\ntime_scale = 0.5\n[[layer]]\nname = 'paused'\nupdate = false\n";
    let objects = [("a", ""), ("b", "layer = 'paused'"), ("c", "active = false"), ("d", "disabled = ['Animation']")];
    let mut studio = studio(&(objects.map(|(name, keys)| object(name, keys)).concat() + layers));
    studio.step(4);
    for (name, time) in [("a", 0.2), ("b", 0.0), ("c", 0.0), ("d", 0.0)] {
        studio.expect(name, "Animation.time", time);
    }
}

#[test]
fn a_coroutine_waits_for_the_end_through_a_reload_or_until_another_clip_takes_over() {
    let mut studio = studio("");
    studio.order("await slide");
    studio.step(4);
    studio.game.install_rebuilt(&animator(), 1);
    studio.rescan();
    assert_eq!(studio.take_log(), ["[animator] reloaded"]);
    studio.step(10);
    studio.expect_actor("waited", [11]);

    studio.order("await slide");
    studio.order("loop hover");
    studio.expect_actor("waited", [11, 17]);
    studio.assert_no_problems();
}

#[test]
fn a_save_holds_a_fade_and_a_wait() {
    let mut studio = studio("Animation.clip = 'hover'");
    studio.order("await slide");
    studio.order("once slide 0.7 0.9");
    studio.step(3);
    let file = studio.game.path().join("fading.save");
    studio.ok(&format!("save {}", file.display()));
    let run = |studio: &mut Studio| {
        [2, 20].map(|frames| {
            studio.step(frames);
            studio.dump()
        })
    };
    let first = run(&mut studio);
    studio.ok(&format!("load {}", file.display()));
    assert_eq!(run(&mut studio), first);
    studio.expect_actor("waited", [17]);
}

#[test]
fn a_wrong_clip_name_lists_the_real_ones_once_and_plays_when_the_file_gains_it() {
    let mut studio = studio("Animation.clip = 'Slide'");
    studio.step(5);
    let problem = studio.problem("unknown-clip");
    assert_mentions(&problem.message, &["it.glb", "no clip `Slide`", "`slide`, `hover`, `snap`, `ease`, `turn`, `5`"]);
    assert_eq!(problem.count, 1);

    studio.save(FILE, model().with("animations/0/name", "Slide").glb());
    studio.expect_after(2, [2.0, 0.0, 0.0]);

    studio.order("await die");
    studio.step(1);
    studio.expect_actor("waited", [9]);
    assert_mentions(&studio.problems("unknown-clip")[1].message, &["no clip `die`", "`Slide`"]);
}

#[test]
fn a_missing_model_a_bad_speed_and_a_live_borrow_are_each_explained() {
    let mut studio = studio("Animation.clip = 'slide'\n[[object]]\nname = 'bare'\nAnimation.clip = 'slide'");
    studio.order("loop slide NaN");
    studio.order("borrowed hover");
    assert_mentions(&studio.problem("unknown-clip").message, &["bare", "no `Model.path`"]);
    assert_mentions(&studio.problem("callback-error").message, &["speed NaN", "finite"]);
    assert_mentions(&studio.problem("borrow-conflict").message, &["`Animation`", "drop that guard"]);
    studio.expect_after(1, [3.0, 0.0, 0.0]);
}
