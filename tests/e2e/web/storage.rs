//! Saves and the profile in the browser's storage.

use super::*;
use crate::support::assert_mentions;

#[test]
fn a_save_and_the_profile_outlast_the_page() {
    let (_turn, mut browser) = (take_turn(), Browser::start());
    browser.play_packed();
    for _ in 0..2 {
        browser.tap("d");
        browser.hear("saved: None");
    }
    browser.play_packed();
    browser.tap("r");
    browser.hear("steps 0, trail [], most 2");
    browser.tap("l");
    browser.hear("loaded: None");
    browser.tap("r");
    browser.hear(r#"steps 2, trail ["step 1", "step 2"], most 2"#);
    browser.tap("c");
    browser.hear("the quest ends with 7 coins");
    browser.assert_no_errors();
}

#[test]
fn a_save_file_moves_to_the_desktop_and_back() {
    let (_turn, mut browser, profile) = (take_turn(), Browser::start(), tempfile::tempdir().unwrap());
    let (saves, script) = (profile.path().join("saves"), profile.path().join("script.txt"));
    browser.play_packed();
    browser.tap("d");
    browser.hear("saved: None");
    browser.call("Browser.setDownloadBehavior", json!({ "behavior": "allow", "downloadPath": saves }));
    browser.evaluate("document.getElementById('open-saves').click(); saves.querySelector('a').click()");
    crate::support::system::eventually("the download", || saves.join("quick.save").exists());

    fs::write(&script, "press L\nstep 2\npress D\nstep 2\n").unwrap();
    run(kumiki()
        .args(["run", "--headless", "--script"])
        .args([&script, &PACKED.native])
        .arg("--profile")
        .arg(profile.path()))
    .success();
    fs::rename(saves.join("quick.save"), saves.join("quick (1).save")).unwrap();
    fs::write(saves.join("quick.save"), &fs::read(saves.join("quick (1).save")).unwrap()[..99]).unwrap();

    let mut browser = Browser::start();
    browser.play_packed();
    let picker = browser.call("Runtime.evaluate", json!({ "expression": "document.getElementById('add-save')" }));
    let files = json!({ "objectId": picker["result"]["objectId"], "files": [script, saves.join("quick (1).save"), saves.join("quick.save")] });
    browser.call("DOM.setFileInputFiles", files);
    assert_eq!(
        browser.until("document.getElementById('save-status').textContent"),
        "script.txt is not a save file. quick.save is added. quick.save is cut short; use another copy of it."
    );
    browser.tap("l");
    browser.hear("loaded: None");
    browser.tap("r");
    browser.hear(r#"steps 2, trail ["step 1", "step 2"]"#);
    browser.tap("c");
    browser.hear("the quest ends with 7 coins");
}

#[test]
fn the_game_is_told_of_a_full_or_forbidden_storage_and_the_older_save_stays() {
    let (_turn, mut browser) = (take_turn(), Browser::start());
    browser.play_packed();
    browser.tap("d");
    browser.hear("saved: None");
    browser.evaluate(
        "for (let size = 1 << 22; size > 0; size >>= 1) {
             try { for (;;) localStorage.filler = (localStorage.filler ?? '') + 'x'.repeat(size); } catch {}
         }",
    );
    browser.tap("d");
    assert_mentions(&browser.hear("saved: "), &["storage for this site is full"]);
    browser.tap("l");
    browser.hear("loaded: None");
    browser.tap("r");
    browser.hear("steps 1,");

    let source =
        "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('', 'SecurityError'); } })";
    browser.call("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source }));
    browser.play_packed();
    browser.tap("d");
    assert_mentions(&browser.hear("saved: "), &["forbids this page to store"]);
    browser.wait_for_pixel(220, 180, ORANGE);
}
