//! Distance, direction and the listener.

use super::*;
use crate::support::{assert_mentions, layer, object};

const HUM: &str = "Sound = { path = 'half.wav', looping = true }";

impl Studio {
    /// Fails unless `half.wav` settles at this gain, panned at constant power.
    #[track_caller]
    fn hears_placed(&mut self, gain: f32, pan: f32) {
        self.listen(3).assert_at(3 * FRAME - 1, [1.0 - pan, 1.0 + pan].map(|power| 0.5 * gain * power.sqrt()));
    }
}

#[test]
fn a_sound_halves_at_twice_the_distance_and_comes_from_its_side_of_the_camera() {
    let hum = object("hum", &[HUM, "SoundEmitter = { near = 2, far = 16 }"]);
    let mut studio = Studio::of(game(&(hum + &object("eye", &["Camera = {}"]))));
    for (position, gain, pan) in [
        ([0, 0, -1], 1.0, 0.0),
        ([0, 0, -4], 0.5, 0.0),
        ([1, 0, 0], 1.0, 0.4),
        ([-8, 0, 0], 0.25, -0.8),
        ([0, 14, 0], 1.0 / 14.0, 0.0),
        ([0, 0, 17], 0.0, 0.0),
    ] {
        studio.set("hum", "Transform.position", position);
        studio.hears_placed(gain, pan);
    }
    studio.set("hum", "Transform.position", [0, 0, -4]);
    studio.set("eye", "Transform.rotation", [0, 90, 0]);
    studio.hears_placed(0.5, 0.8);
    studio.set("hum", "SoundEmitter.near", -1);
    studio.step(1);
    assert_mentions(&studio.problem("bad-setting").message, &["distance", "half.wav"]);
}

#[test]
fn a_shot_is_placed_from_its_first_sample_and_stays_so_in_a_save() {
    let ear = object("ear", &["SoundListener = {}", "Transform.position = [100, 0, 0]"]);
    let mut studio = Studio::of(game(&(ear + &object("eye", &["Camera = {}"]))));
    studio.set("-", "jukebox.Shot.from", [110, 0, 0]);
    studio.listen(1).assert_at(0, [0.25 * 0.2f32.sqrt(), 0.25 * 1.8f32.sqrt()]);
    let save = studio.game.path().join("kept.save");
    studio.ok(&format!("save {}", save.display()));
    studio.step(60);
    studio.ok(&format!("load {}", save.display()));
    studio.set("ear", "Transform.position", [130, 0, 0]);
    studio.hears_placed(0.25, -0.8);
}

#[test]
fn in_2d_the_distances_go_by_the_view_and_depth_does_not_count() {
    let hum = object("hum", &[HUM, "SoundEmitter = {}", "layer = 'flat'", "Transform.position = [720, 0, 900]"]);
    Studio::of(game(&(layer("flat", &["camera = '2d'"]) + &hum))).hears_placed(0.5, 0.8);
}
