//! What a reload leaves of coroutines that are paused, have ended, or belong to another plugin.

use crate::support::{CoroutineGame, NOTHING, coroutine_count, coroutines_plugin, logged, plugin_from_source};

impl CoroutineGame {
    #[track_caller]
    pub(super) fn reload(&mut self) -> Vec<String> {
        self.game.install_rebuilt(&coroutines_plugin(), 1);
        self.rescan();
        logged(self)
    }
}

#[test]
fn a_coroutine_that_panicked_or_failed_has_ended_and_no_update_starts_it_again() {
    for how in ["panic", "step-panic", "error", "foreign"] {
        let mut run = CoroutineGame::new();
        let log = run.play(&format!("start ann misbehave {how}; start bob wait join=0"), 3);
        assert_eq!(log.last().unwrap(), "3 finished false", "{how}");
        assert_eq!(run.reload(), NOTHING, "{how}");
        assert_eq!((run.run(3).len(), coroutine_count(&mut run)), (0, 0));
        run.expect("ann", "game.Actor.count", 1);
    }
}

#[test]
fn a_coroutine_that_is_to_restart_stands_still_too_even_through_a_load() {
    for (off, on) in [
        ("active cub false", "active cub true"),
        ("active bob false", "active bob true"),
        ("paused back true", "paused back false"),
    ] {
        let mut run = CoroutineGame::new();
        run.play("start cub tick again 9", 1);
        run.direct(off);
        run.ok("restart cub game.tick");
        assert_eq!(run.reload(), NOTHING, "{off}");
        let save = run.game.path().join("still.save");
        for command in ["save", "load"] {
            run.ok(&format!("{command} {}", save.display()));
        }
        assert_eq!(run.play(on, 30).len(), 9, "{off}");
    }
}

#[test]
fn another_plugins_coroutine_hears_messages_through_a_view_and_is_spared_by_stop_all_and_by_a_reload() {
    let source = r#"
        use kumiki::prelude::*;
        kumiki::plugin!();
        #[message(of = "game.Ping")] #[derive(Default)] struct Ping { number: u32 }
        #[processor]
        fn begin(cx: &Context) {
            if cx.frame() == 1 { cx.start(cx.find("ann").unwrap(), eavesdrop()); }
        }
        #[kumiki::coroutine]
        async fn eavesdrop(co: Co) {
            info!("{}", co.message::<Ping>().await.number);
        }
    "#;
    let mut run = CoroutineGame::new();
    run.game.install(&plugin_from_source("guest", source));
    run.rescan();
    run.play("stop-all ann", 1);
    run.direct("ping ann 8");
    run.reload();
    assert_eq!(run.run(1), ["[guest] 8"]);
}
