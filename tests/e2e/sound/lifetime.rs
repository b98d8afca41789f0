//! When sounds pause and end: with time, layers, objects, scenes and saves.

use serde_json::json;

use super::{FRAME, Studio, game};

#[test]
fn a_sound_lasts_as_many_frames_as_its_file_whether_or_not_anyone_listens() {
    let (mut heard, mut unheard) = (Studio::new(), Studio::new());
    for studio in [&mut heard, &mut unheard] {
        studio.queue("play half.wav; await").step(1);
        assert_eq!(studio.desk("playing"), json!([true]));
    }
    heard.listen(29);
    unheard.step(29);
    for studio in [&mut heard, &mut unheard] {
        studio.expect("-", "jukebox.Desk.position", 29.0 / 60.0);
        studio.step(1);
        assert_eq!((studio.desk("playing"), studio.desk("ended_at")), (json!([false]), json!(31)));
        // A command for a voice that has ended is harmless.
        studio.queue("volume 2; stop").hears(0.0);
        studio.assert_no_problems();
    }
}

#[test]
fn a_sound_pauses_by_itself_or_with_its_layer_and_goes_on_from_there() {
    for pause in ["pause", "pause_layer world"] {
        let mut studio = Studio::new();
        studio.queue("play rise.wav").listen(15);
        assert!(studio.cue_processor(&format!("{pause} on")).listen(60).end() < FRAME / 2);
        assert_eq!(studio.desk("playing"), json!([true]));
        let heard = studio.cue_processor(&format!("{pause} off")).listen(20);
        // It fades in over 240 samples.
        heard.assert_at(240, [0.51; 2]);
        assert_eq!(heard.end(), 15 * FRAME);
    }
}

#[test]
fn a_sound_without_a_layer_plays_through_a_pause() {
    Studio::new().cue_processor("pause_layer world on; play half.wav").hears(0.5);
}

#[test]
fn sounds_go_with_their_layer_and_scene_but_a_persistent_layers_play_on() {
    for (end, level) in [("scene main", 0.0), (r#"set - jukebox.Desk.cue "remove_layer world""#, 0.125)] {
        let mut studio = Studio::new();
        studio.play(json!({ "path": "rise.wav", "volume": 0.5 })).queue("play_in kept; loop half.wav");
        studio.cue_processor("loop eighth.wav").listen(14);
        studio.ok(end);
        studio.hears(0.25 + level);
    }
}

#[test]
fn a_callback_that_panics_plays_nothing() {
    let mut studio = Studio::new();
    assert_eq!(studio.queue("play half.wav; go on").listen(1).end(), 0);
    assert_eq!((studio.desk("playing"), studio.count()), (json!([false]), 0));
    studio.problem("callback-panic");
}

#[test]
fn one_line_of_a_scene_plays_for_as_long_as_its_object_is_there_and_active() {
    let mut studio = Studio::of(game("[[object]]\nname = 'radio'\nSound = { path = 'half.wav', looping = true }"));
    studio.listen(100).assert_at(100 * FRAME - 1, [0.5; 2]);
    studio.set("radio", "Sound.volume", 0.5);
    studio.hears(0.25);
    studio.set("radio", "Sound.path", "eighth.wav");
    studio.hears(0.0625);
    studio.queue("active radio off").hears(0.0);
    studio.queue("active radio on").hears(0.0625);
    studio.queue("adopt radio; volume 2").hears(0.25);
    studio.set("radio", "Sound.fade_out", 0.5);
    studio.hears(0.25);
    let heard = studio.queue("destroy radio").listen(32);
    heard.assert_at(15 * FRAME, [0.125; 2]);
    assert!(heard.end() < 31 * FRAME && studio.count() == 0);
}

#[test]
fn an_objects_one_shot_plays_once_and_its_loop_waits_for_a_free_voice() {
    let game = game("[[object]]\nname = 'bell'\nSound.path = 'half.wav'");
    game.configure("sound.voices = 1");
    let mut studio = Studio::of(game);
    assert_eq!(studio.listen(90).end(), 30 * FRAME);
    studio.set("bell", "Sound", json!({ "path": "eighth.wav", "looping": true }));
    studio.queue("loop half.wav").hears(0.5);
    studio.queue("stop").hears(0.125);
}

#[test]
fn a_save_holds_the_sounds_and_they_go_on_as_if_nothing_had_happened() {
    let objects = "[[object]]\nSound = { path = 'tone.wav', volume = 0.2 }\n\
        [[object]]\nSound = { path = 'eighth.wav', pitch = 16 }";
    let mut studio = Studio::of(game(objects));
    let save = studio.game.path().join("save").display().to_string();
    studio.queue("play half.wav; loop rise.wav; fade 0.5 1").step(10);
    studio.ok(&format!("save {save}"));
    let unbroken = studio.listen(60);
    assert_eq!(unbroken.end(), unbroken.len());
    for studio in [&mut Studio::of(studio.game.clone()), &mut studio] {
        studio.ok(&format!("load {save}"));
        assert_eq!(studio.count(), 3);
        assert!(studio.listen(60) == unbroken);
        studio.queue("stop").hears(0.0);
    }
}
