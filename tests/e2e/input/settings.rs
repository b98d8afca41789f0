//! Bindings in `kumiki.toml`.

use super::{assert_frames, bind, frame, game, watching};
use crate::support::assert_mentions;

#[test]
fn a_mistake_in_the_bindings_names_its_line_and_the_fix() {
    let game = game("");
    let crowd: String = (0..257).map(|number| format!("a{number} = 'W'\n")).collect();
    for (bindings, words) in [
        ("[actions]\njump = [\n'W',\n'Spcae']", ["kumiki.toml:7", "did you mean `Space`"]),
        ("[actions]\njump = 'Xbox A button'", ["kumiki.toml:5", "`PadSouth`"]),
        ("[actions]\njump = [1]", ["kumiki.toml:5", "must be names"]),
        ("[actions.jump]\nkey = 'W'", ["kumiki.toml:4", "must be names"]),
        ("actions = 3", ["kumiki.toml:4", "`[actions]`"]),
        (&format!("[actions]\n{crowd}"), ["kumiki.toml:4", "limit is 256"]),
        ("[axes]\nmove = ['W']", ["kumiki.toml:5", "`[axes.move]`"]),
        ("[axes.move]\nrihgt = 'D'", ["kumiki.toml:5", "did you mean `right`"]),
        ("[axes.move]\nstick = 'middle'", ["kumiki.toml:5", "middle"]),
        ("[axes.move]\ndead_zone = 1", ["kumiki.toml:5", "from 0 to 0.9"]),
        ("[axes.move]\nmouse = -1", ["kumiki.toml:5", "from 0 to 1"]),
    ] {
        bind(&game, bindings);
        assert_mentions(&game.run("run", &["--headless", "--frames", "1"]).exits_with(1).stderr, &words);
    }
}

#[test]
fn new_bindings_apply_at_once_and_what_is_held_stays_held() {
    let game = game("");
    let mut session = watching(game.start());
    frame(&mut session, "press jump;axis move 0 1");
    bind(&game, "[actions]\nfirst = 'Q'\njump = 'J'\n[axes.first]\n[axes.move]\n");
    assert_frames(&mut session, "action", &[("rescan", "held"), ("release jump", "released"), ("press Space", "")]);
    assert_frames(&mut session, "axis", &[("", [0, 1])]);
    assert_frames(&mut session, "action", &[("press J", "pressed held")]);
    bind(&game, "[actions]\njump = 'K'\n[axes.move]\n");
    assert_frames(&mut session, "action", &[("rescan", "released"), ("", "")]);
    session.assert_no_problems();
}

#[cfg(target_os = "linux")]
#[test]
fn a_saved_file_is_noticed_and_a_broken_one_leaves_the_last_bindings() {
    let game = game("");
    let mut session = watching(game.start());
    session.ok("press J");
    bind(&game, "[actions]\njump = 'J'\n[axes.move]\n");
    crate::support::system::eventually("the new binding", || {
        session.step(1);
        super::seen(&mut session, "action") == "held"
    });
    bind(&game, "[actions]\njump = 'Spcae'\n");
    assert_frames(&mut session, "action", &[("rescan", "held"), ("rescan", "held")]);
    assert_mentions(&session.problem("bad-setting").message, &["kumiki.toml:5", "Spcae"]);
}
