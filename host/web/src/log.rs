//! Sends the log, and the engine's own panics, to the page.

use std::io::{self, Write};

use kumiki_base::Failure;
use tracing::{Level, Metadata};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::prelude::*;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./log.js")]
extern "C" {
    fn log(level: &str, message: &str);
}

pub fn start() {
    let lines = tracing_subscriber::fmt::layer().with_writer(Console(Level::INFO)).without_time();
    let filter = Targets::new().with_target("kumiki", Level::INFO);
    tracing_subscriber::registry().with(lines.with_level(false).with_target(false)).with(filter).init();
    std::panic::set_hook(Box::new(|panic| {
        let message = format!("the engine {panic}");
        log(Level::ERROR.as_str(), &message);
        // Within a call from a plugin, that plugin's callback fails with it.
        _ = Failure::new(message, "", 0).set_last_error();
    }));
}

/// Receives one complete message per write.
struct Console(Level);

impl MakeWriter<'_> for Console {
    type Writer = Self;

    fn make_writer(&self) -> Self {
        Self(self.0)
    }

    fn make_writer_for(&self, event: &Metadata<'_>) -> Self {
        Self(*event.level())
    }
}

impl Write for Console {
    fn write(&mut self, message: &[u8]) -> io::Result<usize> {
        log(self.0.as_str(), String::from_utf8_lossy(message).trim_end());
        Ok(message.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
