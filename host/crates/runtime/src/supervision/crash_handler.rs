//! Reports which plugin crashed or was interrupted, and exits the process.

use std::fs::File;
use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use kumiki_base::activity::{self, CallSite, Label};
use kumiki_base::{Code, Context, Result};
use kumiki_native::platform;

use super::wire::CRASH;

struct CrashOutput {
    file: File,
    is_supervised: bool,
}

static CRASH_OUTPUT: OnceLock<CrashOutput> = OnceLock::new();

/// Installs the crash handler for the rest of the process. Without a `supervisor` it reports to standard error.
pub fn install_crash_handler(supervisor: Option<File>) -> Result<()> {
    let is_supervised = supervisor.is_some();
    let file = supervisor.map_or_else(platform::standard_error, Ok).context("cannot watch for crashes")?;
    CRASH_OUTPUT.get_or_init(|| CrashOutput { file, is_supervised });
    platform::on_crash(|how| {
        if let Some(label) = activity::current().or_else(platform::plugin_on_stack) {
            report_and_exit(label, &["crashed with ", how]);
        }
    });
    Ok(())
}

/// A signal handler calls this, so it neither allocates nor locks.
pub(super) fn report_and_exit(label: Label, how: &[&str]) {
    static IS_EXITING: AtomicBool = AtomicBool::new(false);
    let (Some(CrashOutput { file, is_supervised }), CallSite { plugin, what, .. }) =
        (CRASH_OUTPUT.get(), label.call_site())
    else {
        return;
    };
    // Several threads can crash in one parallel loop. Only the first one reports.
    while IS_EXITING.swap(true, Ordering::Relaxed) {
        std::thread::sleep(Duration::from_secs(1));
    }
    let say = |parts: &[&str]| {
        for mut file in [file].into_iter().chain(kumiki_native::log::file()) {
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
    platform::exit_immediately(1);
}
