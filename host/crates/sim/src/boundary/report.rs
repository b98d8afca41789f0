//! The capability for logging and for reporting failures.

use kumiki::abi::Text;
use kumiki::abi::report::{INFO, Report, WARNING};
use kumiki_base::{Failure, is_suppressed, note_logged_error};

use super::contain;

pub static TABLE: Report = Report { log, failed, panicked };

extern "C" fn log(plugin: Text<'_>, level: u32, message: Text<'_>) {
    let Some((plugin, message)) = contain(|| Some((plugin.get(), message.get()))) else { return };
    // Logging blocks while the terminal is paused, so the watchdog must not time it.
    contain(|| {
        kumiki_base::activity::untimed(|| match level {
            _ if is_suppressed() => {}
            INFO => tracing::info!("[{plugin}] {message}"),
            WARNING => tracing::warn!("[{plugin}] warning: {message}"),
            _ => log_error(plugin, message),
        })
    });
}

extern "C" fn failed(message: Text<'_>, file: Text<'_>, line: u32) {
    // Only code that the engine has called can fail, so this is one of the engine's threads.
    contain(|| _ = Failure::new(message.get(), file.get(), line).set_last_error());
}

extern "C" fn panicked(plugin: Text<'_>, message: Text<'_>, file: Text<'_>, line: u32) {
    contain(|| {
        if let Err(failure) = Failure::new(message.get(), file.get(), line).set_last_error() {
            log_error(plugin.get(), &format!("a thread of its own panicked {failure}"));
        }
    });
}

fn log_error(plugin: &str, message: &str) {
    tracing::error!("[{plugin}] error: {message}");
    note_logged_error(format!("plugin `{plugin}`: {message}"));
}
