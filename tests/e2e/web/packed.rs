//! A packed game on a plain server.

use super::*;
use crate::support::assert_mentions;

#[test]
fn it_plays_from_a_sub_folder_looks_as_it_does_natively_and_ends() {
    let (_turn, mut browser) = (take_turn(), Browser::start());
    browser.play_packed();
    assert_eq!(browser.evaluate("document.title"), NAME);
    browser.tap("d");
    browser.wait_for_pixel(220, 180, ORANGE);

    let (script, picture) = (PACKED.native.join("step.txt"), PACKED.native.join("step.png"));
    fs::write(&script, "press D\nstep 2\n").unwrap();
    run(kumiki()
        .args(["run", "--headless", "--script"])
        .args([&script, &PACKED.native])
        .arg("--screenshot")
        .arg(&picture))
    .success();
    assert_eq!(difference(&browser.picture(), &Image::from_png(&picture)), 0.0);

    browser.tap("q");
    assert_eq!(browser.until("message.innerText"), "The game has ended.");
    browser.assert_no_errors();
    assert_mentions(
        &fs::read_to_string(PACKED.site.join("licenses/kumiki-engine.txt")).unwrap(),
        &["wgpu", "Bitstream Vera"],
    );
}

#[test]
fn it_plays_in_a_frame_of_another_origin() {
    let (_turn, mut browser) = (take_turn(), Browser::start());
    let game = PACKED.server.url("games/one/index.html").replace("127.0.0.1", "localhost");
    let page = format!(
        "<body style='margin: 0'><iframe src='{game}' width=640 height=360 frameborder=0></iframe><p id=tools>"
    );
    fs::write(PACKED.site.join("../portal.html"), page).unwrap();
    browser.open(&PACKED.server.url("games/portal.html"));
    browser.wait_for_pixel(120, 180, ORANGE);
    browser.click(300, 50);
    browser.tap("d");
    browser.wait_for_pixel(220, 180, ORANGE);
}

#[test]
fn a_panic_or_a_stack_overflow_names_the_plugin_and_play_goes_on() {
    let _turn = take_turn();
    for (key, cause) in [("p", "the player pressed P"), ("o", "ran out of stack")] {
        let mut browser = Browser::start();
        browser.play_packed();
        browser.tap(key);
        assert_mentions(&browser.hear(cause), &["`game.faults`", "panic"]);
        browser.tap("d");
        browser.wait_for_pixel(220, 180, ORANGE);
    }
}

#[test]
fn jobs_give_results_panics_and_messages_while_one_computes_for_ever() {
    let (_turn, mut browser) = (take_turn(), Browser::start());
    browser.play_packed();
    browser.tap("j");
    let is_done = |console: &str| ["sums", "echo of", "flood ends"].iter().all(|it| console.contains(it));
    while !is_done(&browser.console.join("\n")) {
        browser.hear("");
    }
    let expected = [
        "sums 499500 and 45; the job `game.sum_below` panicked at",
        "nothing to add",
        "echo of hello",
        "the flood ends after 5000",
    ];
    assert_mentions(&browser.console.join("\n"), &expected);
    browser.tap("d");
    browser.wait_for_pixel(220, 180, ORANGE);
}

#[test]
fn sound_is_played_after_a_gesture() {
    let (_turn, mut browser) = (take_turn(), Browser::start());
    browser.play_packed();
    browser.evaluate(
        "window.loudest = 0; const start = AudioBufferSourceNode.prototype.start;
         AudioBufferSourceNode.prototype.start = function (when) {
             loudest = Math.max(loudest, ...this.buffer.getChannelData(0)); start.call(this, when);
         }",
    );
    browser.tap("n");
    browser.until("loudest > 0.1");
}

#[test]
fn a_hidden_tab_pauses_and_does_not_catch_up() {
    let (_turn, mut browser) = (take_turn(), Browser::start());
    browser.play_packed();
    // The page's clock is moved on by an hour while it is hidden, so no timing decides the outcome.
    browser.evaluate(
        "const request = requestAnimationFrame; window.skipped = 0;
         requestAnimationFrame = (callback) => request((time) => callback(time + skipped));
         document.addEventListener('visibilitychange', () => { skipped += document.hidden ? 3600e3 : 0; })",
    );
    let other = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
    browser.until("document.hidden");
    browser.call("Target.closeTarget", other);
    browser.call("Page.bringToFront", json!({}));
    browser.until("!document.hidden");
    browser.tap("r");
    let frame: f64 = browser.hear("frame ").rsplit(' ').next().unwrap().parse().unwrap();
    let shown_seconds = browser.evaluate("performance.now()").as_f64().unwrap() / 1000.0;
    assert!(frame <= 60.0 * shown_seconds, "frame {frame} after {shown_seconds} s");
}

#[test]
fn the_page_says_when_webgpu_or_a_file_is_missing() {
    let _turn = take_turn();
    let mut without = Browser::with_flags("--disable-gpu");
    without.open(&PACKED.server.url("games/one/index.html"));
    assert_mentions(without.until("message.innerText").as_str().unwrap(), &["needs WebGPU"]);
    without.open(&format!("file://{}/index.html", PACKED.site.display()));
    assert_mentions(without.until("message.innerText").as_str().unwrap(), &["must come from a web server"]);

    let mut browser = Browser::start();
    for (copy, pattern, named) in
        [("a", "data/*", "data/"), ("b", "engine-*/engine.bin", "engine.bin"), ("c", "engine-*/pads.js", "engine-")]
    {
        run(Command::new("sh")
            .args(["-c", &format!("cp -r . ../{copy} && rm ../{copy}/{pattern}")])
            .current_dir(&PACKED.site))
        .success();
        browser.open(&PACKED.server.url(&format!("games/{copy}/index.html")));
        assert_mentions(browser.until("message.innerText").as_str().unwrap(), &[named, "missing from the server"]);
    }
}
