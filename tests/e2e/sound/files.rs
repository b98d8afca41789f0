//! Files of every kind, good and bad.

use serde_json::json;

use super::wave::{FLOAT, PCM, Wave, level, tone};
use super::{FRAME, Studio};
use crate::support::assert_mentions;

/// Made by `sox -D -n -r 44100 -b 16 -c 2 tone.wav synth 0.5 sine 440 sine 880 vol 0.5; oggenc -q 2 -s 1 tone.wav`.
const OGG: &[u8] = include_bytes!("../../fixtures/tone.ogg");
/// The same tones, through `lame -V 2 --add-id3v2` and `flac -8`.
const MP3: &[u8] = include_bytes!("../../fixtures/tone.mp3");
const FLAC: &[u8] = include_bytes!("../../fixtures/tone.flac");

fn patched(mut bytes: Vec<u8>, at: usize, new: &[u8]) -> Vec<u8> {
    bytes[at..at + new.len()].copy_from_slice(new);
    bytes
}

#[test]
fn a_compressed_file_has_its_two_sides_and_its_length() {
    for (name, file) in [("音.ogg", OGG), ("音.mp3", MP3), ("音.flac", FLAC)] {
        let mut studio = Studio::new();
        studio.game.write(format!("assets/{name}"), file);
        let heard = studio.queue(&format!("play {name}")).listen(29);
        heard.assert_tone(0, 440.0, 0.5);
        heard.assert_tone(1, 880.0, 0.5);
        assert_eq!(studio.count(), 1);
        assert!(studio.listen(3).end().abs_diff(FRAME) <= 2, "{name}");
        assert_eq!(studio.count(), 0);
    }
}

#[test]
fn a_long_sound_streams_from_any_position_and_loops() {
    let mut studio = Studio::new();
    let length = 30 * 48_000;
    studio.game.write("assets/long.wav", Wave::mono(48_000, (0..length).map(|at| at as f32 / length as f32)).pcm16());
    studio.queue("loop long.wav").step(1795);
    let heard = studio.listen(65);
    heard.assert_at(4 * FRAME, [1799.0 / 1800.0; 2]);
    heard.assert_at(65 * FRAME - 1, [60.0 / 1800.0; 2]);
}

#[test]
fn a_sound_fades_in_at_a_resume_and_at_a_load() {
    let mut studio = Studio::of(super::game("[[object]]\nname = 'hum'\nSound.path = 'half.wav'"));
    let save = studio.game.path().join("a.save").display().to_string();
    studio.hears(0.5);
    studio.ok(&format!("save {save}"));
    for line in ["set hum Sound.paused false", &format!("load {save}")] {
        studio.set("hum", "Sound.paused", true);
        studio.hears(0.0);
        studio.ok(line);
        let heard = studio.listen(1);
        [(0, 0.0), (120, 0.25), (240, 0.5)].into_iter().for_each(|(at, level)| heard.assert_at(at, [level + 0.002; 2]));
    }
}

#[test]
fn a_name_finds_its_file_however_its_accents_are_composed() {
    let mut studio = Studio::new();
    studio.game.write("assets/e\u{301}te\u{301}/ホ\u{3099}ス.wav", level(0.5));
    studio.queue("play été/ボス.wav").hears(0.5);
    studio.assert_no_problems();
}

#[test]
fn wav_files_of_every_depth_and_rate_sound_alike() {
    let at = |rate: u32| Wave::mono(rate, tone(rate, 400.0));
    let usual = at(48_000).pcm16();
    let files = [
        at(8_000).encode(PCM, 8),
        at(11_026).encode(PCM, 8),
        at(22_050).encode(PCM, 24),
        at(96_000).encode(PCM, 32),
        at(44_100).encode(FLOAT, 32),
        at(12_345).encode(FLOAT, 64),
        Wave { rate: 44_100, channels: vec![tone(44_100, 400.0).collect(); 2] }.pcm16(),
        // The size of a block follows from the rest of the header.
        patched(usual.clone(), 32, &[0; 2]),
        // As it is written to a pipe.
        patched(patched(usual.clone(), 4, &[0xff; 4]), 40, &[0xff; 4]),
        [&usual[..36], b"junk\x03\0\0\0odd\0", &usual[36..], b"a tag at the end"].concat(),
    ];
    let mut studio = Studio::new();
    for (number, file) in files.into_iter().enumerate() {
        studio.game.write(format!("assets/{number}.wav"), file);
        let heard = studio.queue(&format!("play {number}.wav")).listen(32);
        studio.assert_no_problems();
        (0..2).for_each(|side| heard.assert_tone(side, 400.0, 0.5));
        assert!(heard.end().abs_diff(24_000) <= 12, "file {number} ends at {}", heard.end());
    }
}

#[test]
fn a_bad_file_gives_one_message_with_its_path_and_the_cause_and_the_game_goes_on() {
    let good = level(0.5);
    let last_page = OGG.windows(4).rposition(|bytes| bytes == b"OggS").unwrap();
    let header = patched(Wave::mono(48_000, []).encode(PCM, 8), 40, &180_000_001_u32.to_le_bytes());
    let files = [
        (Vec::new(), "empty"),
        (b"MThd and then a MIDI file".to_vec(), "not WAV, Ogg Vorbis, MP3 or FLAC"),
        (FLAC[..9000].to_vec(), "cut short"),
        (good[..30].to_vec(), "cut short"),
        (good[..1000].to_vec(), "cut short"),
        (Wave::mono(48_000, []).pcm16(), "no samples"),
        (Wave { rate: 48_000, channels: vec![vec![0.5; 100]; 6] }.pcm16(), "6 channels"),
        (patched(good.clone(), 20, &[0x55]), "compressed"),
        (patched(good.clone(), 24, &[0; 4]), "0 Hz"),
        (patched(good.clone(), 34, &[77]), "cannot be decoded"),
        (Wave::mono(48_000, [0.5, f32::NAN]).encode(FLOAT, 32), "NaN or infinite"),
        ([header, vec![0x80; 180_000_001]].concat(), "180000000 samples"),
        (OGG[..last_page].to_vec(), "cut short"),
        (OGG[..OGG.len() - 1].to_vec(), "cut short"),
        (patched(OGG.to_vec(), 28, b"OpusHead"), "Opus"),
        (patched(OGG.to_vec(), OGG.len() - 100, b"scratch"), "export it again"),
        (patched(OGG.to_vec(), last_page + 6, &[0x7f; 8]), "180000000 samples"),
        (OGG.repeat(2), "several streams"),
    ];
    let mut studio = Studio::new();
    for (number, (file, cause)) in files.into_iter().enumerate() {
        studio.game.write(format!("assets/bad{number}"), file);
        assert_eq!(studio.queue(&format!("play bad{number}; play bad{number}")).listen(31).end(), 0, "{cause}");
        let problems = studio.all_problems();
        assert_eq!(problems.len(), number + 1, "{problems:#?}");
        assert_mentions(&problems[number].message, &[&format!("bad{number}"), cause]);
        assert_eq!((problems[number].code.as_str(), studio.count()), ("asset-error", 0));
    }
    studio.queue("play half.wav").hears(0.5);
}

#[test]
fn a_loop_waits_for_a_missing_file_switches_when_it_is_saved_and_keeps_the_last_good_one() {
    let mut studio = Studio::new();
    studio.queue("loop hum.wav").hears(0.0);
    assert_mentions(&studio.problem("asset-error").message, &["hum.wav"]);
    for (file, heard) in [(level(0.5), 0.5), (level(0.25), 0.25), (level(0.75)[..999].to_vec(), 0.25)] {
        studio.game.write("assets/hum.wav", file);
        studio.rescan();
        studio.hears(heard);
    }
    assert_eq!((studio.problems("asset-error").len(), studio.desk("playing")), (2, json!([true])));
}

#[test]
fn a_file_that_no_longer_plays_is_freed() {
    let mut studio = Studio::new();
    let before = studio.stats()["assets"].as_u64();
    studio.queue("play half.wav").step(1);
    assert!(studio.stats()["assets"].as_u64() > before);
    studio.step(15 * 60);
    assert_eq!(studio.stats()["assets"].as_u64(), before);
}
