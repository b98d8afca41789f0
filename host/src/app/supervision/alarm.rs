//! Ends the process when a plugin crashes or hangs, with that plugin's name as its last words.

use std::fs::File;
use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::wire::CRASH;
use crate::activity::{self, Culprit, Label};
use crate::platform;
use crate::problems::Code;

const LOOK_INTERVAL: Duration = Duration::from_millis(50);

struct Outlet {
    file: File,
    is_supervised: bool,
}

static OUTLET: OnceLock<Outlet> = OnceLock::new();

/// Watches over the enrolled threads for the rest of the process. Without a `supervisor` it tells standard error.
pub fn arm(supervisor: Option<File>, hang_limit: Duration) -> Result<(), String> {
    let is_supervised = supervisor.is_some();
    let file = supervisor
        .map_or_else(platform::standard_error, Ok)
        .map_err(|error| format!("cannot watch for crashes: {error}"))?;
    OUTLET.get_or_init(|| Outlet { file, is_supervised });
    platform::on_crash(|how| {
        if let Some(label) = activity::current().or_else(activity::by_stack) {
            die(label, &["crashed with ", how]);
        }
    });
    let how = format!(
        "did not return within {} s, which counts as an endless loop (see `hang_seconds`)",
        hang_limit.as_secs_f64()
    );
    let looks = hang_limit.div_duration_f64(LOOK_INTERVAL).ceil() as u32;
    // Looks are counted, not seconds, so time that the whole process spends stopped or asleep is no hang.
    let watch = move || {
        loop {
            std::thread::sleep(LOOK_INTERVAL);
            if let Some(label) = activity::look_for_hang(looks).filter(|_| !platform::is_being_debugged()) {
                die(label, &[&how]);
            }
        }
    };
    std::thread::Builder::new()
        .name("watchdog".to_owned())
        .spawn(watch)
        .map(drop)
        .map_err(|error| format!("cannot watch for hangs: {error}"))
}

/// A signal handler calls this, so it neither allocates nor locks.
fn die(label: Label, how: &[&str]) {
    static IS_DYING: AtomicBool = AtomicBool::new(false);
    let (Some(Outlet { file, is_supervised }), Culprit { plugin, what }) = (OUTLET.get(), label.culprit()) else {
        return;
    };
    // Several threads can crash in one parallel loop. The first speaks for all.
    while IS_DYING.swap(true, Ordering::Relaxed) {
        std::thread::sleep(LOOK_INTERVAL);
    }
    let say = |parts: &[&str]| {
        for mut file in [file].into_iter().chain(crate::log::file()) {
            parts.iter().for_each(|part| _ = file.write_all(part.as_bytes()));
        }
    };
    if *is_supervised {
        _ = (&*file).write_all(&[CRASH]);
        say(&[plugin, "\n"]);
        activity::build_of(plugin).into_iter().for_each(|hash| _ = write!(&*file, "{hash}"));
        say(&["\n", what, "\n"]);
        say(how);
    } else {
        say(&["error[", Code::PluginCrashed.name(), "]: plugin `", plugin, "`: ", what, " "]);
        say(how);
        say(&["; fix or remove the plugin, or play on without it under `kumiki dev`\n"]);
    }
    platform::exit_at_once(1);
}
