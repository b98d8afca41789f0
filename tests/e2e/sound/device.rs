//! A game with a window, and an ALSA configuration of the test's own in place of the machine's.

use std::fs;
use std::process::Command;

use super::game;
use super::wave::Wave;
use crate::support::system::eventually;
use crate::support::{Display, Game, Session, run};

const RADIO: &str = "[[object]]\nSound = { path = 'half.wav', looping = true }";

fn command(game: &Game, display: &Display, alsa: &str, flags: &[&str]) -> Command {
    game.configure("window = { width = 64, height = 64 }");
    let mut command = game.command("run", flags);
    display.attach(&mut command).env("ALSA_CONFIG_PATH", game.write("alsa.conf", alsa));
    command
}

#[test]
fn without_a_device_the_game_runs_silent_and_says_so_once_unless_it_is_headless() {
    let (game, display) = (game(RADIO), Display::start());
    let stderr = |flags: &[&str]| run(&mut command(&game, &display, "", flags)).success().stderr;
    let said = stderr(&["--frames", "5"]);
    assert_eq!(said.matches("warning[no-device]: the sound device cannot be opened").count(), 1, "{said}");
    assert!(!said.contains("ALSA lib"), "{said}");
    assert!(!stderr(&["--frames", "5", "--headless"]).contains("device"));
}

#[test]
fn a_sound_that_ends_before_its_file_and_the_device_are_ready_is_still_played_whole() {
    let (game, display) = (game("[[object]]\nSound.path = 'click.wav'"), Display::start());
    game.write("assets/click.wav", Wave::mono(48_000, [0.5; 400]).pcm16());
    // This device takes samples as fast as they come, so only those that are not silent are kept.
    let played = game.path().join("played");
    let sink = format!("|stdbuf -o0 tr -d '\\\\000' > '{}'", played.display());
    let alsa = format!("pcm.default {{ type file; slave.pcm {{ type null }}; format raw; file \"{sink}\" }}");
    let mut session = Session::spawn(&mut command(&game, &display, &alsa, &[]));
    // As a float, one half is three zeros and this byte.
    let halves = || fs::read(&played).unwrap_or_default().iter().filter(|&&byte| byte == 0x3f).count();
    eventually("the click", || {
        session.step(1);
        halves() >= 2 * 400
    });
    assert!(!session.stderr().contains("sound device"), "{}", session.stderr());
}

#[test]
fn a_device_that_fails_is_reported_and_the_game_goes_on() {
    let (game, display) = (game(RADIO), Display::start());
    let alsa = "pcm.default { type file; slave.pcm { type null }; format raw; file \"/dev/full\" }";
    let mut session = Session::spawn(&mut command(&game, &display, alsa, &[]));
    eventually("the loss", || {
        session.step(1);
        session.stderr().contains("warning[no-device]: the sound device was lost")
    });
    session.step(5);
    assert_eq!(session.stats()["sounds"], 1);
    assert!(session.finish().success());
}
