//! Volume, pitch, pan, loops, fades, groups and the cap.

use std::f32::consts::SQRT_2;

use serde_json::json;

use super::{FRAME, Studio, game};
use crate::support::assert_mentions;

#[test]
fn one_call_plays_a_file_sample_for_sample_from_that_frame_on() {
    let mut studio = Studio::new();
    assert_eq!(studio.listen(1).end(), 0);
    let heard = studio.queue("play rise.wav").listen(40);
    assert_eq!((heard.len(), heard.end()), (40 * FRAME, 24_000));
    (0..24_000).for_each(|at| heard.assert_at(at, [at as f32 / 24_000.0; 2]));
    studio.assert_no_problems();
}

#[test]
fn volumes_multiply_and_sounds_add_up_to_the_full_level() {
    let mut studio = Studio::new();
    studio.play(json!({ "path": "half.wav", "volume": 0.5 })).hears(0.25);
    studio.queue("volume 1.5").hears(0.75);
    studio.queue("play eighth.wav").hears(0.875);
    studio.queue("play half.wav").hears(1.0);
    studio.queue("master 0").step(1);
    assert_eq!(studio.listen(1).end(), 0);
}

#[test]
fn pitch_raises_the_tone_and_shortens_the_sound() {
    let mut studio = Studio::new();
    studio.play(json!({ "path": "tone.wav", "pitch": 2 })).listen(14).assert_tone(0, 800.0, 0.5);
    assert_eq!(studio.count(), 1);
    assert!(studio.listen(3).end().abs_diff(FRAME) <= 2);
    assert_eq!(studio.count(), 0);
    studio.queue("play tone.wav").listen(1);
    studio.queue("pitch 0.5").listen(30).assert_tone(0, 200.0, 0.5);
}

#[test]
fn pan_moves_a_sound_at_constant_power() {
    let mut studio = Studio::new();
    studio.play(json!({ "path": "half.wav", "pan": -1 })).listen(1).assert_at(0, [0.5 * SQRT_2, 0.0]);
    studio.queue("pan 0.5").listen(1).assert_at(FRAME - 1, [0.125_f32.sqrt(), 0.375_f32.sqrt()]);
}

#[test]
fn a_loop_has_no_gap_and_plays_until_it_is_stopped() {
    let mut studio = Studio::new();
    let heard = studio.queue("loop rise.wav").listen(100);
    (0..heard.len()).for_each(|at| heard.assert_at(at, [(at % 24_000) as f32 / 24_000.0; 2]));
    assert!(studio.queue("stop").listen(2).end() < FRAME / 2);
    assert_eq!(studio.count(), 0);
}

#[test]
fn fades_are_even_and_a_fade_out_ends_the_sound() {
    let mut studio = Studio::new();
    let heard = studio.play(json!({ "path": "half.wav", "looping": true, "fade_in": 1, "fade_out": 0.5 })).listen(70);
    for (frame, level) in [(0, 0.0), (15, 0.125), (30, 0.25), (60, 0.5), (69, 0.5)] {
        heard.assert_at(frame * FRAME, [level; 2]);
    }
    assert!(heard.channels[0].is_sorted());
    let heard = studio.queue("fade 0.5 0.5").listen(31);
    heard.assert_at(15 * FRAME, [0.375; 2]);
    heard.assert_at(30 * FRAME, [0.25; 2]);
    studio.queue("stop").listen(16).assert_at(15 * FRAME, [0.125; 2]);
    // Asking again does not put the end off.
    studio.queue("fade_out 5").listen(13);
    assert_eq!(studio.count(), 1);
    assert!(studio.listen(3).end() <= FRAME + 128);
    assert_eq!(studio.count(), 0);
}

#[test]
fn a_groups_volume_applies_to_its_sounds_and_the_master_volume_to_all() {
    let game = game("");
    game.configure("[sound]\nmusic = 0.5");
    let mut studio = Studio::of(game);
    studio.queue("music half.wav; loop eighth.wav").hears(0.25 + 0.125);
    studio.queue("music_volume 0").hears(0.125);
    studio.queue("music_volume 1; master 0.5").hears(0.25 + 0.0625);
    studio.step(1);
    assert_eq!(studio.desk("music_volume"), 0.5);
}

#[test]
fn at_the_cap_the_oldest_one_shot_goes_first_and_loops_keep_their_voices() {
    let game = game("");
    game.configure("sound.voices = 3");
    let mut studio = Studio::of(game);
    studio.queue("loop eighth.wav; play half.wav; play eighth.wav").hears(0.75);
    studio.queue("play eighth.wav").hears(0.375);
    studio.step(1);
    assert_eq!(studio.desk("playing"), json!([true, false, true, true]));
    studio.queue("loop eighth.wav; loop eighth.wav; play half.wav; loop half.wav").hears(0.375);
    assert_eq!(studio.count(), 3);
}

#[test]
fn a_flood_of_sounds_plays_as_many_as_the_cap_allows() {
    let mut studio = Studio::new();
    studio.play(json!({ "path": "half.wav", "volume": 1.0 / 64.0 }));
    for _ in 0..10 {
        studio.queue(&"play;".repeat(500)).hears(0.5);
    }
    assert_eq!(studio.count(), 64);
}

#[test]
fn an_unfit_number_is_reported_once_and_the_nearest_fit_one_is_used() {
    let mut studio = Studio::new();
    studio.queue("loop half.wav; volume NaN; volume -1; volume NaN; pitch 0; pan NaN; master NaN").hears(0.5);
    let messages: Vec<String> = studio.problems("bad-setting").into_iter().map(|problem| problem.message).collect();
    assert_eq!(messages.len(), 4, "{messages:?}");
    assert_mentions(&messages[0], &["volume", "half.wav", "NaN", "from 0 to 16"]);
    assert_mentions(&messages[1], &["pitch", "0.01 is used"]);
}

#[test]
fn unfit_settings_and_lines_are_refused() {
    let game = game("");
    for (setting, words) in [("voices = 0", "from 1 to 256"), ("music = -1", "from 0 to 16"), ("musci = 1", "`music`")]
    {
        game.write("kumiki.toml", format!("[sound]\n{setting}"));
        assert_mentions(&game.run("run", &["--headless"]).exits_with(1).stderr, &["kumiki.toml:2", words]);
    }
    let mut studio = Studio::new();
    assert_mentions(&studio.error("listen out.wav"), &["listen N FILE"]);
    assert_mentions(&studio.error("listen 99999999999 out.wav"), &["at most 36000"]);
}

#[test]
fn a_load_leaves_the_volumes_as_the_player_has_set_them() {
    let mut studio = Studio::new();
    studio.queue("music half.wav; loop eighth.wav; music_volume 0.25; master 0.5").hears(0.0625 + 0.0625);
    let save = studio.game.path().join("quiet.save");
    studio.ok(&format!("save {}", save.display()));
    studio.queue("music_volume 1; master 1").hears(0.5 + 0.125);
    studio.ok(&format!("load {}", save.display()));
    studio.hears(0.5 + 0.125);
}
